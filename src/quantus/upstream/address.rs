//! A server's host and port. The name is looked up afresh for each connection.

use std::fmt;
use std::net::{Ipv6Addr, SocketAddr};
use std::str::FromStr;

use lendwatt_input::InputError;
use rustls::pki_types::ServerName;
use tokio::net::TcpStream;

use super::{in_time, passing};
use lendwatt_client::RequestError;

#[derive(Clone, PartialEq)]
pub struct Address {
    pub(super) host: ServerName<'static>,
    pub(super) port: u16,
}

impl Address {
    pub(super) async fn connect_tcp(&self) -> Result<TcpStream, RequestError> {
        self.connect(async |address| TcpStream::connect(address).await.map_err(passing)).await
    }

    /// Tries each of the host's addresses, IPv4 first because that is all a node listens on.
    pub(super) async fn connect<T, Attempt: Future<Output = Result<T, RequestError>>>(
        &self,
        attempt: impl Fn(SocketAddr) -> Attempt,
    ) -> Result<T, RequestError> {
        let found = in_time("looking up its name", tokio::net::lookup_host(self.to_string())).await?;
        let mut addresses = Vec::from_iter(found.map_err(passing)?);
        addresses.sort_by_key(SocketAddr::is_ipv6);
        let mut first_error = None;
        for address in addresses {
            match in_time("connecting", attempt(address)).await.flatten() {
                Err(error) if error.may_pass => first_error = first_error.or(Some(error)),
                settled => return settled,
            }
        }
        Err(first_error.unwrap_or_else(|| passing("its name has no address")))
    }
}

/// The error does not quote the text, which might be a URL with a password in it.
impl FromStr for Address {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let parse = || {
            let (host, port) = text.trim().trim_end_matches('/').rsplit_once(':')?;
            let host = match host.strip_prefix('[') {
                Some(bracketed) => bracketed.strip_suffix(']')?.parse::<Ipv6Addr>().ok()?.into(),
                None if host.contains(':') => return None,
                None => ServerName::try_from(host.to_ascii_lowercase()).ok()?,
            };
            Some(Self { host, port: port.parse().ok().filter(|&port| port != 0)? })
        };
        parse().ok_or(InputError::Expected("a host and a port, like 127.0.0.1:9833 or [::1]:9833"))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.host.to_str() {
            host if host.contains(':') => write!(formatter, "[{host}]:{}", self.port),
            host => write!(formatter, "{host}:{}", self.port),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_a_host_and_a_port() {
        for (text, read) in [(" LocalHost:1/\n", "localhost:1"), ("[::1]:65535", "[::1]:65535")] {
            assert_eq!(text.parse::<Address>().unwrap().to_string(), read);
        }
        for text in ["", "localhost", ":1", "localhost:0", "localhost:65536", "::1:1", "me:pass@localhost:1"]
        {
            assert!(text.parse::<Address>().is_err(), "{text:?}");
        }
    }
}
