//! A node's or pool's address, as people type it.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use lendwatt_quantus::upstream::{Address, Pin};

pub const NOTHING_TO_PIN: &str = "stratum+tcp has no certificate to pin; use stratum+tls";
/// Between the pools of one option. Some miners use the second.
pub const JOINERS: [char; 2] = [',', '!'];

#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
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
    /// As it was written.
    text: String,
}

impl ServerUrl {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let (scheme, rest) = text.split_once("://").unwrap_or(("", text));
        let (address, pin) = rest.split_once('#').map_or((rest, None), |(address, pin)| (address, Some(pin)));
        let protocol = match scheme.to_ascii_lowercase().trim_start_matches("stratum+") {
            "" if pin.is_some() => Protocol::Tls,
            "tcp" | "stratum" if pin.is_some() => bail!(NOTHING_TO_PIN),
            "" | "tcp" | "stratum" => Protocol::Tcp,
            "tls" | "ssl" => Protocol::Tls,
            "quic" => Protocol::Quic,
            _ => bail!("it must begin with stratum+tcp://, stratum+tls:// or quic://, or be just HOST:PORT"),
        };
        let address = address.parse()?;
        let pin = pin.map(str::parse).transpose().context("its pin")?;
        Ok(Self { protocol, address, pin, text: text.into() })
    }

    pub fn of_node(text: &str) -> Result<Self> {
        let url = Self::parse(text)?;
        let has_scheme = text.contains("://");
        ensure!(
            !has_scheme || url.protocol == Protocol::Quic,
            "a node speaks QUIC, and this is a stratum pool"
        );
        Ok(Self { protocol: Protocol::Node, ..url })
    }

    pub fn is_node(&self) -> bool {
        self.protocol == Protocol::Node
    }

    pub fn speaks_quic(&self) -> bool {
        matches!(self.protocol, Protocol::Quic | Protocol::Node)
    }

    /// Whether a secret for `earlier` may be sent here: to the same port of the same host, and no less safely.
    pub fn stands_for(&self, earlier: &Self) -> bool {
        let is_as_safe = self.protocol != Protocol::Tcp || earlier.protocol == Protocol::Tcp;
        self.address == earlier.address && self.speaks_quic() == earlier.speaks_quic() && is_as_safe
    }
}

impl fmt::Display for ServerUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}
