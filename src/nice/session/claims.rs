//! Claims fields just far enough ahead that the device never waits for the network.

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::sync::mpsc;

use super::{Claimed, Session};
use crate::engine::{Command, State, Work};
use crate::nice::Span;

/// A claim keeps a field from others for an hour, so no more is held than this many seconds will use.
const SECONDS_AHEAD: f64 = 3.0;
const MAX_FIELDS_AHEAD: usize = 32;
const MAX_OPEN_REQUESTS: usize = 12;
/// With this many results undelivered the server is not taking them, and more would only pile up.
const MAX_UNSENT: usize = 64;
const MAX_REFUSALS_IN_A_ROW: u32 = 3;

impl<'a> Session<'a> {
    /// Returns only on failure.
    pub(super) async fn keep_claiming(
        &self,
        claimed: &mpsc::UnboundedSender<Claimed<'a>>,
    ) -> Result<(), String> {
        let mut requests = FuturesUnordered::new();
        let mut usual_size = None;
        loop {
            let open = requests.len();
            let wanted = |state: &State<Span>| self.wants_a_field(state, open, usual_size);
            tokio::select! {
                biased;
                Some(claim) = requests.next() => {
                    let (claim_id, field): (u128, Span) = claim?;
                    usual_size = Some(field.size());
                    // The receiver lives as long as the session.
                    let _ = claimed.send(Claimed { claim_id, field, job: self.run.engine.add(field) });
                }
                () = self.run.engine.until(wanted) => {
                    if self.progress.borrow().refusals_in_a_row >= MAX_REFUSALS_IN_A_ROW {
                        return Err("The server keeps refusing the results.".into());
                    }
                    requests.push(self.run.retry("claim a field", async || self.api.claim().await));
                }
            }
        }
    }

    fn wants_a_field(&self, state: &State<Span>, requested: usize, usual_size: Option<u64>) -> bool {
        let unfinished = || state.board.jobs().filter(|job| !job.is_finished());
        let ahead = unfinished().count() + requested;
        let unsent = state.board.jobs().filter(|job| job.is_finished()).count();
        if self.run.command() != Command::Run || unsent >= MAX_UNSENT {
            return false;
        }
        let Some(usual_size) = usual_size.filter(|_| ahead > 0) else { return ahead == 0 };
        let left: u64 = unfinished().map(|job| job.work.size() - job.searched).sum();
        let coming = left + requested as u64 * usual_size;
        ahead < MAX_FIELDS_AHEAD
            && requested < MAX_OPEN_REQUESTS
            && (coming as f64) < state.rate(self.run.engine.clock.now()) * SECONDS_AHEAD
    }
}
