//! Watches the field in hand: says if it has become long, as at a lower intensity, and warns if the devices would not
//! finish it while its claim lasts.

use std::time::Duration;

use super::{LONG_FIELD_SECONDS, Session};
use crate::Search;
use crate::wire::CLAIM_SECONDS;
use lendwatt_engine::State;

const INTERVAL: Duration = Duration::from_secs(1);
/// A device that has just begun is slow for a moment, so it takes this many looks in a row.
const LOOKS_TO_TELL: u32 = 2;
const LOOKS_TO_WARN: u32 = 6;

impl<W: Search> Session<'_, W> {
    /// Returns once it has warned.
    pub(super) async fn tell_of_long_fields(&self) {
        let engine = self.run.engine;
        let time_for_a_field = |state: &State<W>| {
            let job = state.queue.jobs().find(|job| !job.is_finished())?;
            let seconds = state.devices.seconds_for(job.work.size() as f64, engine.clock.now())?;
            Some((seconds, job.searched as f64 / job.work.size() as f64, job.work.midout().is_some()))
        };
        let mut long_looks = 0;
        let mut late_looks = 0;
        loop {
            engine.clock.sleep(INTERVAL).await;
            let (seconds, progress, is_midout) = engine.read(time_for_a_field).unwrap_or_default();
            // Only a mid-out field goes at one pace from its start to its end.
            long_looks = if is_midout && seconds > LONG_FIELD_SECONDS { long_looks + 1 } else { 0 };
            late_looks = if seconds > CLAIM_SECONDS as f64 { late_looks + 1 } else { 0 };
            if long_looks >= LOOKS_TO_TELL {
                self.tell_if_long(seconds, progress);
            }
            if late_looks == LOOKS_TO_WARN {
                return engine.notify(format!(
                    "At this pace a field takes about {}, and the server may give it to someone else after one hour. \
                     A late result is still accepted, but may only repeat theirs.",
                    in_words(seconds)
                ));
            }
        }
    }
}

pub fn in_words(seconds: f64) -> String {
    match (seconds / 60.0) as u64 {
        minutes @ ..120 => format!("{minutes} minutes"),
        minutes => format!("{} hours", (minutes + 30) / 60),
    }
}
