//! `serve`: its options, and what it says on starting.

use std::path::PathBuf;

use anyhow::Result;
use lendwatt_console as console;
use lendwatt_input::label;
use lendwatt_quantus::upstream::Upstream;
use lendwatt_server::{self as server, Confirm, Policy, Server, Settings, Site};
use lendwatt_terminal::lower_priority;

use lendwatt_console::refusal;
use lendwatt_console::signals::Signals;
use lendwatt_quantus_cli::source::{self, Named, SourceOptions, SourceRules, Unnamed};
use lendwatt_settings::Shared;

pub static RULES: SourceRules = SourceRules { variable_prefix: None, unnamed: Unnamed::Practise };

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    kept: server::Options,
    /// Serve the page from this folder, such as dist/
    #[arg(long, value_name = "DIR")]
    site: Option<PathBuf>,
    /// Who is paid for Quantus mining, as visitors will read it. A node or pool requires it
    #[arg(long, value_name = "TEXT", value_parser = label)]
    payee: Option<String>,
    #[command(flatten)]
    source: Box<SourceOptions>,
}

pub async fn run(options: Options, shared: &Shared) -> Result<()> {
    let Options { kept, site, payee, .. } = options;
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
    let mut signals = Signals::listen()?;
    let settings = Settings {
        options: kept,
        data: Some(data.clone()),
        site,
        upstream,
        payee,
        prepare_spare_thread: lower_priority,
        is_embedded: false,
    };
    let server = Server::bind(settings).await?;

    describe(server.options);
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

/// Some may have been kept from an earlier start, so the organiser should see them.
fn describe(options: server::Options) {
    let Policy {
        first_base,
        stays,
        detailed_field_size,
        nice_only_field_size,
        midout_field_size,
        confirm,
        has_spare_thread,
    } = options.policy();
    let bases = format!("base {first_base}{}", if stays { "" } else { " and those after it" });
    tracing::info!(
        "Handing out {bases}, in detailed fields of {detailed_field_size} and nice-only fields of {nice_only_field_size}."
    );
    if let Some(size) = midout_field_size {
        tracing::info!(
            "Where a base has mid-out fields, each is cut for {size} numbers. --midout-field-size auto suits them to each member."
        );
    }
    let searchers = if has_spare_thread { "the members and the server" } else { "the members" };
    match confirm {
        Confirm::None => tracing::info!("Every result is trusted."),
        Confirm::Sample => tracing::info!("A sample of the fields is searched again, by {searchers}."),
        Confirm::All => tracing::info!("Every field is searched twice, by {searchers}."),
    }
    if options.behind_proxy == Some(true) {
        tracing::info!("Clients' addresses are taken from a proxy's X-Forwarded-For.");
    }
}
