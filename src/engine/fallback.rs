//! Runs devices side by side, falls back when they fail, and goes back to a card that has returned.

use std::future::pending;
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};

use super::history::DeviceHistory;
use super::{DeviceLoss, DeviceSlot, Engine, FallbackGroup, State, Work};

/// For a card that was unplugged, or whose driver was being replaced.
const LOOK_AGAIN_EVERY: Duration = Duration::from_secs(180);
/// A pause this long closes the devices, so that a laptop's card can sleep.
const CLOSE_AFTER: Duration = Duration::from_secs(30);

type KnownSlot<'a, W> = (&'a DeviceSlot<W>, DeviceHistory);

impl<W: Work> Engine<W> {
    /// Returns only when nothing is left to work with, and says why.
    pub(crate) async fn run_groups(&self, groups: &[FallbackGroup<W>]) -> DeviceLoss {
        let groups = Vec::from_iter(groups.iter().enumerate().map(|(group, slots)| {
            Vec::from_iter(
                slots.iter().enumerate().map(|(index, slot)| (slot, self.new_history((group, index)))),
            )
        }));
        let mut reasons: Vec<DeviceLoss> = Vec::new();
        while let Some(group) = groups.get(reasons.len()) {
            let has_gpu = group.iter().any(|(slot, _)| matches!(slot, DeviceSlot::Gpu(_)));
            self.change(|state| {
                state.devices.has_lost_gpus = !has_gpu && !reasons.iter().all(DeviceLoss::is_absence)
            });
            // A reason is news only if the work goes on. Otherwise it is part of the error.
            if let Some(reason) = reasons.last() {
                self.notify(reason.to_string());
            }
            let failed = groups[..reasons.len()].iter().enumerate();
            let mut returns: FuturesUnordered<_> = failed
                .flat_map(|(index, group)| {
                    group.iter().map(move |known| self.has_returned(known).map(move |()| index))
                })
                .collect();
            tokio::select! {
                biased;
                () = self.until(|state| state.has_partner_lost_card) => self.let_partner_recover().await,
                reason = self.run_group(group) => reasons.push(reason),
                Some(index) = returns.next() => reasons.truncate(index),
                () = self.long_pause() => {
                    self.change(State::close_all);
                    self.until(|state| !state.devices.paused).await;
                }
            }
            self.change(State::close_all);
        }
        DeviceLoss::All(reasons)
    }

    async fn long_pause(&self) {
        loop {
            self.until(|state| state.devices.paused).await;
            tokio::select! {
                biased;
                () = self.until(|state| !state.devices.paused) => {}
                () = self.clock.sleep(CLOSE_AFTER) => return,
            }
        }
    }

    /// CPU threads only help a group's GPUs, and end with the last of them.
    async fn run_group(&self, group: &[KnownSlot<'_, W>]) -> DeviceLoss {
        let is_gpu = |index: usize| matches!(group[index].0, DeviceSlot::Gpu(_));
        let mut gpus = (0..group.len()).filter(|&index| is_gpu(index)).count();
        let run =
            |index: usize| self.run_slot(group[index].0, &group[index].1).map(move |reason| (index, reason));
        let mut slots: FuturesUnordered<_> = (0..group.len()).map(run).collect();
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
                    returns.push(self.has_returned(&group[index]).map(move |()| index));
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
    async fn has_returned(&self, (slot, history): &KnownSlot<'_, W>) {
        let (DeviceSlot::Gpu(openers), true) = (slot, history.is_gone()) else { return pending().await };
        loop {
            self.clock.sleep(LOOK_AGAIN_EVERY).await;
            for opener in openers {
                if let Ok(device) = self.open(opener).await {
                    return self.notify(format!("{} is back.", device.identity().name));
                }
            }
        }
    }
}
