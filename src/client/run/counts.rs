//! What a run has achieved.

use std::time::Duration;

use tokio::sync::watch;

use super::{Proof, Run, Stage};
use crate::Totals;
use lendwatt_engine::{Work, until};

const TOTALS_INTERVAL: Duration = Duration::from_secs(5);

impl<W: Work> Run<'_, W> {
    pub(super) async fn keep_totals(&self, has_ended: &watch::Sender<bool>) {
        let Some(lifetime) = &self.lifetime else { return };
        loop {
            let is_last = *has_ended.borrow();
            lifetime.add(self.totals()).await;
            if is_last {
                return;
            }
            tokio::select! {
                biased;
                () = until(has_ended, |&has| has) => {}
                () = self.engine.clock.sleep(TOTALS_INTERVAL) => {}
            }
        }
    }

    pub fn count_accepted(&self) {
        self.accepted.set(self.accepted.get() + 1);
        self.proof.set(Proof::ResultAccepted);
    }

    /// For candidates that needed no device.
    pub fn count_ruled_out(&self, candidates: u128) {
        self.ruled_out.set(self.ruled_out.get() + candidates);
    }

    /// Enters [`Stage::Checking`] after work has been done, and keeps that work's count.
    pub fn check_again(&self) {
        let searched = self.searched();
        self.enter(Stage::Checking);
        self.ruled_out.set(searched);
    }

    pub fn accepted(&self) -> u64 {
        self.accepted.get()
    }

    pub fn searched(&self) -> u128 {
        self.ruled_out.get()
            + match self.stage() {
                Stage::Starting | Stage::Checking => 0,
                _ => self.engine.read(|state| state.devices.searched()) - self.searched_in_checking.get(),
            }
    }

    pub(super) fn totals(&self) -> Totals {
        Totals { searched: self.searched(), accepted: self.accepted() }
    }
}
