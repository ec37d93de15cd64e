//! `scan quantus`: search nonces of the user's own.

use anyhow::Result;
use lendwatt_input::whole_number;
use lendwatt_quantus::{Difficulty, Header, Nonce, Span};
use serde::Serialize;

use lendwatt_console::print_report;
use lendwatt_console::refusal;
use lendwatt_offline::{Searcher, scan};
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

/// The count is decimal text, as the difficulty is.
#[derive(Serialize)]
struct Report {
    header: Header,
    nonce: Nonce,
    count: String,
    difficulty: Difficulty,
    #[serde(flatten)]
    searcher: Searcher,
    hits: Vec<Nonce>,
}

pub async fn run(Options { header, nonce, count, difficulty }: Options, shared: &Shared) -> Result<()> {
    let span = Span::for_scan(header, difficulty, nonce, count).map_err(refusal)?;
    let (searcher, found) = scan(span, shared).await?;
    let report =
        Report { header, nonce, count: count.to_string(), difficulty, searcher, hits: span.hits(found) };
    let mut lines = vec![format!("Searched {span} ({}).\n\nHits: {}", searcher.backend, report.hits.len())];
    lines.extend(report.hits.iter().map(ToString::to_string));
    print_report(&report, &lines.join("\n"))
}
