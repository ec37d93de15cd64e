//! How much one address may ask of the server.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::HeaderMap;
use axum::middleware::Next;
use axum::response::Response;
use governor::{DefaultKeyedRateLimiter, Quota};
use lendwatt_input::InputError;

use super::error::Refusal;
use lendwatt_input::whole_number_within;

const HIGHEST_LIMIT: NonZeroU32 = NonZeroU32::new(1_000_000).unwrap();
const TIDYING_INTERVAL: Duration = Duration::from_secs(10);

/// The defaults let one address keep eight of the fastest GPUs busy.
#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Limits for each address")]
pub struct Limits {
    /// Requests a second
    #[arg(long, value_name = "N", value_parser = limit, default_value_t = Self::default().max_request_rate)]
    max_request_rate: NonZeroU32,
    /// Claims of the last hour that have no result yet
    #[arg(long, value_name = "N", value_parser = limit, default_value_t = Self::default().max_open_claims)]
    pub(super) max_open_claims: NonZeroU32,
    /// Visitors mining through the relay
    #[arg(long, value_name = "N", value_parser = limit, default_value_t = Self::default().max_visitors)]
    pub(super) max_visitors: NonZeroU32,
    /// Take a client's address from the end of X-Forwarded-For. Only the proxy may reach this server
    #[arg(long)]
    behind_proxy: bool,
}

impl Limits {
    pub(super) const HIGHEST: Self = Self {
        max_request_rate: HIGHEST_LIMIT,
        max_open_claims: HIGHEST_LIMIT,
        max_visitors: HIGHEST_LIMIT,
        behind_proxy: false,
    };
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_request_rate: const { NonZeroU32::new(2000).unwrap() },
            max_open_claims: const { NonZeroU32::new(5000).unwrap() },
            max_visitors: const { NonZeroU32::new(256).unwrap() },
            behind_proxy: false,
        }
    }
}

fn limit(text: &str) -> Result<NonZeroU32, InputError> {
    whole_number_within(text, 1..=HIGHEST_LIMIT.get())
        .map(|limit| NonZeroU32::new(limit).expect("it is at least 1"))
}

/// Whom a request is counted against. One subscriber has a whole /64 of IPv6, so that is one address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address(IpAddr);

impl std::fmt::Display for Address {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

impl From<IpAddr> for Address {
    fn from(address: IpAddr) -> Self {
        Self(match address.to_canonical() {
            IpAddr::V6(whole) => Ipv6Addr::from_bits(whole.to_bits() >> 64 << 64).into(),
            whole => whole,
        })
    }
}

pub struct RateLimiter {
    limits: Limits,
    rates: DefaultKeyedRateLimiter<Address>,
}

impl RateLimiter {
    pub fn new(limits: Limits) -> Self {
        Self { limits, rates: DefaultKeyedRateLimiter::keyed(Quota::per_second(limits.max_request_rate)) }
    }

    /// Never returns.
    pub async fn keep_forgetting_idle_addresses<T>(&self) -> T {
        loop {
            tokio::time::sleep(TIDYING_INTERVAL).await;
            self.rates.retain_recent();
        }
    }
}

/// Refuses a request that comes too soon, before its body is read. The rest go on with their [`Address`].
pub async fn admit(
    State(limiter): State<Arc<RateLimiter>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let forwarded = limiter.limits.behind_proxy.then(|| forwarded_for(request.headers())).flatten();
    let address = Address::from(forwarded.unwrap_or(peer.ip()));
    if limiter.rates.check_key(&address).is_err() {
        let why = format!("One address may make {} requests a second.", limiter.limits.max_request_rate);
        return Err(Refusal::too_many(why, Duration::from_secs(1)));
    }
    request.extensions_mut().insert(address);
    Ok(next.run(request).await)
}

/// Only the last entry is the proxy's own word. A client can write the others.
fn forwarded_for(headers: &HeaderMap) -> Option<IpAddr> {
    let entries = headers.get_all("x-forwarded-for").iter().next_back()?.as_bytes();
    let last = str::from_utf8(entries.rsplit(|&byte| byte == b',').next()?).ok()?.trim();
    last.parse().or_else(|_| last.parse().map(|with_port: SocketAddr| with_port.ip())).ok()
}

#[cfg(test)]
mod tests {
    use axum::http::HeaderValue;
    use proptest::prelude::*;

    use super::*;

    fn address(text: &str) -> Address {
        text.parse::<IpAddr>().unwrap().into()
    }

    #[test]
    fn a_subscriber_is_one_address() {
        assert_eq!(address("2001:db8:0:1::1"), address("2001:db8:0:1:ffff::2"));
        assert_ne!(address("2001:db8:0:1::1"), address("2001:db8:0:2::1"));
        assert_eq!(address("::ffff:192.0.2.1"), address("192.0.2.1"));
        assert_ne!(address("::ffff:192.0.2.1"), address("::ffff:192.0.2.2"));
    }

    proptest! {
        #[test]
        fn nothing_that_a_client_writes_hides_the_proxys_entry(
            written in prop::collection::vec(prop_oneof![0x20..0x7fu8, 0x80..=0xffu8], 0..40),
            client: IpAddr,
            port: Option<u16>,
        ) {
            let entry = port.map_or(client.to_string(), |port| SocketAddr::new(client, port).to_string());
            let mut headers = HeaderMap::new();
            for line in [written.clone(), [&written, &b", "[..], entry.as_bytes()].concat()] {
                headers.append("x-forwarded-for", HeaderValue::from_bytes(&line).unwrap());
            }
            prop_assert_eq!(forwarded_for(&headers), Some(client));
        }
    }
}
