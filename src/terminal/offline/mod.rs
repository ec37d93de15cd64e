//! What needs no server: scanning, measuring and checking, for any workload.

mod compare;
pub mod devices;
pub mod measure;
mod parity;
mod paths;
#[cfg(feature = "wgpu")]
pub mod probe;
mod selftest;
pub mod trials;

use std::io::{Write, stdout};

use anyhow::Result;
use lendwatt_devices::{Backend, Choice, NativeWork};
use lendwatt_engine::{DeviceLoss, Engine, FallbackGroup};
use serde::Serialize;

use crate::shared::Shared;

/// Work that `bench` searches over and over.
pub trait Measurable: NativeWork {
    /// Of its rate, such as `hashes a second`.
    fn unit(&self) -> String;
    /// Work that the reference can repeat, yet larger than the known-answer cases: several workgroups, with finds
    /// to list. The first is of this work's own kind, and between them they reach every kernel.
    fn parity_cases(&self) -> Result<Vec<Self>>;
}

/// Gives the back end that ended the search, and the findings.
pub async fn scan<W: NativeWork>(work: W, shared: &Shared) -> Result<(&'static str, W::Findings)> {
    with_engine(&alone(shared.choice()), async |engine, groups| engine.scan(groups, work).await).await
}

/// A result that names a GPU back end is that one's alone, so no thread helps it.
fn alone(choice: Choice) -> Choice {
    let names_gpu_backend = choice.backend != Backend::Auto && choice.wants_gpus();
    Choice { threads: choice.threads.filter(|_| !names_gpu_backend), ..choice }
}

async fn with_engine<W: NativeWork, T>(
    choice: &Choice,
    task: impl AsyncFnOnce(&Engine<W>, Vec<FallbackGroup<W>>) -> Result<T, DeviceLoss>,
) -> Result<T> {
    let engine = crate::new_engine();
    Ok(task(&engine, choice.groups()).await?)
}

pub fn print(shared: &Shared, report: &impl Serialize, text: &str) -> Result<()> {
    crate::output::flush();
    let text = if shared.json { &serde_json::to_string(report)? } else { text };
    Ok(writeln!(stdout(), "{text}")?)
}

pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(comfy_table::presets::NOTHING).set_header(header).add_rows(rows);
    table.trim_fmt()
}
