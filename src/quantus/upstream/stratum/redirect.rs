//! A pool's `client.reconnect`. Anyone on the way of a plain connection could send one, and take the rig's work and
//! password to another host. So it is followed only to another port of the same host.

use std::time::Duration;

use serde_json::Value;

use super::super::Address;
use lendwatt_input::whole_number;

/// With no pause at all, a pool could keep a rig connecting.
const SHORTEST_WAIT: Duration = Duration::from_millis(200);
/// After this, the watchdog would miss the pool's answers.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

pub struct Redirect {
    pub address: Address,
    pub wait: Duration,
}

impl Redirect {
    /// The parameters are a host, a port and seconds to wait, and each may be left out. `None` is for another host, or
    /// for parameters that make no sense.
    pub fn within_host(from: &Address, params: &Value) -> Option<Self> {
        if !params.is_array() && !params.is_null() {
            return None;
        }
        let text = |value: &Value| match value {
            Value::Null => String::new(),
            Value::String(text) => text.trim().to_owned(),
            other => other.to_string(),
        };
        let [host, port, seconds] = [0, 1, 2].map(|index| text(&params[index]));
        let bare = |host: &str| host.trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase();
        if !host.is_empty() && bare(&host) != bare(&from.host.to_str()) {
            return None;
        }
        let port = if port.is_empty() || port == "0" { from.port } else { whole_number(&port).ok()? };
        let wait = Duration::try_from_secs_f64(seconds.parse().unwrap_or(0.0)).unwrap_or_default();
        Some(Self {
            address: Address { port, ..from.clone() },
            wait: wait.clamp(SHORTEST_WAIT, LONGEST_WAIT),
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn followed(from: &str, params: Value) -> Option<(String, Duration)> {
        let redirect = Redirect::within_host(&from.parse().unwrap(), &params)?;
        Some((redirect.address.to_string(), redirect.wait))
    }

    #[test]
    fn a_redirect_stays_within_its_host() {
        for (params, port, wait) in [
            (json!(null), 7, SHORTEST_WAIT),
            (json!([]), 7, SHORTEST_WAIT),
            (json!(["", 0, 3]), 7, Duration::from_secs(3)),
            (json!(["", 0, 2.5]), 7, Duration::from_millis(2500)),
            (json!(["", 0, -1]), 7, SHORTEST_WAIT),
            (json!(["Pool.Example.", "8", 1e9]), 8, LONGEST_WAIT),
        ] {
            assert_eq!(followed("pool.example:7", params), Some((format!("pool.example:{port}"), wait)));
        }
        assert_eq!(followed("[::1]:7", json!(["[::1]", 8])), Some(("[::1]:8".into(), SHORTEST_WAIT)));
        for params in [
            json!(["other.example", 7]),
            json!(["eu.pool.example", 7]),
            json!(["pool.example.other.example"]),
            json!([5, 7]),
            json!(["pool.example", 65_536]),
            json!({ "host": "other.example" }),
        ] {
            assert_eq!(followed("pool.example:7", params), None);
        }
    }
}
