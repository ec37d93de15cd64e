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

use super::error::Refusal;

const TIDYING_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
pub struct Limits {
    pub max_request_rate: NonZeroU32,
    pub max_open_claims: u32,
    pub max_visitors: u32,
    pub behind_proxy: bool,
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
        return Err(Refusal::unavailable(why, Duration::from_secs(1)));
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
