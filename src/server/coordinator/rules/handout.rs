//! Who may be given which search, and when.

use serde::{Deserialize, Serialize};

use super::verdict::Need;

/// A claimed field goes out again after this long if there is no other work. That doubles each time, so that a
/// whole group does not end up on one slow field.
const FIRST_RETRY: i64 = 10;
/// This much later, the last fields of a base go out again even though the next base has work.
pub const OVERDUE: i64 = 50;
/// A check that was handed out goes out again after this long, whatever other work there is.
pub const CHECK_HOLD: i64 = 600;
/// Someone who has been heard of within this time is still there.
pub const PRESENCE: i64 = 600;
/// For so long a check is kept for someone better placed to make it.
pub const SHORT_WAIT: i64 = 60;
const LONG_WAIT: i64 = 300;
/// A field that was sized for a quicker member is kept from one whom it would take longer than this.
const LONGEST_CHECK: f64 = 60.0;
/// But only for so long, if its base waits for it.
pub const WAIT_FOR_A_QUICKER: i64 = 3600;
/// Someone whose searches of a field never agree will not settle it by more of them.
const MOST_OWN_SEARCHES: usize = 5;
const MOST_WRONG_SEARCHES: usize = 3;

/// How long after a field has been handed out it may be again, if it had been `handouts` times before.
pub fn retry_delay(handouts: u32) -> i64 {
    FIRST_RETRY << handouts.min(8)
}

/// From when members may work on a disagreement. The spare thread, which no one can pose as, goes first.
pub fn dispute_opens_at(began_at: i64, has_spare_thread: bool) -> i64 {
    if has_spare_thread { began_at + LONG_WAIT } else { began_at }
}

/// Two who agree may be one person, so they never outvote a third without a search made after the disagreement.
pub fn is_left_to_members(disputed_since: Option<i64>, has_spare_thread: bool, now: i64) -> bool {
    disputed_since.is_some_and(|since| dispute_opens_at(since, has_spare_thread) <= now)
}

/// All that decides who may take a check. Checks that are alike in this form one queue, so a claim looks at
/// each queue's head, however long the queue is.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Queue {
    pub need: Need,
    /// The party of each result that stands, in order: of those with a tally, and of those with none.
    pub tallied: Vec<i64>,
    pub untallied: Vec<i64>,
    /// Likewise of each that is wrong.
    pub wrong: Vec<i64>,
    /// Of a field that was sized for its claimant: its count of numbers, rounded down to a power of two. Otherwise 0.
    #[serde(default)]
    pub bulk: u128,
}

/// Someone who asks for work.
#[derive(Clone, Copy)]
pub struct Taker {
    pub party: i64,
    /// They have lately been wrong, or have shown no secret, and so may be anyone.
    pub is_doubted: bool,
    /// As far as the server knows, a result from them in this mode will have one.
    pub sends_tally: bool,
    /// No other member is there.
    pub is_alone: bool,
    /// There is no other work for them.
    pub is_idle: bool,
    /// Numbers a second, or 0 if they have not said.
    pub rate: f64,
}

/// How long a check must have been free before this taker gets it. `None` if their search would not help.
pub fn wait_for_check(queue: &Queue, taker: Taker, has_spare_thread: bool) -> Option<i64> {
    let wait = wait_at_any_size(queue, taker, has_spare_thread)?;
    if taker.is_idle || queue.bulk as f64 <= taker.rate * LONGEST_CHECK {
        return Some(wait);
    }
    // A newcomer's first field is always a short one.
    (taker.rate > 0.0 && queue.need != Need::Independent).then_some(WAIT_FOR_A_QUICKER)
}

fn wait_at_any_size(queue: &Queue, taker: Taker, has_spare_thread: bool) -> Option<i64> {
    if queue.need == Need::Appeal {
        return None;
    }
    if !taker.sends_tally && (!taker.is_idle || queue.untallied.contains(&taker.party)) {
        return None;
    }
    let own_in = |parties: &[i64]| parties.iter().filter(|&&party| party == taker.party).count();
    if own_in(&queue.wrong) >= MOST_WRONG_SEARCHES {
        return None;
    }
    let own_searches = own_in(&queue.tallied);
    if own_searches == 0 {
        let has_better_taker = taker.is_doubted && (has_spare_thread || !taker.is_idle);
        return Some(if has_better_taker { SHORT_WAIT } else { 0 });
    }
    let most_searches = match queue.need {
        Need::Dispute if own_searches == queue.tallied.len() => MOST_OWN_SEARCHES,
        Need::Dispute | Need::Second => 2,
        Need::Tally | Need::Independent | Need::Appeal => 0,
    };
    // In the end a member searches their own field again. So the backlog stays short, however fast they are.
    let wait = match (taker.is_alone, taker.is_idle) {
        (true, true) if !has_spare_thread => 0,
        (true, _) | (_, true) => SHORT_WAIT,
        (false, false) => LONG_WAIT,
    };
    (own_searches < most_searches).then_some(wait)
}
