//! What a run of mining has achieved, over all its processes.

use lendwatt_console::figures::counted;
use lendwatt_quantus::report::ShareCounts;
use lendwatt_terminal::{Counts, Presenter};
use serde::{Deserialize, Serialize};

use crate::presenter::QuantusPresenter;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct QuantusCounts {
    pub hashes: u64,
    pub shares: ShareCounts,
}

impl Counts for QuantusCounts {
    fn add(&mut self, later: &Self) {
        let ShareCounts { accepted, stale, rejected, forwarded, sent, unanswered } = later.shares;
        self.hashes += later.hashes;
        self.shares.accepted += accepted;
        self.shares.stale += stale;
        self.shares.rejected += rejected;
        self.shares.forwarded += forwarded;
        self.shares.sent += sent;
        self.shares.unanswered += unanswered;
    }

    fn figures(&self) -> Vec<String> {
        vec![score(self.shares, self.shares.sent > 0)]
    }
}

pub fn score(shares: ShareCounts, is_for_node: bool) -> String {
    let mut score = match shares.accepted {
        0 if is_for_node => format!("{} sent", counted(shares.sent, "solution")),
        accepted => counted(accepted, QuantusPresenter::RESULT),
    };
    for (count, why) in
        [(shares.stale, "stale"), (shares.rejected, "rejected"), (shares.unanswered, "unanswered")]
    {
        if count > 0 {
            score += &format!(", {count} {why}");
        }
    }
    score
}
