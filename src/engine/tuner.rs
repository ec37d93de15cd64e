//! Chooses among a device's kernels by measurement. Each takes a short turn at real work, so the
//! search starts with the first one compiled and no time goes into throwaway runs.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use super::sizer::Timing;
use super::{Kernel, Work};

const TURN: Duration = Duration::from_millis(400);
/// Timings are noisy, so a later kernel must clearly beat an earlier one.
const WINNING_MARGIN: f64 = 1.02;

pub struct Loaded<W> {
    pub name: &'static str,
    pub kernel: Rc<dyn Kernel<W>>,
}

pub struct Tuner<W> {
    untried: VecDeque<&'static str>,
    on_trial: Option<(Loaded<W>, Timing)>,
    best: Option<(Loaded<W>, f64)>,
}

impl<W: Work> Tuner<W> {
    pub fn new(kernels: Vec<&'static str>) -> Self {
        Self { untried: kernels.into(), on_trial: None, best: None }
    }

    /// `None` between turns.
    pub fn current(&self) -> Option<&Loaded<W>> {
        match &self.on_trial {
            Some((loaded, _)) => Some(loaded),
            None if self.untried.is_empty() => self.best.as_ref().map(|(loaded, _)| loaded),
            None => None,
        }
    }

    pub fn next_to_try(&mut self) -> Option<&'static str> {
        self.untried.pop_front()
    }

    pub fn begin_turn(&mut self, loaded: Loaded<W>) {
        self.on_trial = Some((loaded, Timing::default()));
    }

    pub fn record(&mut self, timing: Timing) {
        let Some((loaded, so_far)) = self.on_trial.take() else { return };
        let total = so_far.plus(timing);
        if total.busy < TURN {
            self.on_trial = Some((loaded, total));
        } else if self.best.as_ref().is_none_or(|(_, best)| total.rate() > best * WINNING_MARGIN) {
            self.best = Some((loaded, total.rate()));
        }
    }

    pub fn is_settled(&self) -> bool {
        self.on_trial.is_none() && self.untried.is_empty()
    }
}
