//! `base verify`: searches a random sample of pieces again, and compares.

mod sample;
mod second_choice;
mod verdict;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use lendwatt_console::print_report;
use lendwatt_devices::Choice;
use lendwatt_input::whole_number;
use lendwatt_settings::Shared;

use super::report::{damage_in, difference};
use super::search::{KernelLog, PIECES_IN_HAND};
use super::{devices_for, exit_code, read_folders};
use crate::file::{FileWriter, Searcher, Source, Survey};
use crate::merge::{Merged, grouped};
use crate::work::{PieceWork, with_work_of};
use crate::{Piece, Subject};
use sample::{Population, Sample, SampleSize, Searches};
use second_choice::{FirstSearch, second_choice};
use verdict::Verdict;

const LOG_INTERVAL: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Options {
    /// Folders of parts
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// How many pieces of each base and method
    #[arg(long, value_name = "N|all", default_value = "30")]
    sample: SampleSize,
    /// Draw the sample that this number names [default: a random one]
    #[arg(long, value_name = "NUMBER", value_parser = whole_number::<u32>)]
    seed: Option<u32>,
    /// Write the second results here, where `base report` can count them
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// Where the second results go.
struct Outputs {
    verdict: Verdict,
    file: Option<FileWriter>,
    last_logged: Instant,
}

pub async fn run(Options { folders, sample, seed, out }: Options, shared: &Shared) -> Result<ExitCode> {
    let collection = read_folders(&folders)?;
    let seed = seed.unwrap_or_else(|| fastrand::u32(..));
    let mut verdicts = Vec::new();
    for files in collection.searches().flat_map(|files| grouped(files, Survey::subject)) {
        verdicts.push(verify(&files, sample, seed, out.as_deref(), &shared.choice()).await?);
    }
    print_report(&verdicts, &Vec::from_iter(verdicts.iter().map(Verdict::to_string)).join("\n\n"))?;
    Ok(exit_code(collection.unreadable.is_empty() && verdicts.iter().all(|verdict| verdict.passed)))
}

/// The files have one subject.
async fn verify(
    files: &[Rc<Survey>],
    size: SampleSize,
    seed: u32,
    out: Option<&Path>,
    asked: &Choice,
) -> Result<Verdict> {
    let subject = files[0].subject();
    let population = Population::of(files)?;
    let size = size.among(population.pieces);
    let damage = files.iter().filter_map(|file| damage_in(file)).collect();
    // An earlier sample with this seed may hold a difference, so its file must not be replaced.
    let label = format!("sample-{seed}-{:08x}", fastrand::u32(..));
    let create = |folder| FileWriter::create(folder, subject.with_counts(), &label);
    let mut outputs = Outputs {
        verdict: Verdict::new(subject, seed, &population, size, damage),
        file: out.filter(|_| size > 0).map(create).transpose()?,
        last_logged: Instant::now(),
    };
    for &first_search in &population.first_searches {
        let mut sample = Sample::new(files, population.pieces, size, seed, first_search)?;
        if subject.needs_kernel() {
            let choice = second_choice(asked, first_search, files, population.mean_size() * size as f64);
            with_work_of!(
                subject,
                on_devices(subject, &mut sample, &devices_for(subject, &choice), &mut outputs)
            )?;
        } else {
            let source = Source::from([Searcher::here(Timestamp::now())]);
            while let Some(first) = sample.next_piece()? {
                if let Some(second) = subject.search_at_once(first.positions()) {
                    outputs.add(&first, &source, second)?;
                }
            }
        }
    }
    if let Some(file) = outputs.file {
        file.finish(Timestamp::now())?;
    }
    // The sample sees only disputes over one piece. Searches that were cut differently may have others.
    for merged in Merged::all_of(files, &[])? {
        for dispute in &merged.first_differences {
            outputs.verdict.note_dispute(&dispute.positions, difference(dispute));
        }
    }
    Ok(outputs.verdict)
}

async fn on_devices<W: PieceWork>(
    subject: Subject,
    sample: &mut Sample,
    choice: &Choice,
    outputs: &mut Outputs,
) -> Result<()> {
    let engine = lendwatt_offline::new_engine::<W>();
    let search = async {
        let mut kernels = KernelLog::begin();
        let mut in_hand = VecDeque::new();
        let mut began = Duration::ZERO;
        loop {
            while in_hand.len() < PIECES_IN_HAND
                && let Some(first) = sample.next_piece()?
            {
                in_hand.push_back((engine.add(W::of(subject, &first.positions())?), first));
            }
            let Some((job, first)) = in_hand.pop_front() else { return anyhow::Ok(()) };
            let findings = loop {
                tokio::select! {
                    biased;
                    findings = job.findings() => break findings.unwrap_or_default(),
                    () = engine.clock.sleep(KernelLog::INTERVAL) => drop(kernels.look(&engine)),
                }
            };
            let now = kernels.look(&engine);
            let devices = job.checkpoint().devices;
            let mut source = Vec::from_iter(devices.iter().map(|device| kernels.searcher(device, began)));
            if source.is_empty() {
                source.push(kernels.this_run().clone());
            }
            began = now;
            outputs.add(&first, &source.into(), W::piece(first.positions(), &findings))?;
            // What the device said before it failed cannot vouch for anything.
            anyhow::ensure!(
                !engine.read(|state| outputs.verdict.relies_on(state.queue.distrusted())),
                "a device failed a check while it verified. Choose another with --backend or --device"
            );
        }
    };
    engine.drive(choice.groups(), search).await?
}

impl Outputs {
    fn add(&mut self, first: &Searches, source: &Source, second: Piece) -> Result<()> {
        self.verdict.compare(first, source, &second);
        if let Some(file) = &mut self.file {
            file.add(source, second)?;
        }
        if self.last_logged.elapsed() >= LOG_INTERVAL {
            self.last_logged = Instant::now();
            tracing::info!("{}", self.verdict.progress());
        }
        Ok(())
    }
}
