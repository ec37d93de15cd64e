//! Verifies shares, and remembers the recent ones so that none counts twice.

use std::collections::HashSet;

use lendwatt_quantus::wire::{RelayJob, Verdict};
use lendwatt_quantus::{Nonce, Target, hash};

const REMEMBERED: usize = 100_000;

#[derive(Default)]
pub struct ShareChecker {
    shares: Recent,
    /// Apart, so that a flood of easy shares cannot make room for a repeat, which a pool would punish.
    solutions: Recent,
}

impl ShareChecker {
    /// `forward` is called if the nonce meets the upstream target, and says whether it could be sent on.
    pub fn verdict(
        &mut self,
        job: &RelayJob,
        upstream: Target,
        nonce: &Nonce,
        forward: impl FnOnce() -> bool,
    ) -> Verdict {
        if !nonce.0.starts_with(&job.nonce_prefix.0) {
            return Verdict::WrongPrefix;
        }
        let hash = hash(&job.header, nonce);
        // The hash's low bits stand for the header and the nonce together, whatever the round.
        let key = hash.wrapping_to();
        if self.shares.contains(key) || self.solutions.contains(key) {
            Verdict::Duplicate
        } else if !job.share_target.is_met_by(hash) {
            Verdict::TooWeak
        } else if upstream.is_met_by(hash) && forward() {
            self.solutions.insert(key);
            Verdict::Forwarded
        } else {
            self.shares.insert(key);
            Verdict::Accepted
        }
    }
}

/// Holds at least the last `REMEMBERED` keys, and at most twice as many.
#[derive(Default)]
struct Recent {
    newer: HashSet<u128>,
    older: HashSet<u128>,
}

impl Recent {
    fn contains(&self, key: u128) -> bool {
        self.newer.contains(&key) || self.older.contains(&key)
    }

    fn insert(&mut self, key: u128) {
        if self.newer.len() == REMEMBERED {
            self.older = std::mem::take(&mut self.newer);
        }
        self.newer.insert(key);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_oldest_keys_are_forgotten() {
        let (mut recent, last) = (Recent::default(), 2 * REMEMBERED as u128);
        (0..=last).for_each(|key| recent.insert(key));
        assert!((0..=last).all(|key| recent.contains(key) == (key >= REMEMBERED as u128)));
    }
}
