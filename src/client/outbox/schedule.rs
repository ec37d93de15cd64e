//! When the outbox is written. All that has changed shares one write, so a hundred results a second cost
//! five writes.

use std::cell::Cell;
use std::time::Duration;

use tokio::sync::watch;

use crate::StoreError;
use crate::storage::{Storage, TIMEOUT_SECONDS};
use lendwatt_engine::until;
use lendwatt_engine::within;

/// The most work that a crash can undo, apart from the time that a write takes.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(3);
const USUAL_GAP: Duration = Duration::from_millis(200);
/// After a quiet spell, this many writes need no gap: a lone result is stored, sent and struck off at once.
const QUICK_WRITES: u32 = 5;

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Need {
    #[default]
    None,
    Soon,
    Now,
}

#[derive(Default)]
struct Writes {
    need: Need,
    begun: u64,
    ended: u64,
    /// The write in hand is overdue, so no one waits for it.
    is_stalled: bool,
}

pub struct Schedule<'a> {
    storage: Storage<'a>,
    writes: watch::Sender<Writes>,
    /// When the latest write would have begun if all had kept the usual gap.
    spaced_to: Cell<Duration>,
}

impl<'a> Schedule<'a> {
    pub fn new(storage: Storage<'a>) -> Self {
        Self { storage, writes: watch::Sender::default(), spaced_to: Cell::default() }
    }

    pub fn ask(&self, need: Need) {
        self.writes.send_if_modified(|writes| {
            let is_more = need > writes.need;
            if is_more {
                writes.need = need;
            }
            is_more
        });
    }

    /// Returns when all that has changed so far is stored, or storage has failed.
    pub async fn flush(&self, need: Need) {
        let begun = self.writes.borrow().begun;
        self.ask(need);
        until(&self.writes, |writes| writes.ended > begun || writes.is_stalled).await;
    }

    /// Waits until the next write should begin.
    pub async fn due(&self) {
        let clock = self.storage.clock;
        let soon = async {
            until(&self.writes, |writes| writes.need == Need::Soon).await;
            let allowed = self.spaced_to.get().saturating_sub(USUAL_GAP * (QUICK_WRITES - 2));
            if allowed > clock.now() {
                clock.sleep(allowed.saturating_sub(clock.now())).await;
            }
        };
        tokio::select! {
            biased;
            () = until(&self.writes, |writes| writes.need == Need::Now) => {}
            () = soon => {}
            () = clock.sleep(CHECKPOINT_INTERVAL) => {}
        }
    }

    pub async fn perform(&self, write: impl Future<Output = ()>) {
        self.spaced_to.set(self.storage.clock.now().max(self.spaced_to.get() + USUAL_GAP));
        self.writes.send_modify(|writes| (writes.need, writes.begun) = (Need::None, writes.begun + 1));
        let mut write = std::pin::pin!(write);
        if within(self.storage.clock, TIMEOUT_SECONDS, &mut write).await.is_none() {
            self.storage.warn(&StoreError::Silent);
            self.writes.send_modify(|writes| writes.is_stalled = true);
            write.await;
        }
        self.writes.send_modify(|writes| (writes.ended, writes.is_stalled) = (writes.begun, false));
    }
}
