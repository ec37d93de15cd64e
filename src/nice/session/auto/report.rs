//! Makes one status of the two sessions', and says which mode has the turn and why.

use std::cell::{Cell, RefCell};

use serde::Serialize;

use super::super::lateness::in_words;
use super::Reason;
use crate::{AcceptedField, Mode, Status};
use lendwatt_client::{Event, Phase};

#[derive(Clone, Debug, Serialize)]
pub struct AutoStatus {
    pub mode: Mode,
    pub reason: Reason,
    /// The two as a sentence.
    pub why: String,
}

impl AutoStatus {
    pub(super) fn suits() -> Self {
        let why = "Nice-only, since the server has such fields and they suit this machine.";
        Self { mode: Mode::NiceOnly, reason: Reason::Suits, why: why.into() }
    }

    pub(super) fn fields_in_hand(mode: Mode) -> Self {
        let why = match mode {
            Mode::Detailed => "Detailed, to finish the fields in hand.",
            Mode::NiceOnly => "Nice-only, to finish the fields in hand.",
        };
        Self { mode, reason: Reason::FieldsInHand, why: why.into() }
    }

    pub(super) fn no_field() -> Self {
        let why = "Detailed, since the server gives no nice-only field now.";
        Self { mode: Mode::Detailed, reason: Reason::NoField, why: why.into() }
    }

    pub(super) fn too_long(seconds: f64) -> Self {
        let why = format!("Detailed, since a nice-only field would take about {} here.", in_words(seconds));
        Self { mode: Mode::Detailed, reason: Reason::TooLong, why }
    }
}

pub struct Report<'a> {
    emit: &'a dyn Fn(Event<Status, AcceptedField>),
    turn: RefCell<AutoStatus>,
    nice_only: RefCell<Option<Status>>,
    detailed: RefCell<Option<Status>>,
    /// Numbers that this run searched in fields that it then gave up.
    discarded: Cell<u128>,
    last_failure: RefCell<Option<String>>,
}

impl<'a> Report<'a> {
    pub fn new(emit: &'a dyn Fn(Event<Status, AcceptedField>)) -> Self {
        Self {
            emit,
            turn: RefCell::new(AutoStatus::suits()),
            nice_only: RefCell::default(),
            detailed: RefCell::default(),
            discarded: Cell::default(),
            last_failure: RefCell::default(),
        }
    }

    pub fn set_turn(&self, turn: AutoStatus) {
        self.turn.replace(turn);
    }

    pub fn discard(&self, numbers: u128) {
        self.discarded.set(self.discarded.get() + numbers);
    }

    pub fn hear(&self, mode: Mode, event: Event<Status, AcceptedField>) {
        match event {
            Event::Status(status) => {
                self.latest(mode).replace(Some(status));
                if let Some(status) = self.status_after_news_of(mode) {
                    (self.emit)(Event::Status(status));
                }
            }
            Event::Accepted(_) => (self.emit)(event),
            Event::Failed(failure) => {
                // Devices that do not open fail both sessions alike.
                let before = self.last_failure.replace(Some(failure.message.clone()));
                if before.as_ref() != Some(&failure.message) {
                    (self.emit)(Event::Failed(failure));
                }
            }
        }
    }

    fn latest(&self, mode: Mode) -> &RefCell<Option<Status>> {
        match mode {
            Mode::Detailed => &self.detailed,
            Mode::NiceOnly => &self.nice_only,
        }
    }

    /// The session that has the turn sets the pace of the reports, until it has stopped.
    fn status_after_news_of(&self, mode: Mode) -> Option<Status> {
        let turn = self.turn.borrow().clone();
        let latest = self.latest(turn.mode).borrow();
        let mut status =
            latest.as_ref().filter(|it| mode == turn.mode || it.overview.state == Phase::Stopped)?.clone();
        explain(&mut status, &turn);
        let resting_mode = if turn.mode == Mode::Detailed { Mode::NiceOnly } else { Mode::Detailed };
        // Half a status would have no histogram, and so wipe out that of the run's earlier processes.
        add(&mut status, self.latest(resting_mode).borrow().as_ref()?);
        status.searched = status.searched.saturating_sub(self.discarded.get());
        Some(Status { auto: Some(turn), ..status })
    }
}

fn explain(status: &mut Status, turn: &AutoStatus) {
    let overview = &mut status.overview;
    let instead = match (overview.state, turn.mode) {
        (Phase::Searching, _) | (Phase::Waiting, Mode::Detailed) => {
            overview.message += &format!(" {}", turn.why);
            overview.summary += &format!(" {}", turn.why);
            return;
        }
        // The session's own words advise a change of mode.
        (Phase::Waiting, Mode::NiceOnly) if status.no_work == Some(crate::NoWork::None) => {
            "Waiting for the server."
        }
        _ => return,
    };
    overview.message = instead.into();
    overview.summary = instead.into();
}

/// The counts are of the whole run. The lifetime totals stay those of the mode that has the turn.
fn add(status: &mut Status, resting: &Status) {
    status.searched += resting.searched;
    status.accepted += resting.accepted;
    status.unsent += resting.unsent;
    status.refused += resting.refused;
    status.has_work_in_hand |= resting.has_work_in_hand;
    for find in &resting.nice {
        if !status.nice.contains(find) {
            status.nice.push(find.clone());
        }
    }
    if status.tallies.is_none() {
        status.tallies.clone_from(&resting.tallies);
        status.histogram.clone_from(&resting.histogram);
        status.best.clone_from(&resting.best);
    }
    let overview = &mut status.overview;
    overview.healthy &= resting.overview.healthy;
    let is_ending = matches!(overview.state, Phase::Finishing | Phase::Stopped) && status.field.is_none();
    if is_ending && resting.overview.is_retrying && !overview.is_retrying {
        overview.message.clone_from(&resting.overview.message);
        overview.summary.clone_from(&resting.overview.summary);
        overview.is_retrying = true;
        overview.http_status = resting.overview.http_status;
        overview.can_try_now = resting.overview.can_try_now;
    }
}
