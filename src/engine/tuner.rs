//! Chooses among a device's kernels by measurement. Each takes a short turn at real work, so the
//! search starts with the first one compiled and no time goes into throwaway runs.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use super::sizer::{Sizer, Timing};
use super::{Kernel, Work};

const TURN: Duration = Duration::from_millis(400);
/// With slow readbacks, a turn's count may be out by a whole launch at each end.
const LONG_TURN: Duration = Duration::from_millis(1600);
/// Timings are noisy, so a later kernel must clearly beat an earlier one.
const WINNING_MARGIN: f64 = 1.02;

pub struct Loaded<W> {
    pub name: &'static str,
    pub kernel: Rc<dyn Kernel<W>>,
}

pub struct Verdict {
    pub kernel: &'static str,
    pub reason: String,
}

pub struct Tuner<W> {
    untried: VecDeque<&'static str>,
    remembered: Option<String>,
    turn: Duration,
    on_trial: Option<(Loaded<W>, Timing)>,
    best: Option<(Loaded<W>, f64)>,
    rates: Vec<String>,
    /// There is a choice to make, and it has not been told yet.
    owes_verdict: bool,
}

impl<W: Work> Tuner<W> {
    pub fn new(mut kernels: Vec<&'static str>, remembered: Option<String>) -> Self {
        if let Some(at) = kernels.iter().position(|&name| Some(name) == remembered.as_deref()) {
            kernels[..=at].rotate_right(1);
        }
        let owes_verdict = kernels.len() > 1;
        Self {
            untried: kernels.into(),
            remembered,
            turn: TURN,
            on_trial: None,
            best: None,
            rates: Vec::new(),
            owes_verdict,
        }
    }

    /// `None` between turns.
    pub fn current(&self) -> Option<&Loaded<W>> {
        match &self.on_trial {
            Some((loaded, _)) => Some(loaded),
            None if self.untried.is_empty() => self.best.as_ref().map(|(loaded, _)| loaded),
            None => None,
        }
    }

    pub fn on_trial(&self) -> Option<&'static str> {
        self.on_trial.as_ref().map(|(loaded, _)| loaded.name)
    }

    pub fn next_to_try(&mut self) -> Option<&'static str> {
        self.untried.pop_front()
    }

    pub fn begin_turn(&mut self, loaded: Loaded<W>) {
        if self.remembered.as_deref() == Some(loaded.name) {
            self.untried.clear();
            self.best = Some((loaded, 0.0));
        } else {
            self.on_trial = Some((loaded, Timing::default()));
        }
    }

    pub fn record(&mut self, timing: Timing, sizer: &Sizer) {
        let Some((_, total)) = &mut self.on_trial else { return };
        if sizer.has_slow_readbacks() {
            self.turn = LONG_TURN;
            // A report's first launch carries the time of them all, so a turn is made of whole reports.
            let begins_report = !timing.came_with_previous();
            let has_begun = total.searched > 0;
            if begins_report && total.busy >= self.turn {
                self.end_turn();
            } else if has_begun || begins_report && sizer.is_warm() {
                *total = total.plus(timing);
            }
        } else if sizer.is_warm() {
            *total = total.plus(timing);
            if total.busy >= self.turn {
                self.end_turn();
            }
        }
    }

    fn end_turn(&mut self) {
        let Some((loaded, total)) = self.on_trial.take() else { return };
        self.rates.push(format!("{} {:.3e}/s", loaded.name, total.rate()));
        if self.best.as_ref().is_none_or(|(_, best)| total.rate() > best * WINNING_MARGIN) {
            self.best = Some((loaded, total.rate()));
        }
    }

    /// Gives the choice once, when it has been made.
    pub fn take_verdict(&mut self) -> Option<Verdict> {
        let kernel = self.best.as_ref().filter(|_| self.owes_verdict && self.is_settled())?.0.name;
        self.owes_verdict = false;
        let reason = if self.rates.is_empty() {
            "as chosen before".into()
        } else {
            format!("by timing: {}", self.rates.join(", "))
        };
        Some(Verdict { kernel, reason })
    }

    pub fn is_settled(&self) -> bool {
        self.on_trial.is_none() && self.untried.is_empty()
    }
}
