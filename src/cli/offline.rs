//! `scan` and `bench`: work that needs no server.

use std::io::{Write, stdout};
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Error, Result};
use lendwatt::backend::NativeWork;
use lendwatt::engine::{BenchReport, DeviceInUse, Engine, Tier};
use lendwatt::native::TokioClock;
use lendwatt::{nice, quantus};
use serde::Serialize;

use crate::arguments::{BenchOptions, BenchWorkload, Mode, Search, Shared, refuse};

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
