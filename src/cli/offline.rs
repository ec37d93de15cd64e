//! `scan` and `bench`: work that needs no server.

use std::io::{Write, stdout};
use std::rc::Rc;

use anyhow::{Error, Result};
use lendwatt::engine::{BenchReport, DeviceInUse, Engine, Tier};
use lendwatt::native::TokioClock;
use lendwatt::nice::{ScanReport, Span};
use serde::Serialize;

use crate::arguments::{BenchOptions, BenchWorkload, Mode, Search, Shared, refuse};

pub async fn scan(search: Search, shared: &Shared) -> Result<()> {
    let Search::Nice { mode: Mode::Detailed, base, start, size } = search;
    let span = Span::new(base, start, size).unwrap_or_else(|why| refuse(why));
    let (backend, tally) = with_engine(shared, async |engine, tiers| engine.scan(tiers, span).await).await?;
    let report = ScanReport::new(backend, base, &tally);

    let mut lines = vec![format!("Searched {span} ({backend})."), format!("\nuniques {:>16}", "numbers")];
    let filled = (1..).zip(&report.bins).filter(|&(_, &count)| count > 0);
    lines.extend(filled.map(|(uniques, count): (u32, _)| format!("{uniques:>7} {count:>16}")));
    lines.push(format!("\nNear misses: {}", report.numbers.len()));
    lines.extend(report.numbers.iter().map(|find| {
        let remark = if find.num_uniques == base.get() { ", and is nice" } else { "" };
        format!("{} has {} uniques{remark}", find.number, find.num_uniques)
    }));
    print(shared, &report, &lines.join("\n"))
}

pub async fn bench(options: BenchOptions, shared: &Shared) -> Result<()> {
    let BenchOptions { workload: BenchWorkload::NiceDetailed, seconds, base, start } = options;
    let span = Span::for_bench(base, start).unwrap_or_else(|why| refuse(why));
    let report = with_engine(shared, async |engine, tiers| engine.bench(tiers, span, seconds).await).await?;
    let BenchReport { device: DeviceInUse { identity, kernel }, rate } = &report;
    let (base, name, backend) = (span.base(), &identity.name, identity.backend);
    print(
        shared,
        &report,
        &format!("{rate:.3e} numbers a second in base {base} on {name} ({backend}, {kernel})"),
    )
}

async fn with_engine<T>(
    shared: &Shared,
    task: impl AsyncFnOnce(&Engine<Span>, Vec<Tier<Span>>) -> Result<T, String>,
) -> Result<T> {
    let engine = Engine::new(Rc::new(TokioClock::default()), getrandom::u64().map_err(Error::msg)?);
    engine.on_notice(|notice| eprintln!("{notice}"));
    task(&engine, shared.choice().tiers(&engine.clock)).await.map_err(Error::msg)
}

fn print(shared: &Shared, report: &impl Serialize, text: &str) -> Result<()> {
    let text = if shared.json { &serde_json::to_string(report)? } else { text };
    Ok(writeln!(stdout(), "{text}")?)
}
