//! How long this machine would take over a whole base, by timing some of its pieces.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use anyhow::Result;
use lendwatt_devices::Choice;
use lendwatt_engine::{Engine, Job};

use crate::work::{PieceWork, with_work_of};
use crate::{Assignment, Method, Part, Subject};

/// Pieces are looked at until so many have needed a device. Leading digits rule most of a large base's out.
const LIVE_PIECES: usize = 48;
const MOST_PIECES: u128 = 4096;
/// Of a live piece of consecutive numbers, so much is timed, so that many of them have a turn.
const STRIDE_SAMPLE: u64 = 512;
/// Batches have grown to their size, and the first tables have been made.
const WARM_UP: Duration = Duration::from_millis(120);
const TIMING: Duration = Duration::from_millis(250);
/// Trying a GPU's kernels normally takes a second or two.
const LONGEST_TUNING: Duration = Duration::from_secs(10);

pub async fn seconds(subject: Subject, choice: &Choice) -> Result<f64> {
    if !subject.needs_kernel() {
        return Ok(0.0);
    }
    with_work_of!(subject, seconds_with(subject, choice))
}

async fn seconds_with<W: PieceWork>(subject: Subject, choice: &Choice) -> Result<f64> {
    let whole = Assignment::usual(subject, Part::WHOLE);
    let mut random = fastrand::Rng::with_seed(subject.base.get().into());
    let looking = Instant::now();
    let mut samples = Vec::new();
    let mut looked_at = 0;
    let mut size = 0.0;
    while samples.len() < LIVE_PIECES && looked_at < MOST_PIECES {
        let work = W::of(subject, &whole.piece(random.u128(..whole.pieces())))?;
        looked_at += 1;
        size += work.size() as f64;
        let length = if matches!(subject.method, Method::Witnesses(_)) { STRIDE_SAMPLE } else { u64::MAX };
        if work.size() > length {
            let first = random.u64(..work.size() - length);
            samples.push(work.slice(first..first + length));
        } else if work.size() > 0 {
            samples.push(work);
        }
    }
    let scale = whole.pieces() as f64 / looked_at as f64;
    let making_work = looking.elapsed().as_secs_f64() * scale;
    if samples.is_empty() {
        return Ok(making_work);
    }
    let engine = lendwatt_offline::new_engine();
    let searching = engine.drive(choice.groups(), seconds_for(&engine, &samples, size * scale)).await?;
    // One thread makes the pieces' work while the devices search.
    Ok(searching.max(making_work))
}

/// For so much of work like the samples, with the time to prepare the devices.
async fn seconds_for<W: PieceWork>(engine: &Engine<W>, samples: &[W], size: f64) -> f64 {
    let began = Instant::now();
    let mut jobs = Repeated { engine, samples, in_hand: VecDeque::new(), added: 0, dropped_size: 0 };
    jobs.next_completion().await;
    let preparing = began.elapsed();

    let mut warm_since = Instant::now();
    while warm_since.elapsed() < WARM_UP {
        let searched = jobs.next_completion().await;
        if searched as f64 >= size {
            return began.elapsed().as_secs_f64();
        }
        if !engine.read(|state| state.devices.is_tuned()) && began.elapsed() < preparing + LONGEST_TUNING {
            warm_since = Instant::now();
        }
    }
    // From one completion to another, so that no work is counted without its time.
    let before = jobs.next_completion().await;
    let timing = Instant::now();
    loop {
        let searched = jobs.next_completion().await - before;
        if timing.elapsed() >= TIMING {
            return preparing.as_secs_f64() + size * timing.elapsed().as_secs_f64() / searched as f64;
        }
    }
}

/// The samples, over and over.
struct Repeated<'a, W: PieceWork> {
    engine: &'a Engine<W>,
    samples: &'a [W],
    in_hand: VecDeque<Job<'a, W>>,
    added: usize,
    dropped_size: u128,
}

impl<W: PieceWork> Repeated<'_, W> {
    /// Gives how much has been searched in all.
    async fn next_completion(&mut self) -> u128 {
        let is_first_finished = |engine: &Engine<W>| {
            engine.read(|state| state.queue.jobs().next().is_some_and(|job| job.is_finished()))
        };
        while is_first_finished(self.engine) {
            self.dropped_size += self.in_hand.pop_front().map_or(0, |job| u128::from(job.searched()));
        }
        while self.in_hand.len() < super::search::PIECES_IN_HAND {
            self.in_hand.push_back(self.engine.add(self.samples[self.added % self.samples.len()].clone()));
            self.added += 1;
        }
        let in_hand = |state: &lendwatt_engine::State<W>| -> u128 {
            state.queue.jobs().map(|job| u128::from(job.searched)).sum()
        };
        let before = self.engine.read(in_hand);
        self.engine.until(|state| in_hand(state) > before).await;
        self.dropped_size + self.engine.read(in_hand)
    }
}
