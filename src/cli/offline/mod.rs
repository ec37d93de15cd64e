//! The commands that need no server.

mod bench;
mod compare;
mod devices;
mod paths;
#[cfg(feature = "wgpu")]
mod probe;
mod scan;
mod selftest;

use std::io::{Write, stdout};
use std::ops::RangeInclusive;
use std::rc::Rc;

use anyhow::{Error, Result};
use lendwatt::backend::{Backend, Choice, NativeWork};
use lendwatt::engine::{Engine, Tier};
use lendwatt::input::whole_number;
use lendwatt::native::TokioClock;
use serde::Serialize;

use crate::arguments::Shared;
#[cfg(feature = "server")]
pub use bench::{BenchWorkload, bench_one};

#[derive(clap::Subcommand)]
pub enum Task {
    /// Search a range of your own, and print what it holds
    #[command(subcommand)]
    Scan(scan::Search),
    /// Measure how fast this machine searches. With no workload, compare every back end
    Bench(bench::Options),
    /// List the GPUs and the CPU
    Devices,
    /// Check every kernel on every device against the reference
    Selftest,
    /// Measure each GPU's integer and dot4 throughput
    #[cfg(feature = "wgpu")]
    Probe(probe::Options),
}

pub async fn run(task: Task, shared: &Shared) -> Result<()> {
    match task {
        Task::Scan(search) => scan::run(search, shared).await,
        Task::Bench(options) => bench::run(options, shared).await,
        Task::Devices => devices::run(shared),
        Task::Selftest => selftest::run(shared).await,
        #[cfg(feature = "wgpu")]
        Task::Probe(options) => probe::run(options, shared).await,
    }
}

/// A result that names a GPU back end is that one's alone, so no thread helps it.
fn alone(choice: Choice) -> Choice {
    let names_gpu_backend = choice.backend != Backend::Auto && choice.wants_gpus();
    Choice { threads: choice.threads.filter(|_| !names_gpu_backend), ..choice }
}

async fn with_engine<W: NativeWork, T>(
    choice: &Choice,
    task: impl AsyncFnOnce(&Engine<W>, Vec<Tier<W>>) -> Result<T, String>,
) -> Result<T> {
    let engine = Engine::new(Rc::new(TokioClock::default()), getrandom::u64().map_err(Error::msg)?);
    engine.on_notice(|notice| eprintln!("{notice}"));
    task(&engine, choice.tiers()).await.map_err(Error::msg)
}

fn print(shared: &Shared, report: &impl Serialize, text: &str) -> Result<()> {
    let text = if shared.json { &serde_json::to_string(report)? } else { text };
    Ok(writeln!(stdout(), "{text}")?)
}

fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(comfy_table::presets::NOTHING).set_header(header).add_rows(rows);
    table.trim_fmt()
}

fn within(text: &str, limits: RangeInclusive<u32>) -> Result<u32, String> {
    let refusal = || format!("it must be from {} to {}", limits.start(), limits.end());
    Some(whole_number(text)?).filter(|value| limits.contains(value)).ok_or_else(refusal)
}
