//! The rates that miners compare: over the last quarter of an hour, and as the pool sees it.

use std::collections::VecDeque;
use std::time::Duration;

const WINDOW: Duration = Duration::from_secs(15 * 60);
const SAMPLE_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Rates {
    began: Option<Duration>,
    /// Times, with the hashes done by then.
    samples: VecDeque<(Duration, u64)>,
    /// The hashes that the paid shares stand for.
    pub paid_work: f64,
}

pub struct Reading {
    pub uptime: f64,
    pub average: f64,
    pub effective: f64,
}

impl Rates {
    pub fn read(&mut self, now: Duration, hashes: u64) -> Reading {
        let uptime = (now - *self.began.get_or_insert(now)).as_secs_f64();
        // Starting up is no part of the average.
        if hashes == 0 {
            self.samples.clear();
        }
        if self.samples.back().is_none_or(|&(last, _)| now - last >= SAMPLE_INTERVAL) {
            self.samples.push_back((now, hashes));
        }
        while self.samples.len() > 1 && now - self.samples[0].0 > WINDOW {
            self.samples.pop_front();
        }
        let (since, before) = self.samples[0];
        let over = |work: f64, seconds: f64| if seconds > 0.0 { work / seconds } else { 0.0 };
        Reading {
            uptime,
            average: over((hashes - before) as f64, (now - since).as_secs_f64()),
            effective: over(self.paid_work, uptime),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_average_forgets_all_but_the_last_quarter_of_an_hour() {
        let mut rates = Rates { paid_work: 36_000.0, ..Rates::default() };
        let hashes = |second: u64| 100 * second.min(1800) + 7 * second.saturating_sub(1800);
        let readings =
            Vec::from_iter((0..=3600).map(|second| rates.read(Duration::from_secs(second), hashes(second))));
        assert_eq!([600, 2250, 3600].map(|second| readings[second].average), [100.0, 53.5, 7.0]);
        assert_eq!(
            (readings[3600].uptime, readings[3600].effective, rates.samples.len()),
            (3600.0, 10.0, 91)
        );
    }
}
