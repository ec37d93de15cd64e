//! A node's or pool's address, as people type it.

use anyhow::{Context, Result, bail};
use lendwatt_client::native::server_url;
use lendwatt_terminal::server::Url;

use lendwatt_quantus::upstream::{Address, Pin};

pub const NOTHING_TO_PIN: &str = "stratum+tcp has no certificate to pin; use stratum+tls";

#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    /// It has no scheme.
    Bare,
    Tcp,
    Tls,
    Quic,
    /// QUIC, named by `--node-addr`.
    Node,
}

#[derive(Clone)]
pub struct ServerUrl {
    pub protocol: Protocol,
    pub address: Address,
    /// After a `#`. It takes the place of the common one.
    pub pin: Option<Pin>,
}

impl ServerUrl {
    pub fn parse(text: &str) -> Result<Self> {
        let (scheme, rest) = text.trim().split_once("://").unwrap_or(("", text));
        let (address, pin) = rest.split_once('#').map_or((rest, None), |(address, pin)| (address, Some(pin)));
        let protocol = match scheme.to_ascii_lowercase().trim_start_matches("stratum+") {
            "" => Protocol::Bare,
            "tcp" | "stratum" if pin.is_some() => bail!(NOTHING_TO_PIN),
            "tcp" | "stratum" => Protocol::Tcp,
            "tls" | "ssl" => Protocol::Tls,
            "quic" => Protocol::Quic,
            _ => bail!("it must begin with stratum+tcp://, stratum+tls:// or quic://, or be just HOST:PORT"),
        };
        Ok(Self {
            protocol,
            address: address.parse()?,
            pin: pin.map(str::parse).transpose().context("its pin")?,
        })
    }

    pub fn of_node(text: &str) -> Result<Self> {
        match Self::parse(text)? {
            url @ Self { protocol: Protocol::Bare | Protocol::Quic, .. } => {
                Ok(Self { protocol: Protocol::Node, ..url })
            }
            _ => bail!("a node speaks QUIC. Give a stratum pool with -o"),
        }
    }
}

/// `--pool` names a relay, unless its scheme or a login shows that it is a pool. So it may be read either way.
#[derive(Clone)]
pub struct PoolUrl {
    pub as_relay: Option<Url>,
    pub as_pool: Option<ServerUrl>,
}

impl PoolUrl {
    pub fn parse(text: &str) -> Result<Self> {
        match (server_url(text), ServerUrl::parse(text)) {
            (Err(as_relay), Err(as_pool)) => bail!("for a relay, {as_relay}. For a pool, {as_pool:#}"),
            (as_relay, as_pool) => Ok(Self { as_relay: as_relay.ok(), as_pool: as_pool.ok() }),
        }
    }
}
