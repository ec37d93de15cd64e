//! Warns when the devices would not finish a field while its claim lasts.

use std::time::Duration;

use super::Session;
use crate::Search;
use crate::wire::CLAIM_SECONDS;
use lendwatt_engine::State;

const INTERVAL: Duration = Duration::from_secs(3);

impl<W: Search> Session<'_, W> {
    /// Returns once it has warned.
    pub(super) async fn warn_if_too_slow(&self) {
        let engine = self.run.engine;
        let time_for_a_field = |state: &State<W>| {
            let job = state.queue.jobs().find(|job| !job.is_finished())?;
            state.devices.seconds_for(job.work.size() as f64, engine.clock.now())
        };
        // A device that has just begun is slow for a moment, so it takes two looks.
        let mut was_too_slow = false;
        loop {
            engine.clock.sleep(INTERVAL).await;
            match engine.read(time_for_a_field).filter(|&seconds| seconds > CLAIM_SECONDS as f64) {
                Some(seconds) if was_too_slow => return engine.notify(warning(seconds)),
                seconds => was_too_slow = seconds.is_some(),
            }
        }
    }
}

fn warning(seconds: f64) -> String {
    let time = match (seconds / 60.0) as u64 {
        minutes @ ..120 => format!("{minutes} minutes"),
        minutes => format!("{} hours", (minutes + 30) / 60),
    };
    format!(
        "At this pace a field takes about {time}, and the server may give it to someone else after one hour. \
         A late result is still accepted, but may only repeat theirs."
    )
}
