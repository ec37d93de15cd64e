//! The flags that say where Quantus jobs come from.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::Result;
use clap::ArgGroup;
use lendwatt_input::label;
use lendwatt_settings::file::{CREDENTIALS, SOURCE};
use lendwatt_settings::unquoted::Unquoted;

use super::server_url::{PoolUrl, ServerUrl};
use lendwatt_quantus::upstream::{Pin, Proxy, Secret, check_login};

/// The servers come first, since the settings file deals its lists out in this order.
#[derive(clap::Args)]
#[command(next_help_heading = "Quantus source [default: practice jobs]")]
#[command(group = ArgGroup::new(SOURCE).multiple(true), group = ArgGroup::new(CREDENTIALS).multiple(true))]
pub struct Flags {
    /// A pool: HOST:PORT, stratum+tcp://HOST:PORT, stratum+tls://HOST:PORT[#PIN] or quic://HOST:PORT[#PIN]. Any more are backups
    #[arg(long, short = 'o', group = SOURCE, value_delimiter = ',', value_parser = Unquoted(ServerUrl::parse))]
    pub url: Vec<ServerUrl>,
    /// The same as --url
    #[arg(long, value_name = "URL", group = SOURCE, value_delimiter = ',', value_parser = Unquoted(ServerUrl::parse))]
    pub stratum: Vec<ServerUrl>,
    /// A Lendwatt relay, or upstream's captcha service. With a login, the same as --url
    #[arg(long, value_name = "URL", group = SOURCE, value_parser = Unquoted(PoolUrl::parse))]
    pub pool: Vec<PoolUrl>,
    /// A node's miner port
    #[arg(long, value_name = "HOST:PORT", group = SOURCE, value_parser = Unquoted(ServerUrl::of_node))]
    pub node_addr: Option<ServerUrl>,
    /// The login of the pool before it, and of any that has none
    #[arg(long, short, visible_alias = "wallet", value_name = "ADDRESS.WORKER", value_parser = Unquoted(login))]
    pub user: Vec<String>,
    /// The password that goes with that login, if it needs one
    #[arg(long, short, visible_alias = "pass", group = CREDENTIALS, allow_hyphen_values = true, value_parser = Unquoted(Secret::from_str))]
    pub password: Vec<Secret>,
    /// This machine's name, for each login that has none
    #[arg(long, value_name = "NAME", value_parser = label)]
    pub worker: Option<String>,
    /// A bare HOST:PORT takes TLS
    #[arg(long)]
    pub tls: bool,
    /// The node's token. Other users of this machine can see it here, so prefer the file
    #[arg(long, value_name = "TOKEN", group = CREDENTIALS, conflicts_with = "auth_token_file", allow_hyphen_values = true)]
    #[arg(value_parser = Unquoted(token))]
    pub auth_token: Option<Secret>,
    /// The node's miner-auth-token file
    #[arg(long, value_name = "FILE", group = CREDENTIALS, conflicts_with = "auth_token")]
    pub auth_token_file: Option<PathBuf>,
    /// The SHA-256 of the certificate of the node, or else of a self-signed pool
    #[arg(long, value_name = "HEX", group = CREDENTIALS, conflicts_with = "tls_cert_sha256_file", value_parser = Unquoted(Pin::from_str))]
    pub tls_cert_sha256: Option<Pin>,
    /// The node's miner-tls-cert-sha256 file
    #[arg(long, value_name = "FILE", group = CREDENTIALS, conflicts_with = "tls_cert_sha256")]
    pub tls_cert_sha256_file: Option<PathBuf>,
    /// Reach every pool through socks5://[USER:PASSWORD@]HOST:PORT. It carries only stratum
    #[arg(long, value_name = "URL", value_parser = Unquoted(Proxy::from_str))]
    pub proxy: Option<Proxy>,
    /// Other miners need it.
    #[arg(long, short, alias = "algorithm", hide = true)]
    pub algo: Option<String>,
}

fn login(text: &str) -> Result<String> {
    check_login(text)?;
    Ok(label(text)?)
}

pub fn token(text: &str) -> Result<Secret> {
    Ok(text.parse::<Secret>()?.checked_as_token()?)
}
