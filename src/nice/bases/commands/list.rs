//! `base list`: what each base holds, and what it would cost.

use std::io::{Write, stdout};
use std::process::ExitCode;

use anyhow::Result;
use lendwatt_devices::Backend;
use lendwatt_devices::cards::Inventory;
use lendwatt_nice::Mode;
use lendwatt_settings::Shared;
use serde::Serialize;

use super::{devices_for, estimate, words};
use crate::public_search::{self, PublicReport};
use crate::statistics::expected_nice_numbers;
use crate::{AnyBase, Assignment, Part, Subject};

#[derive(clap::Args)]
pub struct Options {
    /// Only these [default: all, from 2 to 97]
    #[arg(value_name = "BASE", value_delimiter = ',')]
    bases: Vec<AnyBase>,
    /// The search that is timed
    #[arg(long, value_enum, ignore_case = true, default_value_t = Mode::NiceOnly)]
    mode: Mode,
    /// Leave out the times, each of which takes a moment to measure
    #[arg(long)]
    untimed: bool,
}

/// Large numbers are text.
#[derive(Serialize)]
struct Row {
    base: AnyBase,
    start: String,
    end: String,
    size: String,
    roots: Vec<u32>,
    /// Of nice numbers.
    expected: f64,
    proof: Option<String>,
    public: PublicReport,
    mode: Mode,
    method: String,
    pieces: String,
    seconds: Option<f64>,
}

pub async fn run(Options { bases, mode, untimed }: Options, shared: &Shared) -> Result<ExitCode> {
    let bases = if bases.is_empty() { AnyBase::all().collect() } else { bases };
    let mut choice = shared.choice();
    // Each base's timing would otherwise say again that there is no GPU.
    if !untimed
        && choice.wants_gpus()
        && choice.accepts_cpu()
        && choice.cards(Inventory::of_this_machine()).is_err()
    {
        choice.backend = Backend::Cpu;
    }
    if !shared.json {
        let public = format!("Public search, {}", public_search::AS_OF);
        let heading = columns(["Base", "Numbers", "Roots", "Expected", "Time here", &public]);
        writeln!(stdout(), "{heading:<79}  Range")?;
    }
    let mut rows = Vec::new();
    for base in bases {
        let subject = Subject::usual(base, mode);
        let seconds = if untimed {
            None
        } else {
            Some(estimate::seconds(subject, &devices_for(subject, &choice)).await?)
        };
        let row = Row {
            base,
            start: base.range().start.to_string(),
            end: base.range().end.to_string(),
            size: base.size().to_string(),
            roots: base.roots(),
            expected: expected_nice_numbers(base),
            proof: base.proof(),
            public: public_search::report(base),
            mode,
            method: subject.method.to_string(),
            pieces: Assignment::usual(subject, Part::WHOLE).pieces().to_string(),
            seconds,
        };
        // Each as it comes, since the whole list takes a while.
        if !shared.json {
            writeln!(stdout(), "{}", line(&row, subject))?;
        }
        rows.push(row);
    }
    if shared.json {
        writeln!(stdout(), "{}", serde_json::to_string(&rows)?)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn line(row: &Row, subject: Subject) -> String {
    let Row { base, start, end, roots, expected, proof, public, seconds, .. } = row;
    if let Some(proof) = proof.as_ref().filter(|_| base.size() == 0) {
        return format!("{:>4}  No range, so no nice number: {proof}", base.get());
    }
    let size =
        if base.size() < 1_000_000 { base.size().to_string() } else { words::rounded(base.size() as f64) };
    let time = seconds.filter(|_| subject.needs_kernel()).map(words::time);
    let cells = columns([
        &base.to_string(),
        &size,
        &roots.len().to_string(),
        &words::rounded(*expected),
        time.as_deref().unwrap_or(if subject.needs_kernel() { "" } else { "at once" }),
        public.status,
    ]);
    let line = format!("{cells:<79}  {start} ≤ n < {end}");
    match proof {
        Some(proof) => format!("{line}\n      No roots, so no nice number: {proof}"),
        None => line,
    }
}

fn columns([base, size, roots, expected, time, public]: [&str; 6]) -> String {
    format!("{base:>4} {size:>8} {roots:>6} {expected:>9} {time:>13}  {public}")
}
