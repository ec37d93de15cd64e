//! `scan`: search a range of the user's own.

use anyhow::Result;
use clap::Subcommand;
use lendwatt::backend::NativeWork;
use lendwatt::input::whole_number;
use lendwatt::nice::Base;
use lendwatt::quantus::{Difficulty, Header, Nonce};
use lendwatt::{nice, quantus};

use super::{alone, print, with_engine};
use crate::arguments::{Mode, Shared, refuse};

#[derive(Subcommand)]
pub enum Search {
    /// Look for nice numbers
    Nice {
        #[arg(value_enum, ignore_case = true, default_value_t = Mode::Detailed)]
        mode: Mode,
        /// From 10 to 97
        #[arg(long)]
        base: Base,
        /// The first number, which must lie in the base's range
        #[arg(long, value_parser = whole_number::<u128>)]
        start: u128,
        /// How many numbers, such as 1e9
        #[arg(long, value_parser = whole_number::<u128>)]
        size: u128,
    },
    /// List the nonces whose hash meets a difficulty
    Quantus {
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
    },
}

pub async fn run(search: Search, shared: &Shared) -> Result<()> {
    match search {
        Search::Nice { mode: Mode::Detailed, base, start, size } => {
            scan_nice(nice::Span::new(base, start, size).unwrap_or_else(|why| refuse(why)), shared).await
        }
        Search::Nice { mode: Mode::NiceOnly, base, start, size } => {
            scan_nice_only(
                nice::only::Field::new(base, start, size).unwrap_or_else(|why| refuse(why)),
                shared,
            )
            .await
        }
        Search::Quantus { header, nonce, count, difficulty } => {
            let span = quantus::Span::for_scan(header, difficulty, nonce, count);
            scan_quantus(span.unwrap_or_else(|why| refuse(why)), shared).await
        }
    }
}

async fn scan<W: NativeWork>(work: W, shared: &Shared) -> Result<(&'static str, W::Findings)> {
    with_engine(&alone(shared.choice()), async |engine, tiers| engine.scan(tiers, work).await).await
}

async fn scan_nice(span: nice::Span, shared: &Shared) -> Result<()> {
    let (backend, tally) = scan(span, shared).await?;
    let report = nice::ScanReport::new(backend, span.base(), &tally);

    let mut lines = vec![format!("Searched {span} ({backend})."), format!("\nuniques {:>16}", "numbers")];
    let filled = (1..).zip(&report.bins).filter(|&(_, &count)| count > 0);
    lines.extend(filled.map(|(uniques, count): (u32, _)| format!("{uniques:>7} {count:>16}")));
    lines.push(format!("\nNear misses: {}", report.numbers.len()));
    lines.extend(report.numbers.iter().map(|find| {
        let remark = if find.num_uniques == span.base().get() { ", and is nice" } else { "" };
        format!("{} has {} uniques{remark}", find.number, find.num_uniques)
    }));
    print(shared, &report, &lines.join("\n"))
}

async fn scan_nice_only(field: nice::only::Field, shared: &Shared) -> Result<()> {
    let (backend, finds) = scan(field.clone(), shared).await?;
    let report = nice::ScanReport::nice_only(backend, &finds.listed);
    let mut lines = vec![
        format!("Searched {field} ({backend})."),
        format!("{} passed every filter, with the checksum {:08x}.", finds.witnesses, finds.checksum),
        format!("\nNice numbers: {}", report.numbers.len()),
    ];
    lines.extend(report.numbers.iter().map(|find| find.number.clone()));
    print(shared, &report, &lines.join("\n"))
}

async fn scan_quantus(span: quantus::Span, shared: &Shared) -> Result<()> {
    let (backend, haul) = scan(span, shared).await?;
    let report = quantus::ScanReport { backend, hits: span.hits(haul) };
    let mut lines = vec![format!("Searched {span} ({backend}).\n\nHits: {}", report.hits.len())];
    lines.extend(report.hits.iter().map(ToString::to_string));
    print(shared, &report, &lines.join("\n"))
}
