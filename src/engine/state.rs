//! Everything that can be watched about a running engine.

use super::Work;
use super::device_stats::{DeviceId, DeviceStats};
use super::queue::JobQueue;

pub struct State<W: Work> {
    pub queue: JobQueue<W>,
    pub devices: DeviceStats,
    pub(crate) has_partner_lost_card: bool,
}

impl<W: Work> Default for State<W> {
    fn default() -> Self {
        Self { queue: JobQueue::default(), devices: DeviceStats::default(), has_partner_lost_card: false }
    }
}

impl<W: Work> State<W> {
    /// For devices whose runners are gone without having given their work back.
    pub(crate) fn close_all(&mut self) {
        self.devices.close_all();
        self.queue.recall_pending_batches();
    }

    /// What this device should take next.
    pub(crate) fn next_kind(&self, id: DeviceId) -> Option<W::Kind> {
        self.queue.next_kind().filter(|_| self.devices.is_wanted(id))
    }
}
