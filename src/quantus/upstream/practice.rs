//! Made-up jobs, at about the chain's pace, which pay no one.

use std::time::Duration;

use super::channel::{JobChannel, UpstreamJob};
use super::{Ended, Puzzle, Server, passing};
use crate::{Bytes, Difficulty};

const BLOCK_TIME: Duration = Duration::from_secs(12);
/// Near the real chain's, and far above any one device's share difficulty.
const DIFFICULTY: u64 = 500_000_000_000_000;

pub struct Practice;

impl Server for Practice {
    fn noun(&self) -> &'static str {
        "source of practice jobs"
    }

    fn name(&self) -> String {
        format!("the {}", self.noun())
    }

    async fn run(&self, channel: &mut JobChannel) -> Ended {
        let target = Difficulty::at_least_one(DIFFICULTY).target();
        loop {
            let mut header = Bytes([0; 32]);
            getrandom::fill(&mut header.0).map_err(passing)?;
            channel.offer(UpstreamJob {
                id: "".into(),
                puzzle: Puzzle { header, target, extranonce: Vec::new() },
            });
            // As on the chain, a solution ends the round early.
            let _ = tokio::time::timeout(BLOCK_TIME, channel.next_solution()).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::Instant;

    use super::super::{Offer, Upstream};
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn each_block_time_brings_a_fresh_header() {
        let (mut link, running) = Upstream::Practice.open(false);
        tokio::spawn(running);
        let (began, mut headers) = (Instant::now(), std::collections::HashSet::new());
        for _ in 0..3 {
            link.offers.changed().await.unwrap();
            let Offer::Work { puzzle, .. } = link.offers.borrow().clone() else { panic!("no job") };
            headers.insert(puzzle.header);
        }
        assert_eq!((headers.len(), began.elapsed()), (3, 2 * BLOCK_TIME));
    }
}
