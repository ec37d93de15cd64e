//! `scan quantus`: search nonces of the user's own.

use anyhow::Result;
use lendwatt_input::whole_number;
use lendwatt_quantus::{Difficulty, Header, Nonce, ScanReport, Span};

use lendwatt_console::print_report;
use lendwatt_console::refusal;
use lendwatt_offline::scan;
use lendwatt_settings::Shared;

/// List the nonces whose hash meets a difficulty
#[derive(clap::Args)]
pub struct Options {
    /// 64 hex digits
    #[arg(long)]
    header: Header,
    /// The first nonce, as up to 128 hex digits
    #[arg(long, value_parser = Nonce::from_number)]
    nonce: Nonce,
    /// How many consecutive nonces, such as 1e8
    #[arg(long, value_parser = whole_number::<u64>)]
    count: u64,
    /// A hit takes this many hashes on average
    #[arg(long)]
    difficulty: Difficulty,
}

pub async fn run(Options { header, nonce, count, difficulty }: Options, shared: &Shared) -> Result<()> {
    let span = Span::for_scan(header, difficulty, nonce, count).map_err(refusal)?;
    let (backend, found) = scan(span, shared).await?;
    let report = ScanReport { backend, hits: span.hits(found) };
    let mut lines = vec![format!("Searched {span} ({backend}).\n\nHits: {}", report.hits.len())];
    lines.extend(report.hits.iter().map(ToString::to_string));
    print_report(&report, &lines.join("\n"))
}
