//! `base search`: one part of a base, into its file.

mod finds;
mod in_hand;
mod kernel_log;
mod presenter;
mod session;

use std::cell::Cell;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use lendwatt_client::native::Folder;
use lendwatt_console::{self as console, refusal};
use lendwatt_nice::Mode;
use lendwatt_settings::Shared;
use lendwatt_terminal::RunOptions;

use super::{devices_for, words};
use crate::cluster::PartOption;
use crate::file::{PartFile, Searcher, Source, Unfinished};
use crate::work::{PieceWork, with_work_of};
use crate::{AnyBase, Subject};
pub use in_hand::PIECES_IN_HAND;
pub use kernel_log::KernelLog;
use presenter::{BasePresenter, Ending};
use session::Session;

/// `EX_TEMPFAIL`, by which a job script knows to run it again.
const LEFT_EARLY: u8 = 75;
/// With fewer pieces each, one part may have a tenth more than another.
const FEWEST_PIECES_IN_A_PART: u128 = 10;
const LOCK_INTERVAL: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub struct Options {
    /// From 2 to 97
    base: AnyBase,
    /// The folder for the part's file. A part that was begun there goes on
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Whether to count every number's distinct digits
    #[arg(long, value_enum, ignore_case = true, default_value_t = Mode::NiceOnly)]
    mode: Mode,
    /// Part I of N, from 1. `auto` and `auto/N` ask a Slurm job array or a Kubernetes indexed Job
    #[arg(long, value_name = "I/N|auto", default_value = "1/1")]
    part: PartOption,
    /// Save, and exit with 75, after this long, such as 90s, 20m or 2h
    #[arg(long, value_name = "DURATION", value_parser = lendwatt_input::duration)]
    time_limit: Option<Duration>,
    #[command(flatten)]
    running: RunOptions,
}

pub async fn run(options: Options, shared: &Shared) -> Result<ExitCode> {
    let Options { base, out, mode, part, time_limit, running } = options;
    let deadline = time_limit.and_then(|limit| Instant::now().checked_add(limit));
    running.open_console(shared)?;
    let usual = Subject::usual(base, mode);
    let begun = PartFile::counts_in(&out, usual);
    let part = part.resolve(&begun, |name| std::env::var(name).ok()).map_err(refusal)?;
    if !begun.is_empty() && !begun.contains(&part.count()) {
        let counts = words::listed(&begun);
        tracing::warn!("The folder's parts have N = {counts}. Part {part} does not go on from those.");
    }
    let file = PartFile::open(&out, usual, part)?;
    let subject = file.subject();
    let path = file.path().to_owned();
    let pieces = file.assignment().pieces_in_base();
    if part.count() > 1 && pieces < FEWEST_PIECES_IN_A_PART * u128::from(part.count()) {
        tracing::warn!(
            "Base {base} has only {}, so its parts differ in size.",
            words::so_many(pieces, "piece")
        );
    }

    let is_done = Cell::new(false);
    let code = if subject.needs_kernel() {
        with_work_of!(subject, on_devices(file, deadline, &running, shared, &is_done))?
    } else {
        at_once(file).await?;
        is_done.set(true);
        ExitCode::SUCCESS
    };
    if code != ExitCode::SUCCESS {
        return Ok(code);
    }
    let ending =
        Ending { base, mode, part: part.to_string(), file: path.display().to_string(), done: is_done.get() };
    console::print_event("result", &ending);
    if !shared.json {
        console::print(ending.to_string());
    }
    Ok(if is_done.get() { ExitCode::SUCCESS } else { ExitCode::from(LEFT_EARLY) })
}

async fn on_devices<W: PieceWork>(
    file: PartFile,
    deadline: Option<Instant>,
    running: &RunOptions,
    shared: &Shared,
    is_done: &Cell<bool>,
) -> Result<ExitCode> {
    shared.make_data_folder_private();
    let choice = devices_for(file.subject(), &shared.choice());
    let store = Folder::new(&shared.data_folder()?);
    let Some(prepared) = running.prepare::<W>(shared, choice, &[]).await? else {
        return Ok(ExitCode::SUCCESS);
    };
    prepared
        .contribute::<W, BasePresenter>(None, None, async |run, emit, groups| {
            is_done.set(Session::new(run, file, &store).search(groups, deadline, emit).await);
        })
        .await
}

/// None of these bases has a nice number to announce.
async fn at_once(mut file: PartFile) -> Result<()> {
    while !file.try_lock() {
        tokio::time::sleep(LOCK_INTERVAL).await;
    }
    let subject = file.subject();
    if let Some(proof) = subject.base.proof() {
        tracing::info!("Base {} has no nice number: {proof}", subject.base);
    }
    let source = Source::from([Searcher::here(Timestamp::now())]);
    let remaining = file.load()?.remaining;
    let pieces = remaining.filter_map(|number| subject.search_at_once(file.assignment().piece(number)));
    let pieces = pieces.map(|piece| (source.clone(), piece)).collect();
    let in_hand: [Unfinished<()>; 0] = [];
    file.save(pieces, &in_hand)?;
    Ok(file.close(true)?)
}
