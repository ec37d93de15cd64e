//! What a run of the search has achieved, over all its processes.

use lendwatt_console::figures::counted;
use lendwatt_nice::report::{BestFind, Histogram};
use lendwatt_nice::{BaseTally, KeptFind, Status, Tallies};
use lendwatt_terminal::{Counts, Presenter};
use serde::{Deserialize, Serialize};

use crate::presenter::NicePresenter;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct NiceCounts {
    searched: u128,
    accepted: u64,
    nice: Vec<KeptFind>,
    tallies: Option<Tallies>,
    /// These two are of the outbox, which each process takes over, so only the latest count.
    unsent: usize,
    refused: usize,
}

impl NiceCounts {
    pub fn of(status: &Status) -> Self {
        Self {
            searched: status.searched,
            accepted: status.accepted,
            nice: status.nice.clone(),
            tallies: status.tallies.clone(),
            unsent: status.unsent,
            refused: status.refused,
        }
    }

    pub fn put_in(self, status: &mut Status) {
        status.histogram = self.histogram();
        status.best = self.best();
        status.searched = self.searched;
        status.accepted = self.accepted;
        status.nice = self.nice;
        status.tallies = self.tallies;
    }

    pub fn score(&self) -> String {
        let accepted = counted(self.accepted, NicePresenter::RESULT);
        if self.unsent == 0 { accepted } else { format!("{accepted}, {} unsent", self.unsent) }
    }

    fn histogram(&self) -> Option<Histogram> {
        self.tallies.as_ref()?.current().map(BaseTally::histogram)
    }

    fn best(&self) -> Option<BestFind> {
        self.tallies.as_ref()?.current()?.best()
    }
}

impl Counts for NiceCounts {
    fn add(&mut self, later: &Self) {
        self.searched = self.searched.saturating_add(later.searched);
        self.accepted += later.accepted;
        for find in &later.nice {
            if !self.nice.contains(find) {
                self.nice.push(find.clone());
            }
        }
        match &later.tallies {
            Some(tallies) => self.tallies.get_or_insert_default().add(tallies),
            // The run has changed to a mode that has none.
            None => self.tallies = None,
        }
        self.unsent = later.unsent;
        self.refused = later.refused;
    }

    fn figures(&self) -> Vec<String> {
        let best = self.best().map(|best| format!("best {}/{}", best.find.num_uniques, best.base));
        [self.score()].into_iter().chain(best).collect()
    }

    fn as_in_status(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct InStatus<'a> {
            searched: u128,
            accepted: u64,
            nice: &'a [KeptFind],
            histogram: Option<Histogram>,
            best: Option<BestFind>,
            unsent: usize,
            refused: usize,
        }
        let Self { searched, accepted, unsent, refused, .. } = *self;
        InStatus {
            searched,
            accepted,
            nice: &self.nice,
            histogram: self.histogram(),
            best: self.best(),
            unsent,
            refused,
        }
    }
}
