//! `scan nice`: search a range of the user's own.

use anyhow::Result;
use lendwatt_input::whole_number;
use lendwatt_nice::only::Field;
use lendwatt_nice::report::{self, NearMiss};
use lendwatt_nice::{Base, Mode, ScanReport, Search, Span};
use serde::Serialize;

use lendwatt_console::print_report;
use lendwatt_console::refusal;
use lendwatt_offline::{Searcher, scan};
use lendwatt_settings::Shared;

use crate::scan_midout;

/// Look for nice numbers
#[derive(clap::Args)]
pub struct Options {
    #[arg(value_enum, ignore_case = true, default_value_t = ScanMode::Detailed)]
    mode: ScanMode,
    /// From 10 to 97, or to 70 for midout
    #[arg(long)]
    base: Base,
    /// The first number, which must lie in the base's range
    #[arg(long, value_parser = whole_number::<u128>)]
    start: Option<u128>,
    /// How many numbers, such as 1e9
    #[arg(long, value_parser = whole_number::<u128>)]
    size: Option<u128>,
    #[command(flatten)]
    midout: scan_midout::Options,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum ScanMode {
    /// Count the distinct digits of each number's square and cube. It needs --start and --size
    Detailed,
    /// Skip whatever cannot be nice. It needs --start and --size
    #[value(name = "niceonly", alias = "nice-only")]
    NiceOnly,
    /// The same, in slices that run through the whole base. It needs --slice
    #[value(alias = "mid-out")]
    Midout,
}

#[derive(Serialize)]
struct DetailedReport {
    mode: Mode,
    #[serde(flatten)]
    field: report::Field,
    #[serde(flatten)]
    searcher: Searcher,
    bins: Vec<u64>,
    numbers: Vec<NearMiss>,
}

#[derive(Serialize)]
struct NiceOnlyReport {
    mode: Mode,
    #[serde(flatten)]
    field: report::Field,
    #[serde(flatten)]
    searcher: Searcher,
    witnesses: u64,
    checksum: u32,
    witness_definition: u32,
    numbers: Vec<NearMiss>,
}

pub async fn run(Options { mode, base, start, size, midout }: Options, shared: &Shared) -> Result<()> {
    if mode != ScanMode::Midout && midout != scan_midout::Options::default() {
        return Err(refusal("--slice, --count and --shape are for `scan nice midout`"));
    }
    match (mode, start, size) {
        (ScanMode::Midout, None, None) => scan_midout::run(base, midout, shared).await,
        (ScanMode::Midout, ..) => {
            Err(refusal("midout takes --slice and --count, in place of --start and --size"))
        }
        (ScanMode::Detailed, Some(start), Some(size)) => {
            detailed(Span::new(base, start, size).map_err(refusal)?, shared).await
        }
        (ScanMode::NiceOnly, Some(start), Some(size)) => {
            nice_only(Field::new(base, start, size).map_err(refusal)?, shared).await
        }
        _ => Err(refusal("both --start and --size are required: the first number, and how many")),
    }
}

async fn detailed(span: Span, shared: &Shared) -> Result<()> {
    let (searcher, tally) = scan(span, shared).await?;
    let ScanReport { backend, bins, numbers } = ScanReport::new(searcher.backend, span.base(), &tally);
    let report =
        DetailedReport { mode: Mode::Detailed, field: span.bounds().into(), searcher, bins, numbers };

    let mut lines = vec![format!("Searched {span} ({backend})."), format!("\nuniques {:>16}", "numbers")];
    let filled = (1..).zip(&report.bins).filter(|&(_, &count)| count > 0);
    lines.extend(filled.map(|(uniques, count): (u32, _)| format!("{uniques:>7} {count:>16}")));
    let (nice, near_misses): (Vec<_>, Vec<_>) =
        report.numbers.iter().partition(|find| find.num_uniques == span.base().get());
    lines.push(format!("\nNear misses: {}", near_misses.len()));
    lines.extend(near_misses.iter().map(|find| format!("{} has {} uniques", find.number, find.num_uniques)));
    lines.push(format!("\nNice numbers: {}", nice.len()));
    lines.extend(nice.iter().map(|find| find.number.clone()));
    print_report(&report, &lines.join("\n"))
}

async fn nice_only(field: Field, shared: &Shared) -> Result<()> {
    let (searcher, finds) = scan(field.clone(), shared).await?;
    let report = NiceOnlyReport {
        mode: Mode::NiceOnly,
        field: field.bounds().into(),
        searcher,
        witnesses: finds.witnesses,
        checksum: finds.checksum,
        witness_definition: field.witness_definition(),
        numbers: finds.listed.iter().map(NearMiss::from).collect(),
    };
    let mut lines = vec![
        format!("Searched {field} ({}).", searcher.backend),
        format!("{} passed every filter, with the checksum {:08x}.", finds.witnesses, finds.checksum),
        format!("\nNice numbers: {}", report.numbers.len()),
    ];
    lines.extend(report.numbers.iter().map(|find| find.number.clone()));
    print_report(&report, &lines.join("\n"))
}
