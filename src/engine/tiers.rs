//! Runs devices side by side, falls back when they fail, and goes back to a card that has returned.

use std::future::pending;
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};

use super::standing::Standing;
use super::{DeviceLoss, Engine, Slot, State, Tier, Work};

/// For a card that was unplugged, or whose driver was being replaced.
const LOOK_AGAIN_EVERY: Duration = Duration::from_secs(180);

type Post<'a, W> = (&'a Slot<W>, Standing);

impl<W: Work> Engine<W> {
    /// Returns only when nothing is left to work with, and says why.
    pub(crate) async fn run_tiers(&self, tiers: &[Tier<W>]) -> DeviceLoss {
        let posts = |tier| Vec::from_iter(<[_]>::iter(tier).map(|slot| (slot, Standing::default())));
        let tiers = Vec::from_iter(tiers.iter().map(|tier| posts(tier)));
        let mut reasons: Vec<DeviceLoss> = Vec::new();
        while let Some(tier) = tiers.get(reasons.len()) {
            // A reason is news only if the work goes on. Otherwise it is part of the error.
            if let Some(reason) = reasons.last() {
                self.notify(reason.to_string());
            }
            let failed = tiers[..reasons.len()].iter().enumerate();
            let mut returns: FuturesUnordered<_> = failed
                .flat_map(|(index, tier)| {
                    tier.iter().map(move |post| self.has_returned(post).map(move |()| index))
                })
                .collect();
            tokio::select! {
                biased;
                reason = self.run_tier(tier) => reasons.push(reason),
                Some(index) = returns.next() => reasons.truncate(index),
            }
            self.change(State::close_all);
        }
        DeviceLoss::All(reasons)
    }

    /// CPU threads only help a tier's GPUs, and end with the last of them.
    async fn run_tier(&self, tier: &[Post<'_, W>]) -> DeviceLoss {
        let is_gpu = |index: usize| matches!(tier[index].0, Slot::Gpu(_));
        let mut gpus = (0..tier.len()).filter(|&index| is_gpu(index)).count();
        let run =
            |index: usize| self.run_slot(tier[index].0, &tier[index].1).map(move |reason| (index, reason));
        let mut slots: FuturesUnordered<_> = (0..tier.len()).map(run).collect();
        let mut returns = FuturesUnordered::new();
        while !slots.is_empty() {
            tokio::select! {
                biased;
                Some((index, reason)) = slots.next() => {
                    gpus -= usize::from(is_gpu(index));
                    if slots.is_empty() || is_gpu(index) && gpus == 0 {
                        return reason;
                    }
                    self.notify(reason.to_string());
                    returns.push(self.has_returned(&tier[index]).map(move |()| index));
                }
                Some(index) = returns.next() => {
                    gpus += 1;
                    slots.push(run(index));
                }
            }
        }
        DeviceLoss::NoneListed
    }

    /// Returns when a card that was gone can be opened.
    async fn has_returned(&self, (slot, standing): &Post<'_, W>) {
        let (Slot::Gpu(ways), true) = (slot, standing.is_gone()) else { return pending().await };
        loop {
            self.clock.sleep(LOOK_AGAIN_EVERY).await;
            for way in ways {
                if let Ok(device) = self.open(way).await {
                    return self.notify(format!("{} is back.", device.identity().name));
                }
            }
        }
    }
}
