//! For a run that has two kinds of work, each with an engine of its own, and gives them turns.

use super::Run;
use lendwatt_engine::{Engine, Work};

impl<W: Work> Run<'_, W> {
    /// The user's commands reach both, and what has worked for one has worked for the other. Each has its own stage,
    /// waits and counts.
    pub fn beside<'b, V: Work>(&self, engine: &'b Engine<V>) -> Run<'b, V> {
        Run {
            pause_reason: self.pause_reason.clone(),
            told_to_try_now: self.told_to_try_now.clone(),
            retry_limit: self.retry_limit,
            proof: self.proof.clone(),
            awaited_replies: self.awaited_replies.clone(),
            ..Run::new(engine, self.commands.clone())
        }
    }

    /// For when [`Self::rest`] was cancelled, which leaves its countdown showing.
    pub fn end_rests(&self) {
        self.waits.end_rests();
    }
}
