//! The pieces that the engine is searching. It keeps the devices fed, and takes finished pieces in order.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use lendwatt_client::Run;
use lendwatt_engine::{Checkpoint, Job, State};
use lendwatt_nice::Find;

use super::KernelLog;
use crate::file::{Remaining, Searcher, Source, Unfinished};
use crate::work::PieceWork;
use crate::{Assignment, Piece, Subject};

/// Enough for every launch of several GPUs, even if each piece is less than a batch.
pub const PIECES_IN_HAND: usize = 128;
/// Making a piece's work can take milliseconds, and the same thread feeds the devices.
const ADDED_AT_ONCE: usize = 16;

pub type Saved<W> = Unfinished<Checkpoint<<W as lendwatt_engine::Work>::Findings>>;

pub struct InHand<'a, W: PieceWork> {
    run: &'a Run<'a, W>,
    subject: Subject,
    assignment: Assignment,
    remaining: Remaining,
    /// Those that an earlier run began, until their turns come.
    saved: Vec<Saved<W>>,
    pieces: VecDeque<PieceInHand<'a, W>>,
    /// Until they are taken to be written.
    finished: Vec<(Source, Piece)>,
    /// Of the part, in this run and before it.
    pub pieces_done: u128,
    kernels: KernelLog,
}

struct PieceInHand<'a, W: PieceWork> {
    number: u128,
    positions: Range<u128>,
    work: W,
    job: Job<'a, W>,
    /// What earlier runs did of it.
    earlier_searchers: Vec<Searcher>,
    searched_earlier: u64,
    /// When this run was last seen to have done none of it.
    untouched_at: Duration,
}

impl<'a, W: PieceWork> InHand<'a, W> {
    pub fn new(run: &'a Run<'a, W>, subject: Subject, assignment: Assignment) -> Self {
        Self {
            run,
            subject,
            assignment,
            remaining: Remaining::default(),
            saved: Vec::new(),
            pieces: VecDeque::new(),
            finished: Vec::new(),
            pieces_done: 0,
            kernels: KernelLog::begin(),
        }
    }

    /// Drops whatever was in hand.
    pub fn begin(&mut self, remaining: Remaining, saved: Vec<Saved<W>>) {
        self.pieces_done = self.assignment.pieces() - remaining.pieces();
        self.remaining = remaining;
        self.saved = saved;
        self.pieces.clear();
        self.finished.clear();
    }

    /// Takes the pieces that are finished, and adds a few. Returns whether there is room for more.
    pub fn turn_over(&mut self) -> Result<bool> {
        let now = self.kernels.look(self.run.engine);
        for piece in self.pieces.iter_mut().filter(|piece| piece.job.searched() == piece.searched_earlier) {
            piece.untouched_at = now;
        }
        while self.run.engine.read(is_first_finished) {
            self.take_first()?;
        }
        for _ in 0..ADDED_AT_ONCE {
            if self.pieces.len() == PIECES_IN_HAND {
                return Ok(false);
            }
            let Some(number) = self.remaining.next() else { return Ok(false) };
            self.add(number, now)?;
        }
        Ok(true)
    }

    pub fn is_part_done(&self) -> bool {
        self.pieces_done == self.assignment.pieces()
    }

    /// With the shares of those in hand.
    pub fn progress_in_pieces(&self) -> f64 {
        let share = |piece: &PieceInHand<W>| piece.job.searched() as f64 / piece.work.size().max(1) as f64;
        self.pieces_done as f64 + self.pieces.iter().map(share).sum::<f64>()
    }

    /// Those of every piece that has not been taken to be written.
    pub fn finds(&self) -> Vec<Find> {
        let mut finds = Vec::from_iter(self.finished.iter().flat_map(|(_, piece)| piece.finds.clone()));
        self.run
            .engine
            .read(|state| finds.extend(state.queue.jobs().flat_map(|job| W::finds(&job.findings))));
        finds
    }

    /// The finished pieces, which it then forgets, and how far the others have come.
    pub fn take_for_saving(&mut self) -> (Vec<(Source, Piece)>, Vec<Saved<W>>) {
        self.kernels.look(self.run.engine);
        let begun = self.pieces.iter().filter(|piece| piece.job.searched() > 0).map(|piece| Unfinished {
            number: piece.number,
            searchers: self.searchers(piece),
            checkpoint: piece.job.checkpoint(),
        });
        let unfinished = begun.chain(self.saved.iter().cloned()).collect();
        (std::mem::take(&mut self.finished), unfinished)
    }

    fn add(&mut self, number: u128, now: Duration) -> Result<()> {
        let positions = self.assignment.piece(number);
        let work = W::of(self.subject, &positions)?;
        let engine = self.run.engine;
        let saved = self.saved.extract_if(.., |saved| saved.number <= number).last().filter(|saved| {
            let is_distrusted = engine.read(|state| state.queue.distrusts(&saved.checkpoint.devices));
            saved.number == number && saved.checkpoint.fits(work.size()) && !is_distrusted
        });
        let (job, earlier_searchers) = match saved {
            Some(saved) => (engine.resume(work.clone(), saved.checkpoint), saved.searchers),
            None => (engine.add(work.clone()), Vec::new()),
        };
        let searched_earlier = job.searched();
        self.pieces.push_back(PieceInHand {
            number,
            positions,
            work,
            job,
            earlier_searchers,
            searched_earlier,
            untouched_at: now,
        });
        Ok(())
    }

    fn take_first(&mut self) -> Result<()> {
        let piece = self.pieces.pop_front().context("the engine holds a job that is no piece")?;
        let devices = piece.job.checkpoint().devices;
        // The engine goes on with a CPU's other threads, but a file cannot tell them from the one that failed.
        ensure!(
            !self.run.engine.read(|state| state.queue.distrusts(&devices)),
            "the CPU has failed a check, so its work is not kept. Try `lendwatt selftest`"
        );
        let findings = piece.job.findings_so_far();
        // Every batch has been verified. This guards how they were put together.
        piece
            .work
            .verify(&findings, false)
            .with_context(|| format!("the result for {} is unsound", piece.work))?;
        if piece.work.size() == 0 {
            self.run.count_ruled_out(self.subject.numbers_in(&piece.positions));
        }
        let source = self.searchers(&piece).into();
        self.finished.push((source, W::piece(piece.positions, &findings)));
        self.pieces_done += 1;
        self.run.count_accepted();
        Ok(())
    }

    fn searchers(&self, piece: &PieceInHand<W>) -> Vec<Searcher> {
        if piece.work.size() == 0 {
            return vec![self.kernels.this_run().clone()];
        }
        let is_begun_again = piece.job.attempt() > 0;
        let mut searchers = if is_begun_again { Vec::new() } else { piece.earlier_searchers.clone() };
        if is_begun_again || piece.job.searched() > piece.searched_earlier {
            let mut devices = piece.job.checkpoint().devices;
            devices.sort_by_key(ToString::to_string);
            for searcher in devices.iter().map(|device| self.kernels.searcher(device, piece.untouched_at)) {
                let is_only_earlier = searcher.kernel.is_none()
                    && searchers.iter().any(|earlier| earlier.device == searcher.device);
                if !is_only_earlier {
                    searchers.push(searcher);
                }
            }
        }
        searchers
    }
}

pub fn is_first_finished<W: PieceWork>(state: &State<W>) -> bool {
    state.queue.jobs().next().is_some_and(|job| job.is_finished())
}
