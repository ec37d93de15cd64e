//! Estimates a visitor's rate, to choose a target that gives a share every few seconds.

use std::time::Duration;

use tokio::time::Instant;

use lendwatt_quantus::{Difficulty, Target};

const SECONDS_PER_SHARE: f64 = 5.0;
const FIRST_RATE: f64 = 1e5;
const LOWEST_RATE: f64 = 1e3;
const HIGHEST_RATE: f64 = 1e11;
/// A measurement ends after this long, or sooner if it has this many shares' worth of work.
const LONGEST_MEASUREMENT: Duration = Duration::from_secs(20);
const ENOUGH_SHARES: f64 = 12.0;
/// Shares come in batches, which would otherwise seem to have taken no time.
const SHORTEST_MEASUREMENT: Duration = Duration::from_millis(100);
/// Differences within these factors are taken for noise.
const HINT_TOLERANCE: f64 = 4.0;
const MEASURED_TOLERANCE: f64 = 2.0;

pub struct Pace {
    rate: f64,
    followed_hint: Option<f64>,
    measuring_since: Instant,
    /// The hashes that the accepted shares stand for. Their targets may differ, so a count would not do.
    work: f64,
}

impl Pace {
    pub fn new() -> Self {
        Self { rate: FIRST_RATE, followed_hint: None, measuring_since: Instant::now(), work: 0.0 }
    }

    pub fn target(&self) -> Target {
        Difficulty::at_least_one(self.difficulty() as u64).target()
    }

    /// A hint is followed once. Repeating it does not undo what the shares have shown since.
    pub fn hint(&mut self, hint: f64) {
        if !(hint.is_finite() && hint > 0.0) {
            self.followed_hint = None;
            return;
        }
        let hint = hint.clamp(LOWEST_RATE, HIGHEST_RATE);
        let is_news = self.followed_hint.is_none_or(|followed| factor(hint, followed) > MEASURED_TOLERANCE);
        if is_news && factor(hint, self.rate) > HINT_TOLERANCE {
            (self.rate, self.followed_hint) = (hint, Some(hint));
            self.measure_afresh();
        }
    }

    pub fn credit(&mut self, share_target: Target) {
        self.work += share_target.expected_hashes();
    }

    pub fn review(&mut self) {
        let elapsed = self.measuring_since.elapsed();
        if elapsed < LONGEST_MEASUREMENT && self.work < ENOUGH_SHARES * self.difficulty() {
            return;
        }
        // Counting the share now being sought makes silence a step down, and not a fall to zero.
        let measured = (self.work + self.difficulty()) / elapsed.max(SHORTEST_MEASUREMENT).as_secs_f64();
        if factor(measured, self.rate) > MEASURED_TOLERANCE {
            self.rate = measured.clamp(LOWEST_RATE, HIGHEST_RATE);
        }
        self.measure_afresh();
    }

    pub fn measure_afresh(&mut self) {
        (self.measuring_since, self.work) = (Instant::now(), 0.0);
    }

    fn difficulty(&self) -> f64 {
        self.rate * SECONDS_PER_SHARE
    }
}

fn factor(a: f64, b: f64) -> f64 {
    (a / b).max(b / a)
}

#[cfg(test)]
mod tests {
    use super::*;
    use lendwatt_quantus::wire::MAX_SHARES_PER_REQUEST;

    /// Mines with random luck, sending shares and the hint once a second. Returns how many shares there were.
    async fn mine(pace: &mut Pace, rate: f64, hint: f64, seconds: u64) -> usize {
        let (mut luck, mut total) = (fastrand::Rng::with_seed(seconds), 0);
        for _ in 0..seconds {
            pace.hint(hint);
            tokio::time::advance(Duration::from_secs(1)).await;
            let (target, mut spent) = (pace.target(), 0.0);
            for _ in 0..MAX_SHARES_PER_REQUEST {
                spent -= luck.f64().ln() * target.expected_hashes();
                if spent > rate {
                    break;
                }
                pace.credit(target);
                total += 1;
            }
            pace.review();
        }
        total
    }

    #[tokio::test(start_paused = true)]
    async fn every_rate_settles_near_a_share_in_five_seconds_whatever_its_hint() {
        for rate in [1e4, 1e5, 3e7, 1e10] {
            for hint in [rate, 0.0, -1.0, 1e-300, 1e300, f64::INFINITY, f64::NAN] {
                let mut pace = Pace::new();
                mine(&mut pace, rate, hint, 300).await;
                let shares = mine(&mut pace, rate, hint, 1000).await;
                assert!((120..320).contains(&shares), "{shares} shares at {rate} with the hint {hint}");
            }
        }
    }

    #[tokio::test(start_paused = true)]
    async fn late_shares_for_an_easy_target_do_not_undo_a_hint() {
        let mut pace = Pace::new();
        let easy = pace.target();
        pace.hint(3e5);
        assert_eq!(pace.target(), easy);
        pace.hint(2e8);
        (0..1000).for_each(|_| pace.credit(easy));
        pace.review();
        assert_eq!(pace.target(), Difficulty::at_least_one(1_000_000_000).target());
    }
}
