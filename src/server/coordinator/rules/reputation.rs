//! How far a contributor is trusted, and what a wrong result costs them.

use super::Confirm;

/// So many of a contributor's results are searched again when they are new, and after one has been wrong.
const PASSES_AT_FIRST: u32 = 5;
const PASSES_AFTER_FAILURE: u32 = 10;
/// After those, one in this many is.
pub const ONE_IN: u32 = 20;
/// While so many of a contributor's results wait for a search, no more are drawn by lot.
const MOST_WAITING: u32 = 8;
/// After a failure, this many of the results that are left are drawn, unless so many wait already.
pub const SAMPLE_SIZE: u32 = 16;

const FAILURES_WITHOUT_PAUSE: u32 = 2;
const FIRST_PAUSE: i64 = 10;
/// Upstream's client gives up after about 500 s.
const LONGEST_PAUSE: i64 = 300;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reputation {
    pub passes_owed: u32,
    /// One is forgiven each time that the passes owed have been made.
    pub failures: u32,
    /// The id of the server's newest result when this contributor last failed, or 0.
    pub doubted_up_to: i64,
}

/// Which of a contributor's other results a wrong one voids. Confirmed ones always stand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Penalty {
    /// Those between the last that passed before it and the first that passed after it.
    Neighbours,
    All,
}

impl Reputation {
    pub const NEW: Self = Self { passes_owed: PASSES_AT_FIRST, failures: 0, doubted_up_to: 0 };

    pub fn is_doubted(self) -> bool {
        self.failures > 0 && self.passes_owed > 0
    }

    /// Whether a new result is to be searched again. `waiting` of the contributor's are to be already.
    pub fn draws_check(self, confirm: Confirm, waiting: u32, has_drawn_lot: bool) -> bool {
        confirm != Confirm::None && (waiting < self.passes_owed || has_drawn_lot && waiting < MOST_WAITING)
    }

    /// A result from before their last failure says nothing of how they work now.
    pub fn after_pass(self, result: i64) -> Self {
        if result <= self.doubted_up_to {
            return self;
        }
        let failures = if self.passes_owed == 1 { self.failures.saturating_sub(1) } else { self.failures };
        Self { passes_owed: self.passes_owed.saturating_sub(1), failures, ..self }
    }

    /// A result that outlived one penalty and is wrong too shows that the fault was wider than it seemed.
    /// A newer one says nothing of the old ones.
    pub fn after_failure(self, wrong_result: i64, newest_result: i64) -> (Self, Penalty) {
        let penalty = if wrong_result <= self.doubted_up_to { Penalty::All } else { Penalty::Neighbours };
        let failures = self.failures.saturating_add(1);
        (Self { passes_owed: PASSES_AFTER_FAILURE, failures, doubted_up_to: newest_result }, penalty)
    }

    /// The least time from one of their fields to the next. Where no one is checked, it could never end.
    pub fn pause(self, confirm: Confirm) -> i64 {
        if confirm == Confirm::None {
            return 0;
        }
        match self.failures.checked_sub(FAILURES_WITHOUT_PAUSE + 1) {
            Some(doublings) if self.is_doubted() => LONGEST_PAUSE.min(FIRST_PAUSE << doublings.min(8)),
            _ => 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_second_failure_among_the_old_results_widens_the_penalty() {
        let (doubted, first) = Reputation::NEW.after_failure(90, 100);
        let later = [doubted.after_failure(101, 110).1, doubted.after_failure(40, 110).1];
        assert_eq!((first, later), (Penalty::Neighbours, [Penalty::Neighbours, Penalty::All]));
    }

    #[test]
    fn failing_again_and_again_slows_a_contributor_down_until_they_pass_again() {
        let mut reputation = Reputation::NEW;
        let pauses = Vec::from_iter((1..=9).map(|result| {
            reputation = reputation.after_failure(result, result).0;
            reputation.pause(Confirm::Sample)
        }));
        assert_eq!(pauses, [0, 0, 10, 20, 40, 80, 160, 300, 300]);
        assert_eq!(reputation.pause(Confirm::None), 0);
        assert_eq!((10..20).fold(reputation, Reputation::after_pass).pause(Confirm::Sample), 0);
    }
}
