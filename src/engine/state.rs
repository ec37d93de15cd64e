//! Everything that can be watched about a running engine.

use std::collections::BTreeMap;
use std::time::Duration;

use super::board::{Board, DeviceId};
use super::meter::Meter;
use super::{DeviceInUse, Identity, Work};

pub struct State<W: Work> {
    pub board: Board<W>,
    pub(super) meter: Meter,
    /// Each working device, and whether it has settled on a kernel.
    pub(super) devices: BTreeMap<DeviceId, (DeviceInUse, bool)>,
    /// The first device of the tier that is open.
    pub(super) opened: Option<Identity>,
    pub(super) paused: bool,
}

impl<W: Work> Default for State<W> {
    fn default() -> Self {
        Self {
            board: Board::default(),
            meter: Meter::default(),
            devices: BTreeMap::new(),
            opened: None,
            paused: false,
        }
    }
}

impl<W: Work> State<W> {
    /// The devices of a tier are alike, so one speaks for all.
    pub fn device(&self) -> Option<DeviceInUse> {
        self.devices.values().next().map(|(device, _)| device.clone())
    }

    /// Candidates a second, over the last moments.
    pub fn rate(&self, now: Duration) -> f64 {
        self.meter.rate(now)
    }

    /// Candidates searched and verified so far.
    pub fn searched(&self) -> u64 {
        self.meter.latest().searched
    }

    pub(super) fn is_tuned(&self) -> bool {
        !self.devices.is_empty() && self.devices.values().all(|&(_, settled)| settled)
    }

    pub(super) fn next_kind(&self) -> Option<W::Kind> {
        self.board.next_kind().filter(|_| !self.paused)
    }
}
