//! What a session has achieved, and how it is put to the user.

use std::collections::HashMap;

use crate::engine::{Run, Stage, State, Work};
use crate::nice::report::{BestFind, FieldInHand, Histogram};
use crate::nice::{Base, Span, Status, Tally};

#[derive(Default)]
pub struct Progress {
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

    pub fn status(&self, run: &Run<Span>) -> Status {
        let (field, unsent, totals) = run.engine.read(|state| {
            let in_hand =
                state.board.jobs().find(|job| !job.is_finished()).filter(|_| run.stage() != Stage::Stopped);
            let field = in_hand.map(|job| FieldInHand {
                field: (&job.work).into(),
                progress: job.searched as f64 / job.work.size() as f64,
            });
            let base = state.board.jobs().next().map(|job| job.work.base()).or(self.last_base);
            // The field that the device is checked with is no contribution.
            let totals =
                base.filter(|_| run.stage() != Stage::Checking).map(|base| (base, self.total(base, state)));
            (field, state.board.jobs().filter(|job| job.is_finished()).count(), totals)
        });
        let doing = field.as_ref().map(|in_hand| format!("Searching base {}.", in_hand.field.base));
        Status {
            overview: run.overview(doing.ok_or(None), unsent > 0),
            field,
            best: totals.as_ref().and_then(|(base, total)| Some(BestFind::new(*base, &total.best?))),
            histogram: totals.map(|(base, total)| Histogram { base, bins: total.bins }),
            accepted: self.accepted,
            unsent,
        }
    }

    fn total(&self, base: Base, state: &State<Span>) -> Tally {
        let mut total = Tally::empty(base);
        let in_hand = state.board.jobs().filter(|job| job.work.base() == base).map(|job| &job.findings);
        in_hand.chain(self.totals.get(&base)).for_each(|tally| total.merge(tally));
        total
    }
}
