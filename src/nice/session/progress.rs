//! What a session has achieved, and how it is put to the user.

use std::collections::HashMap;
use std::time::Duration;

use crate::engine::{Command, Engine, Phase, State, Work};
use crate::nice::report::{BestFind, FieldInHand, Histogram};
use crate::nice::{Base, Span, Status, Tally};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Stage {
    #[default]
    Starting,
    Checking,
    Searching,
    Finishing,
    Stopped,
}

#[derive(Default)]
pub struct Progress {
    pub stage: Stage,
    /// The latest failed request, and when it is tried again.
    pub wait: Option<(String, Duration)>,
    pub refusals_in_a_row: u32,
    accepted: u64,
    /// Fields that have left the board, by base, without their lists.
    totals: HashMap<Base, Tally>,
    last_base: Option<Base>,
}

impl Progress {
    pub fn accept(&mut self, base: Base, tally: &Tally) {
        self.keep(base, tally);
        self.accepted += 1;
        self.refusals_in_a_row = 0;
    }

    /// Keeps a field on show after it has left the board.
    pub fn keep(&mut self, base: Base, tally: &Tally) {
        let total = self.totals.entry(base).or_default();
        total.merge(tally);
        total.listed.clear();
        self.last_base = Some(base);
    }

    pub fn status(&self, engine: &Engine<Span>, command: Command) -> Status {
        let now = engine.clock.now();
        engine.read(|state| {
            let in_hand =
                state.board.jobs().find(|job| !job.is_finished()).filter(|_| self.stage != Stage::Stopped);
            let unsent = state.board.jobs().filter(|job| job.is_finished()).count();
            let (phase, message) = self.describe(command, in_hand.map(|job| job.work.base()), unsent, now);
            let base = state.board.jobs().next().map(|job| job.work.base()).or(self.last_base);
            // The field that the device is checked with is no contribution.
            let totals =
                base.filter(|_| self.stage != Stage::Checking).map(|base| (base, self.total(base, state)));
            Status {
                state: phase,
                message,
                notices: engine.notices(),
                device: state.device(),
                rate: if matches!(phase, Phase::Stopped | Phase::Paused) { 0.0 } else { state.rate(now) },
                field: in_hand.map(|job| FieldInHand {
                    field: (&job.work).into(),
                    progress: job.searched as f64 / job.work.size() as f64,
                }),
                best: totals.as_ref().and_then(|(base, total)| Some(BestFind::new(*base, &total.best?))),
                histogram: totals.map(|(base, total)| Histogram { base, bins: total.bins }),
                accepted: self.accepted,
                unsent,
            }
        })
    }

    fn total(&self, base: Base, state: &State<Span>) -> Tally {
        let mut total = Tally::empty(base);
        let in_hand = state.board.jobs().filter(|job| job.work.base() == base).map(|job| &job.findings);
        in_hand.chain(self.totals.get(&base)).for_each(|tally| total.merge(tally));
        total
    }

    fn describe(
        &self,
        command: Command,
        searching: Option<Base>,
        unsent: usize,
        now: Duration,
    ) -> (Phase, String) {
        let (phase, doing) = match (self.stage, searching) {
            (Stage::Stopped, _) if unsent > 0 => {
                (Phase::Stopped, "Stopped. Sending what was finished.".into())
            }
            (Stage::Stopped, _) => return (Phase::Stopped, "Stopped.".into()),
            _ if command == Command::Pause => (Phase::Paused, "Paused.".into()),
            (Stage::Starting, _) => (Phase::Starting, "Opening the device.".into()),
            (Stage::Checking, _) => {
                (Phase::Checking, "Checking this device on a field that the server knows.".into())
            }
            (Stage::Finishing, _) => (Phase::Finishing, "Finishing the fields in hand.".into()),
            (Stage::Searching, Some(base)) => (Phase::Searching, format!("Searching base {base}.")),
            (Stage::Searching, None) => (Phase::Waiting, "Waiting for the server.".into()),
        };
        match &self.wait {
            Some((why, until)) if *until > now => {
                (phase, format!("{doing} {why} Next try in {} s.", (*until - now).as_secs() + 1))
            }
            _ => (phase, doing),
        }
    }
}
