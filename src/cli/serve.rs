//! `serve`: its options, and what it says on starting.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use lendwatt_console as console;
use lendwatt_input::{label, whole_number};
use lendwatt_nice::{Base, Mode, only};
use lendwatt_quantus::upstream::Upstream;
use lendwatt_server::{self as server, Limits, Server, Settings, Site};
use lendwatt_terminal::lower_priority;

use lendwatt_console::refusal;
use lendwatt_console::signals::Signals;
use lendwatt_quantus_cli::source::{self, Named, SourceOptions, SourceRules, Unnamed};
use lendwatt_settings::Shared;

pub static RULES: SourceRules = SourceRules { variable_prefix: None, unnamed: Unnamed::Practise };

#[derive(clap::Args)]
pub struct Options {
    /// An address and port, or just a port on loopback. Port 0 picks a free one
    #[arg(long, value_parser = address, default_value = "127.0.0.1:8080")]
    listen: SocketAddr,
    /// The base to begin with [default: where it was, or else 50]
    #[arg(long)]
    base: Option<Base>,
    /// When the base is finished, do not go on to the next
    #[arg(long)]
    stay: bool,
    /// Leave all second searches to the members
    #[arg(long)]
    no_spare_thread: bool,
    /// How many numbers a new field has; in a detailed one, at most 1e15 [default: 1e9, and 1e13 for niceonly]
    #[arg(long, value_parser = field_size)]
    field_size: Option<u64>,
    /// Serve the page from this folder, such as dist/
    #[arg(long, value_name = "DIR")]
    site: Option<PathBuf>,
    /// Who is paid for Quantus mining, as visitors will read it. A node or pool requires it
    #[arg(long, value_name = "TEXT", value_parser = label)]
    payee: Option<String>,
    #[command(flatten)]
    source: Box<SourceOptions>,
    #[command(flatten)]
    limits: Limits,
}

pub async fn run(options: Options, shared: &Shared) -> Result<()> {
    let Options { listen, base, stay, no_spare_thread, field_size, site, payee, limits, .. } = options;
    let Named::Upstream(upstream) = source::resolve(&shared.layers, RULES.unnamed)? else {
        return Err(refusal(
            "a relay cannot pass on another relay's jobs. Give it a pool and --user, or a node",
        ));
    };
    let mining: String = match (&upstream, &payee) {
        (Upstream::Practice, None) => "Quantus jobs are for practice, and pay no one.".into(),
        (Upstream::Practice, Some(_)) => {
            return Err(refusal("practice jobs pay no one, so --payee needs --node-addr or --stratum"));
        }
        (_, None) => return Err(refusal("real mining needs --payee, which tells visitors who is paid")),
        (_, Some(payee)) => format!("Visitors are told that Quantus mining pays: {payee}"),
    };
    let data = shared.data_folder()?;
    let site = Site::new(site).map_err(refusal)?;
    if matches!(site, Site::None) {
        tracing::warn!(
            "This program was built without the page, so it serves only the API. --site DIR adds a page."
        );
    }
    let (mut signals, spare_thread) =
        (Signals::listen()?, (!no_spare_thread).then_some(lower_priority as fn()));
    let settings = Settings {
        listen,
        base,
        stays: stay,
        spare_thread,
        logs_finds: true,
        field_size,
        data: Some(data.clone()),
        site,
        upstream,
        payee,
        limits,
    };
    let server = Server::bind(settings).await?;

    let [detailed, nice_only] =
        [Mode::Detailed, Mode::NiceOnly].map(|mode| server::field_size(mode, field_size));
    let bases = format!("base {}{}", server.base, if stay { "" } else { " and those after it" });
    tracing::info!(
        "Handing out {bases}, in detailed fields of {detailed} and nice-only fields of {nice_only}."
    );
    tracing::info!("Results are kept in {}.", data.display());
    tracing::info!("{mining}");
    let url = format!("http://{}", server.address()?);
    let line = if shared.json {
        serde_json::json!({ "url": url }).to_string()
    } else {
        format!("Lendwatt is at {url}")
    };
    console::print(line);
    server.run(async { _ = signals.next().await }).await
}

fn address(text: &str) -> Result<SocketAddr> {
    let text = text.trim().to_lowercase();
    let text = text.trim_start_matches("http://").trim_end_matches('/');
    if let Ok(port) = text.trim_start_matches(':').parse() {
        return Ok(SocketAddr::from(([127, 0, 0, 1], port)));
    }
    let found = text.to_socket_addrs().map_err(|error| anyhow!("{error}; write it like 127.0.0.1:8080"))?;
    found.min().ok_or_else(|| anyhow!("that name has no address"))
}

fn field_size(text: &str) -> Result<u64> {
    match whole_number(text)? {
        size @ 1..=only::Field::MAX_SIZE => Ok(size),
        _ => Err(anyhow!("a field has from 1 to 1e18 numbers")),
    }
}
