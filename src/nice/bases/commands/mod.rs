//! `base`: list, search, report and verify.

mod estimate;
mod list;
mod report;
mod search;
mod verify;
mod words;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use futures_util::future::LocalBoxFuture;
use lendwatt_console::{Level, Style, refusal};
use lendwatt_devices::{Backend, Choice};
use lendwatt_settings::Shared;

use crate::Subject;
use crate::file::Collection;

#[derive(clap::Subcommand)]
pub enum Task {
    /// Say what each base holds, and how long this machine would take over it
    List(list::Options),
    /// Search a whole base, or one part of it, with no server
    Search(Box<search::Options>),
    /// Merge the parts in some folders, and state what they prove
    Report(report::Options),
    /// Search a random sample of those parts again
    Verify(verify::Options),
}

/// Boxed, so that it is compiled with this crate, and not again with each change to the program.
pub fn run(task: Task, shared: Shared) -> LocalBoxFuture<'static, Result<ExitCode>> {
    Box::pin(async move {
        let open_console =
            || shared.open_console(Level::from_environment().unwrap_or(Level::Info), Style::Brief);
        match task {
            Task::Search(options) => search::run(*options, &shared).await,
            Task::List(options) => {
                open_console()?;
                list::run(options, &shared).await
            }
            Task::Report(options) => {
                open_console()?;
                report::run(options)
            }
            Task::Verify(options) => {
                open_console()?;
                verify::run(options, &shared).await
            }
        }
    })
}

fn read_folders(folders: &[PathBuf]) -> Result<Collection> {
    if let Some(absent) = folders.iter().find(|folder| !folder.exists()) {
        return Err(refusal(format!("there is no folder {}", absent.display())));
    }
    let collection = Collection::read(folders);
    anyhow::ensure!(
        !collection.is_empty(),
        "there is no part file in {}. Give the folder that `lendwatt base search` had as --out",
        words::listed(folders.iter().map(|folder| folder.display()))
    );
    for file in &collection.unreadable {
        tracing::error!("{file}.");
    }
    Ok(collection)
}

/// A base that no GPU takes goes to the CPU, whatever was named, so that one command serves for every base.
fn devices_for(subject: Subject, asked: &Choice) -> Choice {
    if subject.has_gpu_kernel() || !asked.wants_gpus() {
        return asked.clone();
    }
    if !asked.accepts_cpu() {
        tracing::warn!("Base {} has no GPU kernel, so the CPU searches it.", subject.base);
    }
    Choice { backend: Backend::Cpu, kernel: None, devices: Vec::new(), ..asked.clone() }
}

fn exit_code(is_success: bool) -> ExitCode {
    if is_success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
