//! What one visitor has been told to do.

use std::collections::VecDeque;

use tokio::sync::watch;

use super::pace::Pace;
use lendwatt_quantus::upstream::{Offer, Puzzle};
use lendwatt_quantus::wire::{Assignment, NoncePrefix, RelayJob};

/// Shares are still on their way when a target changes, so this many assignments are honoured.
const REMEMBERED: usize = 8;

pub struct Visitor {
    pub pace: Pace,
    /// Before any extranonce is written over its start.
    prefix: NoncePrefix,
    /// Newest first.
    assignments: VecDeque<Assignment>,
    reassigned: watch::Sender<()>,
}

impl Visitor {
    pub fn new(prefix: NoncePrefix) -> Self {
        Self { pace: Pace::new(), prefix, assignments: VecDeque::new(), reassigned: watch::Sender::new(()) }
    }

    /// What it should be doing now. The serial changes only if something else does.
    pub fn assign(&mut self, offer: &Offer) -> Assignment {
        match self.assignments.front() {
            Some(Assignment { job: Some(_), .. }) => self.pace.review(),
            // Time without a job says nothing of its rate.
            _ => self.pace.measure_afresh(),
        }
        let (job, waiting) = match offer {
            Offer::Work { round, puzzle } => (Some(self.job(*round, puzzle)), None),
            Offer::Waiting(why) => (None, Some(why.clone())),
        };
        let serial = match self.assignments.front() {
            Some(last) if last.job == job && last.waiting == waiting => return last.clone(),
            last => last.map_or(1, |last| last.serial + 1),
        };
        let assignment = Assignment { serial, job, waiting, upstream_refusal: None };
        self.assignments.truncate(REMEMBERED - 1);
        self.assignments.push_front(assignment.clone());
        self.reassigned.send_replace(());
        assignment
    }

    /// Wakes when there is a later assignment.
    pub fn watch(&self) -> watch::Receiver<()> {
        self.reassigned.subscribe()
    }

    /// The job that went out under `serial`, and the puzzle behind it, unless it is stale.
    pub fn live_job<'a>(&self, serial: u64, offer: &'a Offer) -> Option<(RelayJob, &'a Puzzle)> {
        let Offer::Work { round, puzzle } = offer else { return None };
        let job = self.assignments.iter().find(|assignment| assignment.serial == serial)?.job?;
        (job.round == *round).then_some((job, puzzle))
    }

    fn job(&self, round: u64, puzzle: &Puzzle) -> RelayJob {
        let mut nonce_prefix = self.prefix;
        nonce_prefix.0[..puzzle.extranonce.len()].copy_from_slice(&puzzle.extranonce);
        // A harder target than upstream's would make the visitor throw solutions away.
        RelayJob {
            round,
            header: puzzle.header,
            nonce_prefix,
            share_target: self.pace.target().max(puzzle.target),
        }
    }
}
