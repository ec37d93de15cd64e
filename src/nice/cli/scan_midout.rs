//! `scan nice midout`: search some slices of a base.

use anyhow::Result;
use lendwatt_console::{print_report, refusal};
use lendwatt_input::whole_number;
use lendwatt_nice::Base;
use lendwatt_nice::midout::{Counts, Field, MidoutError, Scheme, Shape};
use lendwatt_nice::report::NearMiss;
use lendwatt_offline::{Searcher, scan};
use lendwatt_settings::Shared;
use serde::Serialize;

#[derive(Default, PartialEq, clap::Args)]
#[group(id = "midout")]
pub struct Options {
    /// For midout: the first slice, which is the number that digits F to K-2 spell
    #[arg(long, value_parser = whole_number::<u64>)]
    slice: Option<u64>,
    /// For midout: how many slices [default: 1]
    #[arg(long, value_parser = whole_number::<u64>)]
    count: Option<u64>,
    /// For midout: the digits of a block and of a residue, such as 4,10 [default: the base's usual shape]
    #[arg(long, value_name = "F,K")]
    shape: Option<Shape>,
}

#[derive(Serialize)]
struct Report {
    mode: &'static str,
    base: Base,
    shape: Shape,
    slice: u64,
    count: u64,
    /// How many numbers, in decimal.
    size: String,
    #[serde(flatten)]
    searcher: Searcher,
    #[serde(flatten)]
    counts: Counts,
    numbers: Vec<NearMiss>,
}

pub async fn run(base: Base, options: Options, shared: &Shared) -> Result<()> {
    let slice = options.slice.ok_or_else(|| refusal("midout needs --slice, the first slice to search"))?;
    let count = options.count.unwrap_or(1);
    let scheme = match options.shape {
        Some(shape) => Scheme::new(base, shape),
        None => Scheme::usual(base),
    };
    let scheme = scheme.map_err(|error| match error {
        MidoutError::NoUsualShape(_) => refusal(format!("{error}. Give one with --shape F,K")),
        _ => refusal(error),
    })?;
    let field = Field::of_slices(scheme, slice, count).map_err(refusal)?;

    let (searcher, findings) = scan(field.clone(), shared).await?;
    let report = Report {
        mode: "midout",
        base,
        shape: scheme.shape(),
        slice,
        count,
        size: field.range_size().to_string(),
        searcher,
        counts: findings.total(),
        numbers: findings.listed.iter().map(NearMiss::from).collect(),
    };
    let slices = if count == 1 { format!("slice {slice}") } else { format!("{count} slices from {slice}") };
    let Counts { survivors, checked, checksum } = report.counts;
    let mut lines = vec![
        format!("Searched {} numbers in {slices} of {scheme} ({}).", report.size, searcher.backend),
        format!("{survivors} survived and {checked} were checked, with the checksum {checksum:08x}."),
        format!("\nNice numbers: {}", report.numbers.len()),
    ];
    lines.extend(report.numbers.iter().map(|find| find.number.clone()));
    print_report(&report, &lines.join("\n"))
}
