//! What a session has achieved, and how it is put to the user.

use std::collections::HashMap;
use std::time::Duration;

use super::claims::MAX_UNSENT;
use crate::report::FieldInHand;
use crate::tallies::{BaseTally, Tallies};
use crate::{Base, KeptFind, Mode, NoWork, Search, Status, Tally};
use lendwatt_client::{KeptResults, Phase, Run, Stage};
use lendwatt_engine::State;

const MAX_REFUSALS_IN_A_ROW: u32 = 3;
const LONGEST_REST: Duration = Duration::from_secs(10 * 60);

#[derive(Default)]
pub struct Progress {
    refusals_in_a_row: u32,
    nice: Vec<KeptFind>,
    /// The accepted fields, by base, without their lists.
    accepted: HashMap<Base, Tally>,
    /// What other sessions had found in the fields that this one took over.
    inherited: HashMap<Base, Tally>,
    last_base: Option<Base>,
}

impl Progress {
    pub fn accept(&mut self, base: Base, tally: &Tally) {
        self.refusals_in_a_row = 0;
        add_without_list(self.accepted.entry(base).or_default(), tally);
        self.last_base = Some(base);
    }

    pub fn inherit(&mut self, base: Base, tally: &Tally) {
        add_without_list(self.inherited.entry(base).or_default(), tally);
    }

    pub fn note_refusal(&mut self) {
        self.refusals_in_a_row += 1;
    }

    /// While the server keeps refusing results, searching at full speed would waste power.
    pub fn rest_after_refusals(&self) -> Option<Duration> {
        let doublings = self.refusals_in_a_row.checked_sub(MAX_REFUSALS_IN_A_ROW)?;
        Some(Duration::from_secs(2u64.saturating_pow(doublings)).min(LONGEST_REST))
    }

    /// Returns whether it is news.
    pub fn note_nice(&mut self, find: &KeptFind) -> bool {
        let is_news = !self.nice.contains(find);
        if is_news {
            self.nice.push(find.clone());
        }
        is_news
    }

    pub fn status<W: Search>(
        &self,
        run: &Run<W>,
        username: &str,
        aside: KeptResults,
        no_work: Option<NoWork>,
    ) -> Status {
        // Servers know no nice-only answers, so all that this mode checks is its speed, on a sample.
        let is_timing = W::MODE == Mode::NiceOnly && run.stage() == Stage::Checking;
        let has_field = run.stage() != Stage::Stopped && !is_timing;
        let (field, unsent, tallies) = run.engine.read(|state| {
            let in_hand = state.queue.jobs().find(|job| !job.is_finished()).filter(|_| has_field);
            // Finishing takes as long as all the fields that are held.
            let counted = if run.stage() == Stage::Finishing { usize::MAX } else { 1 };
            let unfinished = state.queue.jobs().filter(|job| !job.is_finished()).take(counted);
            let left: f64 = unfinished.map(|job| (job.work.size() - job.searched) as f64).sum();
            let field = in_hand.map(|job| FieldInHand {
                field: job.work.describe(),
                progress: job.searched as f64 / job.work.size() as f64,
                seconds_left: state.devices.seconds_for(left, run.engine.clock.now()),
            });
            // The field that the device is checked with is no contribution.
            let has_tallies = W::MODE == Mode::Detailed;
            let tallies = has_tallies.then(|| match run.stage() {
                Stage::Checking => Tallies::default(),
                _ => self.tallies(state),
            });
            (field, state.queue.jobs().filter(|job| job.is_finished()).count(), tallies)
        });
        let current = tallies.as_ref().and_then(Tallies::current);
        let doing = field.as_ref().map(|in_hand| format!("Searching base {}.", in_hand.field.base));
        let backlog = (unsent >= MAX_UNSENT).then(|| format!("It has yet to take {unsent} results"));
        let mut overview = run.overview(doing.ok_or(backlog.as_deref()), unsent > 0);
        if is_timing && overview.state == Phase::Checking {
            overview.message = "Timing this machine on a nice-only field.".into();
            overview.summary.clone_from(&overview.message);
        }
        Status {
            overview,
            username: username.into(),
            field,
            best: current.and_then(BaseTally::best),
            histogram: current.map(BaseTally::histogram),
            tallies,
            nice: self.nice.clone(),
            searched: run.searched(),
            accepted: run.accepted(),
            unsent: unsent + aside.unsent,
            refused: aside.refused,
            no_work,
            has_work_in_hand: false,
            #[cfg(not(target_arch = "wasm32"))]
            auto: None,
        }
    }

    fn tallies<W: Search>(&self, state: &State<W>) -> Tallies {
        let mut found = self.accepted.clone();
        for job in state.queue.jobs() {
            let base = job.work.bounds().0;
            add_without_list(
                found.entry(base).or_insert_with(|| Tally::empty(base)),
                &W::tally(&job.findings),
            );
        }
        let of_base = |(base, Tally { bins, best, .. })| {
            let inherited = self.inherited.get(&base).map(|tally| tally.bins.clone()).unwrap_or_default();
            BaseTally { base, bins, best, inherited }
        };
        let current_base = state.queue.jobs().next().map(|job| job.work.bounds().0).or(self.last_base);
        Tallies { current_base, bases: found.into_iter().map(of_base).collect() }
    }
}

fn add_without_list(total: &mut Tally, tally: &Tally) {
    total.merge(tally);
    total.listed.clear();
}
