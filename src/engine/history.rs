//! What a run has learned of one slot's device, which decides whether and how it is opened again.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::DeviceLoss;

/// A device may be lost at any time, so a kernel is blamed only the second time, unless it hangs.
const STRIKES_TO_SHUN: usize = 2;

/// What holds whatever the kind of work.
#[derive(Default)]
pub struct CardHistory {
    pub has_worked: Cell<bool>,
    /// Why it was dropped, if it passed its self-test and later gave a wrong answer.
    pub wrong_answer: RefCell<Option<DeviceLoss>>,
}

#[derive(Default)]
pub struct DeviceHistory {
    pub card: Rc<CardHistory>,
    /// With this engine's work. A card may be fit for its partner's alone.
    has_worked: Cell<bool>,
    has_failed: Cell<bool>,
    /// The back end and the kernel that was being tried, for each time that the device failed meanwhile.
    strikes: RefCell<Vec<(&'static str, &'static str)>>,
}

impl DeviceHistory {
    pub fn of(card: Rc<CardHistory>) -> Self {
        Self { card, ..Self::default() }
    }

    pub fn note_launch(&self) {
        self.has_worked.set(true);
        self.card.has_worked.set(true);
    }

    pub fn note_failure(&self) {
        self.has_failed.set(true);
    }

    /// It worked, and then stopped through no wrong answer, so it may come back.
    pub fn is_gone(&self) -> bool {
        let is_unfit = self.has_failed.get() && !self.has_worked.get();
        self.card.has_worked.get() && !is_unfit && self.card.wrong_answer.borrow().is_none()
    }

    pub fn strike(&self, backend: &'static str, kernel: &'static str, has_hung: bool) {
        let count = if has_hung { STRIKES_TO_SHUN } else { 1 };
        self.strikes.borrow_mut().extend(std::iter::repeat_n((backend, kernel), count));
    }

    pub fn shun(&self, backend: &'static str, kernel: &'static str) {
        self.strikes.borrow_mut().extend([(backend, kernel); STRIKES_TO_SHUN]);
    }

    pub fn shuns(&self, backend: &str, kernel: &str) -> bool {
        self.strikes.borrow().iter().filter(|&&strike| strike == (backend, kernel)).count() >= STRIKES_TO_SHUN
    }

    pub fn shuns_any(&self, backend: &str) -> bool {
        self.strikes.borrow().iter().any(|&(_, kernel)| self.shuns(backend, kernel))
    }
}
