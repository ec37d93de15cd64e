//! The options that say where Quantus jobs come from.

use std::path::PathBuf;

use clap::ArgAction;
use lendwatt_input::switch;

pub const URL: &str = "url";
pub const STRATUM: &str = "stratum";
pub const POOL: &str = "pool";
pub const NODE: &str = "node-addr";
pub const PRACTICE: &str = "practice";
pub const USER: &str = "user";
pub const PASSWORD: &str = "password";
pub const PASSWORD_FILE: &str = "password-file";
pub const WORKER: &str = "worker";
pub const TLS: &str = "tls";
pub const TOKEN: &str = "auth-token";
pub const TOKEN_FILE: &str = "auth-token-file";
pub const PIN: &str = "tls-cert-sha256";
pub const PIN_FILE: &str = "tls-cert-sha256-file";
pub const PROXY: &str = "proxy";

pub const POOLS: [&str; 3] = [URL, STRATUM, POOL];
pub const PASSWORDS: [&str; 2] = [PASSWORD, PASSWORD_FILE];
pub const TOKENS: [&str; 2] = [TOKEN, TOKEN_FILE];
pub const PINS: [&str; 2] = [PIN, PIN_FILE];

/// Other miners' options that mean nothing here, each with the reason.
pub const IGNORED: [(&str, &str); 5] = [
    ("algo", "only Quantus is mined"),
    ("coin", "only Quantus is mined"),
    ("keepalive", "the link to a pool is always kept alive"),
    ("api-enable", "the status and metrics are served unless --no-metrics is given"),
    ("api-port", "other miners' APIs are not served. --metrics-port serves /status and /metrics"),
];

// This only declares them. What a login is for depends on its place, so `resolve` reads them from the layers.
#[derive(clap::Args)]
#[command(next_help_heading = "Quantus source")]
pub struct SourceOptions {
    /// A pool: HOST:PORT, stratum+tcp://HOST:PORT, stratum+tls://HOST:PORT[#PIN] or quic://HOST:PORT[#PIN]. Any more are backups
    #[arg(long, short = 'o', visible_alias = "server")]
    url: Vec<String>,
    /// The same as --url
    #[arg(long, value_name = "URL")]
    stratum: Vec<String>,
    /// A Lendwatt relay, or upstream's captcha service. With a login, the same as --url
    #[arg(long, value_name = "URL")]
    pool: Vec<String>,
    /// A node's miner port
    #[arg(long, value_name = "HOST:PORT")]
    node_addr: Vec<String>,
    /// Mine made-up jobs, which pay no one
    #[arg(long)]
    practice: bool,
    /// The login of the pool before it. A pool with none borrows the first
    #[arg(long, short, visible_alias = "wallet", value_name = "ADDRESS.WORKER")]
    user: Vec<String>,
    /// The password of the pool before it, if it needs one
    #[arg(long, short, visible_alias = "pass", allow_hyphen_values = true)]
    password: Vec<String>,
    /// The same from a file, since other users of this machine can see a command line
    #[arg(long, value_name = "FILE")]
    password_file: Vec<PathBuf>,
    /// This machine's name, for the metrics and for each login that has none
    #[arg(long, short, visible_aliases = ["worker-name", "rig-id"], value_name = "NAME")]
    worker: Option<String>,
    /// Reach every stratum pool by TLS
    #[arg(long, value_name = "BOOL", value_parser = switch, action = ArgAction::Append)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    tls: Vec<bool>,
    /// The node's token. Other users of this machine can see it here, so prefer the file
    #[arg(long, value_name = "TOKEN", conflicts_with = "auth_token_file", allow_hyphen_values = true)]
    auth_token: Vec<String>,
    /// The node's miner-auth-token file
    #[arg(long, value_name = "FILE")]
    auth_token_file: Vec<PathBuf>,
    /// The SHA-256 of the certificate of the node, or else of a self-signed pool
    #[arg(long, value_name = "HEX", conflicts_with = "tls_cert_sha256_file")]
    tls_cert_sha256: Option<String>,
    /// The node's miner-tls-cert-sha256 file
    #[arg(long, value_name = "FILE")]
    tls_cert_sha256_file: Option<PathBuf>,
    /// Reach every pool through socks5://[USER:PASSWORD@]HOST:PORT. It carries only stratum
    #[arg(long, value_name = "URL")]
    proxy: Option<String>,

    #[arg(long, short, visible_aliases = ["algorithm", "algorithm-gpu", "algorithm-cpu"], hide = true)]
    algo: Option<String>,
    #[arg(long, hide = true)]
    coin: Option<String>,
    #[arg(long, short, hide = true, value_parser = switch)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    keepalive: Option<bool>,
    #[arg(long, hide = true, value_parser = switch)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    api_enable: Option<bool>,
    #[arg(long, hide = true)]
    api_port: Option<String>,
}
