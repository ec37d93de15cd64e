//! `scan` and `bench`: work that needs no server.

use std::io::{Write, stdout};
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Error, Result};
use clap::{Args, Subcommand, ValueEnum};
use lendwatt::backend::{Choice, NativeWork};
use lendwatt::engine::{BenchReport, DeviceInUse, Engine, Tier};
use lendwatt::input::{bench_duration, whole_number};
use lendwatt::native::TokioClock;
use lendwatt::nice::Base;
use lendwatt::quantus::{Difficulty, Header, Nonce};
use lendwatt::{nice, quantus};
use serde::Serialize;

use crate::arguments::{Shared, refuse};

#[derive(Subcommand)]
pub enum Task {
    /// Search a range of your own, and print what it holds
    #[command(subcommand)]
    Scan(Search),
    /// Measure how fast this machine searches
    Bench(BenchOptions),
}

#[derive(Subcommand)]
pub enum Search {
    /// Count the distinct digits of each number's square and cube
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

#[derive(Clone, Copy, ValueEnum)]
pub enum Mode {
    Detailed,
}

#[derive(Args)]
pub struct BenchOptions {
    #[arg(value_enum, ignore_case = true)]
    pub workload: BenchWorkload,
    /// How long to measure, after warming up
    #[arg(long, value_parser = bench_duration, default_value = "3")]
    pub seconds: Duration,
    /// For nice-detailed [default: 50]
    #[arg(long)]
    pub base: Option<Base>,
    /// For nice-detailed [default: 62e15 in base 50, and the start of any other base's range]
    #[arg(long, value_parser = whole_number::<u128>)]
    pub start: Option<u128>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum BenchWorkload {
    NiceDetailed,
    Quantus,
}

pub async fn run(task: Task, shared: &Shared) -> Result<()> {
    match task {
        Task::Scan(search) => scan(search, shared).await,
        Task::Bench(options) => bench(options, shared).await,
    }
}

/// What upstream's benchmark flags run.
#[allow(dead_code, reason = "the contributing commands call it")]
pub async fn bench_one(
    workload: BenchWorkload,
    seconds: Duration,
    choice: Choice,
    shared: &Shared,
) -> Result<()> {
    let _ = choice;
    bench(BenchOptions { workload, seconds, base: None, start: None }, shared).await
}

pub async fn scan(search: Search, shared: &Shared) -> Result<()> {
    match search {
        Search::Nice { mode: Mode::Detailed, base, start, size } => {
            scan_nice(nice::Span::new(base, start, size).unwrap_or_else(|why| refuse(why)), shared).await
        }
        Search::Quantus { header, nonce, count, difficulty } => {
            let span = quantus::Span::for_scan(header, difficulty, nonce, count);
            scan_quantus(span.unwrap_or_else(|why| refuse(why)), shared).await
        }
    }
}

async fn scan_nice(span: nice::Span, shared: &Shared) -> Result<()> {
    let (backend, tally) = with_engine(shared, async |engine, tiers| engine.scan(tiers, span).await).await?;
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

async fn scan_quantus(span: quantus::Span, shared: &Shared) -> Result<()> {
    let (backend, haul) = with_engine(shared, async |engine, tiers| engine.scan(tiers, span).await).await?;
    let report = quantus::ScanReport { backend, hits: span.hits(haul) };
    let mut lines = vec![format!("Searched {span} ({backend}).\n\nHits: {}", report.hits.len())];
    lines.extend(report.hits.iter().map(ToString::to_string));
    print(shared, &report, &lines.join("\n"))
}

pub async fn bench(
    BenchOptions { workload, seconds, base, start }: BenchOptions,
    shared: &Shared,
) -> Result<()> {
    match workload {
        BenchWorkload::NiceDetailed => {
            let span = nice::Span::for_bench(base, start).unwrap_or_else(|why| refuse(why));
            measure(span, seconds, &format!("numbers a second in base {}", span.base()), shared).await
        }
        BenchWorkload::Quantus if base.is_some() || start.is_some() => {
            refuse("quantus takes no --base or --start")
        }
        BenchWorkload::Quantus => {
            measure(quantus::Span::for_bench(), seconds, "hashes a second", shared).await
        }
    }
}

async fn measure(work: impl NativeWork, time: Duration, unit: &str, shared: &Shared) -> Result<()> {
    let report = with_engine(shared, async |engine, tiers| engine.bench(tiers, work, time).await).await?;
    let BenchReport { device: DeviceInUse { identity, kernel }, rate } = &report;
    print(
        shared,
        &report,
        &format!("{rate:.3e} {unit} on {} ({}, {kernel})", identity.name, identity.backend),
    )
}

async fn with_engine<W: NativeWork, T>(
    shared: &Shared,
    task: impl AsyncFnOnce(&Engine<W>, Vec<Tier<W>>) -> Result<T, String>,
) -> Result<T> {
    let engine = Engine::new(Rc::new(TokioClock::default()), getrandom::u64().map_err(Error::msg)?);
    engine.on_notice(|notice| eprintln!("{notice}"));
    task(&engine, shared.choice().tiers(&engine.clock)).await.map_err(Error::msg)
}

fn print(shared: &Shared, report: &impl Serialize, text: &str) -> Result<()> {
    let text = if shared.json { &serde_json::to_string(report)? } else { text };
    Ok(writeln!(stdout(), "{text}")?)
}
