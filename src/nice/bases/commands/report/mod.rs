//! `base report`: what some folders of parts prove.

mod histogram;
mod outcome;
mod statement;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use lendwatt_console::print_report;

use super::{exit_code, read_folders};
use outcome::Outcome;
pub use statement::{damage_in, difference};

#[derive(clap::Args)]
pub struct Options {
    /// Folders of parts, from any machines and with any N
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Where a detailed base's histogram is written [default: the first folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(Options { folders, out }: Options) -> Result<ExitCode> {
    let collection = read_folders(&folders)?;
    let first = &folders[0];
    let usual_out = if first.is_dir() { first } else { first.parent().unwrap_or(Path::new("")) };
    let mut outcomes = Vec::new();
    for files in collection.searches() {
        let mut outcome = Outcome::of(files, &collection)?;
        match histogram::write(&outcome, out.as_deref().unwrap_or(usual_out)) {
            Ok(written) => outcome.histogram_files = written,
            // A referee's copy of the parts may well be read-only.
            Err(why) if out.is_none() => tracing::warn!("{why}. Give --out a folder for the histogram."),
            Err(why) => return Err(why.into()),
        }
        outcomes.push(outcome);
    }
    let text = Vec::from_iter(outcomes.iter().map(statement::of)).join("\n\n");
    print_report(&Vec::from_iter(outcomes.iter().map(Outcome::summary)), &text)?;
    Ok(exit_code(collection.unreadable.is_empty() && outcomes.iter().all(Outcome::is_complete)))
}
