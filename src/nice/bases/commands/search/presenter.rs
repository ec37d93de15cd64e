//! How a part's search is put to the user.

use std::fmt;
use std::time::Duration;

use lendwatt_client::Overview;
use lendwatt_console::figures::amount;
use lendwatt_nice::{KeptFind, Mode};
use lendwatt_terminal::metrics::counter;
use lendwatt_terminal::{Counts, Presenter};
use prometheus_client::registry::Registry;
use serde::{Deserialize, Serialize};
use serde_with::{As, DisplayFromStr};

use crate::AnyBase;
use crate::commands::words;

/// The time left follows the rate over about this long.
const RATE_MEMORY: Duration = Duration::from_secs(120);

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    #[serde(flatten)]
    pub overview: Overview,
    pub base: AnyBase,
    pub mode: Mode,
    pub part: String,
    pub pieces: String,
    /// Those in the part's file. `None` until that has been read.
    pub pieces_done: Option<u64>,
    /// Of the part, from 0 to 1, with what earlier runs did.
    pub progress: f64,
    pub seconds_left: Option<f64>,
    #[serde(flatten)]
    pub counts: RunCounts,
    pub nice: Vec<KeptFind>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RunCounts {
    /// Numbers.
    #[serde(with = "As::<DisplayFromStr>")]
    pub searched: u128,
}

impl Counts for RunCounts {
    fn add(&mut self, later: &Self) {
        self.searched += later.searched;
    }

    fn figures(&self) -> Vec<String> {
        vec![amount(self.searched as f64, BasePresenter::CANDIDATES)]
    }
}

/// A run's last word.
#[derive(Serialize)]
pub struct Ending {
    pub base: AnyBase,
    pub mode: Mode,
    pub part: String,
    pub file: String,
    pub done: bool,
}

impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { base, part, file, .. } = self;
        if self.done {
            write!(formatter, "Part {part} of base {base} is done: {file}")
        } else {
            write!(formatter, "Part {part} of base {base} is not done. Run this again to go on from {file}")
        }
    }
}

/// By the share of the part that is done, since a rate in numbers leaps wherever pieces are ruled out at once.
#[derive(Default)]
pub struct TimeLeft {
    last: Option<(Duration, f64)>,
    /// Both fade with time.
    seconds: f64,
    gained: f64,
}

impl TimeLeft {
    pub fn update(&mut self, now: Duration, is_working: bool, progress: f64) -> Option<f64> {
        let last = std::mem::replace(&mut self.last, is_working.then_some((now, progress)));
        if let Some((then, before)) = last.filter(|_| is_working) {
            let elapsed = now.saturating_sub(then);
            let fading = (-elapsed.div_duration_f64(RATE_MEMORY)).exp();
            self.seconds = self.seconds * fading + elapsed.as_secs_f64();
            self.gained = self.gained * fading + (progress - before).max(0.0);
        }
        (self.gained > 0.0).then(|| (1.0 - progress) * self.seconds / self.gained)
    }
}

pub struct BasePresenter;

impl Presenter for BasePresenter {
    type Status = Status;
    type Accepted = ();
    type Counts = RunCounts;
    const WORKLOAD: &str = "base";
    const CANDIDATES: &str = "numbers";
    const RESULT: &str = "piece";

    fn overview(status: &Status) -> &Overview {
        &status.overview
    }

    fn overview_mut(status: &mut Status) -> &mut Overview {
        &mut status.overview
    }

    fn counts(status: &Status) -> RunCounts {
        status.counts.clone()
    }

    fn set_counts(status: &mut Status, counts: RunCounts) {
        status.counts = counts;
    }

    fn credited(_: &Status) -> Option<&str> {
        None
    }

    fn figures(status: &Status) -> Vec<String> {
        let left = status.seconds_left.map(|seconds| format!(", {} left", words::time(seconds)));
        let mut figures = vec![
            amount(status.overview.rate, "numbers/s"),
            format!("{:.1}%{}", (1000.0 * status.progress).floor() / 10.0, left.unwrap_or_default()),
        ];
        figures.extend(pieces_done(status));
        figures
    }

    fn describe(status: &Status, (): &()) -> String {
        pieces_done(status).unwrap_or_default()
    }

    fn headlines(status: &Status) -> Vec<String> {
        status.nice.iter().map(KeptFind::headline).collect()
    }

    fn achievement(status: &Status) -> String {
        let searched = amount(status.counts.searched as f64, Self::CANDIDATES);
        match pieces_done(status) {
            Some(pieces) => format!("{searched}. The part has {pieces}"),
            None => searched,
        }
    }

    fn add_metrics(status: &Status, registry: &mut Registry) {
        counter(registry, "lendwatt_numbers", "Numbers searched", status.counts.searched as f64);
        counter(registry, "lendwatt_nice_numbers", "Nice numbers found", status.nice.len() as u64);
        counter(
            registry,
            "lendwatt_pieces",
            "Pieces of the part that are done, in any run",
            status.pieces_done.unwrap_or(0),
        );
    }
}

fn pieces_done(status: &Status) -> Option<String> {
    status.pieces_done.map(|done| format!("{done} of {} pieces", status.pieces))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_a_pause_nor_an_earlier_run_changes_the_time_left() {
        let mut time_left = TimeLeft::default();
        let mut at = |second, is_working, progress| {
            time_left.update(Duration::from_secs(second), is_working, progress)
        };
        assert_eq!(at(0, true, 0.5), None);
        assert_eq!(at(10, true, 0.6).map(f64::round), Some(40.0));
        assert_eq!(at(11, false, 0.6).map(f64::round), Some(40.0));
        at(500, true, 0.6);
        assert_eq!(at(510, true, 0.7).map(f64::round), Some(30.0));
    }
}
