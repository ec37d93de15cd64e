//! The flags that say where Quantus jobs come from.
//!
//! Their values are checked here and not by clap, whose errors quote the value, and so would print a secret.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::upstream::{Address, Node, Pin, Pool, Secret, Transport, Upstream, check_login};
use anyhow::{Context, Result, bail};
use lendwatt_input::{InputError, label};

const MAX_FILE_BYTES: u64 = 4096;
const USUAL_NODE: &str = "127.0.0.1:9833";
const NOTHING_TO_PIN: &str = "stratum+tcp has no certificate to pin; use stratum+tls";

#[derive(clap::Args)]
#[command(next_help_heading = "Quantus source [default: practice jobs]")]
pub struct SourceOptions {
    /// A node's miner port, or a pool that speaks its QUIC protocol
    #[arg(long, value_name = "HOST:PORT", conflicts_with_all = ["stratum", "user", "password"])]
    node_addr: Option<String>,
    /// The node's token. Other users of this machine can see it here, so prefer the file
    #[arg(long, value_name = "TOKEN", group = "token", allow_hyphen_values = true)]
    auth_token: Option<String>,
    /// The node's miner-auth-token file
    #[arg(long, value_name = "FILE", group = "token")]
    auth_token_file: Option<PathBuf>,
    /// The SHA-256 of the certificate of the node, or of a self-signed pool
    #[arg(long, value_name = "HEX", group = "pin")]
    tls_cert_sha256: Option<String>,
    /// The node's miner-tls-cert-sha256 file
    #[arg(long, value_name = "FILE", group = "pin")]
    tls_cert_sha256_file: Option<PathBuf>,
    /// A pool, as stratum+tcp://HOST:PORT or stratum+tls://HOST:PORT[#PIN]. Any more are backups
    #[arg(long, value_name = "URL", conflicts_with = "token", value_delimiter = ',')]
    stratum: Vec<String>,
    /// The pool login
    #[arg(long, value_name = "ADDRESS.WORKER", requires = "stratum")]
    user: Option<String>,
    /// The pool password, if it needs one
    #[arg(long, requires = "stratum", allow_hyphen_values = true)]
    password: Option<String>,
}

impl SourceOptions {
    pub fn has_token(&self) -> bool {
        self.auth_token.is_some() || self.auth_token_file.is_some()
    }

    /// Upstream's miner looks for a node on this machine unless told otherwise.
    pub fn assume_local_node(&mut self) {
        if self.stratum.is_empty() {
            self.node_addr.get_or_insert_with(|| USUAL_NODE.into());
        }
    }

    pub fn upstream(self) -> Result<Upstream> {
        if self.has_token() && self.node_addr.is_none() {
            bail!("a token needs --node-addr");
        }
        let pin = given_or_read("--tls-cert-sha256", self.tls_cert_sha256, self.tls_cert_sha256_file)?;
        if let Some(address) = self.node_addr {
            let token = given_or_read("--auth-token", self.auth_token, self.auth_token_file)?;
            Ok(Upstream::Node(Node {
                address: parse("--node-addr", &address)?,
                token: Secret::checked_as_token(
                    token.context("a node needs --auth-token or --auth-token-file")?,
                )
                .context("the token")?,
                pin: pin.context("a node needs --tls-cert-sha256 or --tls-cert-sha256-file")?,
            }))
        } else if !self.stratum.is_empty() {
            let pool = |url: &String| {
                let (transport, address) = pool_url(url, pin)?;
                anyhow::Ok(Pool {
                    transport,
                    address,
                    user: login(self.user.as_deref().context("a pool needs --user")?).context("--user")?,
                    password: self.password.as_ref().map(|text| parse("--password", text)).transpose()?,
                })
            };
            let pools: Vec<_> = self.stratum.iter().map(pool).collect::<Result<_>>()?;
            if pin.is_some() && pools.iter().all(|pool| matches!(pool.transport, Transport::Tcp)) {
                bail!(NOTHING_TO_PIN);
            }
            Ok(Upstream::Stratum(pools))
        } else if pin.is_some() {
            bail!("a pinned certificate needs --node-addr or --stratum")
        } else {
            Ok(Upstream::Practice)
        }
    }
}

fn login(text: &str) -> Result<String> {
    check_login(text)?;
    Ok(label(text)?)
}

/// A pin after a `#` is this pool's own, and takes the place of the common one.
fn pool_url(url: &str, common_pin: Option<Pin>) -> Result<(Transport, Address)> {
    let (scheme, rest) = url.trim().split_once("://").unwrap_or_default();
    let (address, pin) = match rest.split_once('#') {
        Some((address, pin)) => (address, Some(parse("--stratum's pin", pin)?)),
        None => (rest, None),
    };
    let transport = match scheme.to_ascii_lowercase().as_str() {
        "stratum+tcp" if pin.is_some() => bail!(NOTHING_TO_PIN),
        "stratum+tcp" => Transport::Tcp,
        "stratum+tls" | "stratum+ssl" => Transport::Tls(pin.or(common_pin)),
        _ => bail!("--stratum must begin with stratum+tcp:// or stratum+tls://"),
    };
    Ok((transport, parse("--stratum", address)?))
}

fn parse<T: FromStr<Err = InputError>>(flag: &str, text: &str) -> Result<T> {
    text.trim_start_matches('\u{feff}').parse().context(flag.to_owned())
}

fn given_or_read<T: FromStr<Err = InputError>>(
    flag: &str,
    given: Option<String>,
    file: Option<PathBuf>,
) -> Result<Option<T>> {
    let Some(file) = file else { return given.map(|text| parse(flag, &text)).transpose() };
    let flag = format!("{flag}-file");
    let text = read_text(&file).with_context(|| format!("{flag} could not be read"))?;
    parse(&flag, &text).map(Some)
}

fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    anyhow::ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, "it has over {MAX_FILE_BYTES} bytes");
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    anyhow::ensure!(!is_malformed, "it is not valid UTF-8 or UTF-16");
    Ok(text.into_owned())
}
