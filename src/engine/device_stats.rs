//! The devices that are open, how hard they should work, and how fast they do.

use std::time::Duration;

use super::meter::{Meter, Reading};
use super::{DeviceInUse, DeviceRate, Identity, Pace};

pub(crate) type DeviceId = usize;

struct OpenDevice {
    id: DeviceId,
    identity: Identity,
    is_thread: bool,
    /// `None` until it has had work.
    kernel: Option<&'static str>,
    is_tuned: bool,
    meter: Meter,
}

#[derive(Clone, Copy, Default)]
struct CardCounts {
    shares: u64,
    redone_batches: u64,
}

#[derive(Default)]
pub struct DeviceStats {
    /// Oldest first.
    open_devices: Vec<OpenDevice>,
    next_id: DeviceId,
    meter: Meter,
    /// Of pieces, whose rate is steady however many candidates each stands for.
    piece_meter: Meter,
    /// The oldest device that is open, a GPU for choice, or else the last that was.
    pub(crate) opened: Option<Identity>,
    /// By each card's place, so that they outlast its being opened again.
    counts: Vec<(Option<String>, CardCounts)>,
    /// Only the CPU is left.
    pub has_lost_gpus: bool,
    pub(crate) paused: bool,
    pub(crate) pace: Pace,
    pub(crate) usual_threads: usize,
}

impl DeviceStats {
    /// Each GPU that has had work, and then the CPU.
    pub fn devices(&self, now: Duration) -> Vec<DeviceRate> {
        let report = |open: &OpenDevice| {
            let device = DeviceInUse { identity: open.identity.clone(), kernel: open.kernel? };
            let (bus, rate) = (open.identity.place.clone(), open.meter.rate(now));
            let counts = self.counts.iter().find(|(place, _)| *place == bus);
            let counts = counts.map(|&(_, counts)| counts).unwrap_or_default();
            Some(DeviceRate {
                device,
                threads: 0,
                rate,
                bus,
                found: counts.shares,
                redone: counts.redone_batches,
                sensors: Default::default(),
                per_joule: None,
            })
        };
        let those = |is_thread| self.open_devices.iter().filter(move |it| it.is_thread == is_thread);
        let add = |all: DeviceRate, one: DeviceRate| DeviceRate { rate: all.rate + one.rate, ..all };
        let cpu = those(true).filter_map(report).reduce(add).map(|mut cpu| {
            cpu.threads = those(true).count().min(self.wanted_threads());
            let unit = if cpu.threads == 1 { "thread" } else { "threads" };
            cpu.device.identity.name = format!("CPU ({} {unit})", cpu.threads);
            cpu
        });
        those(false).filter_map(report).chain(cpu.filter(|cpu| cpu.threads > 0)).collect()
    }

    /// All the devices under one name, with the first one's back end and kernel.
    pub fn device(&self) -> Option<DeviceInUse> {
        self.devices(Duration::ZERO).into_iter().map(|it| it.device).reduce(|mut all, next| {
            all.identity.name += &format!(" + {}", next.identity.name);
            all
        })
    }

    /// Candidates a second, over the last moments.
    pub fn rate(&self, now: Duration) -> f64 {
        self.meter.rate(now)
    }

    /// How long this many pieces would take at the present rate, if there is one.
    pub fn seconds_for(&self, pieces: f64, now: Duration) -> Option<f64> {
        Some(self.piece_meter.rate(now)).filter(|&rate| rate > 0.0).map(|rate| pieces / rate)
    }

    /// One is open and has had no work yet, so the present rate is not the machine's.
    pub fn is_gpu_starting(&self) -> bool {
        self.open_devices.iter().any(|device| !device.is_thread && device.kernel.is_none())
    }

    /// Candidates searched and verified so far.
    pub fn searched(&self) -> u128 {
        self.reading().searched
    }

    pub(crate) fn reading(&self) -> Reading {
        self.meter.latest()
    }

    pub(crate) fn open(&mut self, identity: Identity, is_thread: bool) -> DeviceId {
        self.next_id += 1;
        let (id, meter) = (self.next_id, Meter::default());
        self.open_devices.push(OpenDevice { id, identity, is_thread, kernel: None, is_tuned: false, meter });
        self.note_oldest();
        id
    }

    pub(crate) fn close(&mut self, id: DeviceId) {
        self.open_devices.retain(|device| device.id != id);
        self.note_oldest();
    }

    pub(crate) fn close_all(&mut self) {
        self.open_devices.clear();
    }

    fn note_oldest(&mut self) {
        let oldest = self.open_devices.iter().min_by_key(|device| device.is_thread);
        self.opened = oldest.map(|device| device.identity.clone()).or(self.opened.take());
    }

    pub(crate) fn note_kernel(&mut self, id: DeviceId, kernel: &'static str, is_tuned: bool) {
        if let Some(device) = self.open_devices.iter_mut().find(|device| device.id == id) {
            (device.kernel, device.is_tuned) = (Some(kernel), is_tuned);
        }
    }

    pub(crate) fn record(&mut self, id: DeviceId, at: Duration, pieces: u64, covered: u128) {
        self.piece_meter.record(at, pieces.into(), self.pace);
        self.meter.record(at, covered, self.pace);
        if let Some(device) = self.open_devices.iter_mut().find(|device| device.id == id) {
            device.meter.record(at, covered, self.pace);
        }
    }

    pub(crate) fn count_shares(&mut self, id: DeviceId, shares: u64) {
        if let Some(counts) = self.counts_of(id) {
            counts.shares += shares;
        }
    }

    pub(crate) fn count_redone(&mut self, id: DeviceId, batches: u64) {
        if let Some(counts) = self.counts_of(id) {
            counts.redone_batches += batches;
        }
    }

    fn counts_of(&mut self, id: DeviceId) -> Option<&mut CardCounts> {
        let place = &self.open_devices.iter().find(|device| device.id == id)?.identity.place;
        if self.counts.iter().all(|(known, _)| known != place) {
            self.counts.push((place.clone(), CardCounts::default()));
        }
        self.counts.iter_mut().find(|(known, _)| known == place).map(|(_, counts)| counts)
    }

    /// On all the devices, open or not.
    pub fn redone_batches(&self) -> u64 {
        self.counts.iter().map(|(_, counts)| counts.redone_batches).sum()
    }

    pub fn opened(&self) -> Option<&Identity> {
        self.opened.as_ref()
    }

    pub fn pace(&self) -> Pace {
        self.pace
    }

    pub fn wanted_threads(&self) -> usize {
        self.pace.threads.unwrap_or(self.usual_threads)
    }

    /// The threads beyond the wanted number rest.
    pub(crate) fn is_wanted(&self, id: DeviceId) -> bool {
        let threads = self.open_devices.iter().filter(|device| device.is_thread);
        !self.paused && threads.skip(self.wanted_threads()).all(|spare| spare.id != id)
    }

    /// No device is ready for work yet: each is being opened, or is compiling or testing its first kernel.
    pub fn is_preparing(&self) -> bool {
        self.open_devices.iter().all(|device| device.kernel.is_none())
    }

    /// Every device has chosen its kernel.
    pub fn is_tuned(&self) -> bool {
        !self.open_devices.is_empty() && self.open_devices.iter().all(|device| device.is_tuned)
    }
}
