//! Everything that can be watched about a running engine.

use std::collections::BTreeMap;
use std::time::Duration;

use super::board::Board;
use super::meter::Meter;
use super::{DeviceInUse, DeviceRate, Identity, Pace, Work};

pub(super) type DeviceId = usize;

/// A device that is open.
pub(super) struct Member {
    identity: Identity,
    is_thread: bool,
    /// `None` until it has had work.
    pub kernel: Option<&'static str>,
    pub is_tuned: bool,
    meter: Meter,
}

pub struct State<W: Work> {
    pub board: Board<W>,
    pub(super) meter: Meter,
    /// Of pieces, whose rate is steady however many candidates each stands for.
    piece_meter: Meter,
    pub(super) members: BTreeMap<DeviceId, Member>,
    next_id: DeviceId,
    /// The oldest device that is open, a GPU for choice, or else the last that was.
    pub(super) opened: Option<Identity>,
    pub(super) paused: bool,
    pub(super) pace: Pace,
    pub(super) usual_threads: usize,
}

impl<W: Work> Default for State<W> {
    fn default() -> Self {
        Self {
            board: Board::default(),
            meter: Meter::default(),
            piece_meter: Meter::default(),
            members: BTreeMap::new(),
            next_id: 0,
            opened: None,
            paused: false,
            pace: Pace::default(),
            usual_threads: 0,
        }
    }
}

impl<W: Work> State<W> {
    /// Each GPU that has had work, and then the CPU.
    pub fn devices(&self, now: Duration) -> Vec<DeviceRate> {
        let report = |member: &Member| {
            let device = DeviceInUse { identity: member.identity.clone(), kernel: member.kernel? };
            Some(DeviceRate { device, threads: 0, rate: member.meter.rate(now) })
        };
        let those = |is_thread| self.members.values().filter(move |it| it.is_thread == is_thread);
        let add = |all: DeviceRate, one: DeviceRate| DeviceRate { rate: all.rate + one.rate, ..all };
        let cpu = those(true).filter_map(report).reduce(add).map(|mut cpu| {
            cpu.threads = those(true).count().min(self.wanted_threads());
            let unit = if cpu.threads == 1 { "thread" } else { "threads" };
            cpu.device.identity.name = format!("CPU ({} {unit})", cpu.threads);
            cpu
        });
        those(false).filter_map(report).chain(cpu).collect()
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

    /// Candidates searched and verified so far.
    pub fn searched(&self) -> u128 {
        self.meter.latest().searched
    }

    pub(super) fn open(&mut self, identity: Identity, is_thread: bool) -> DeviceId {
        self.next_id += 1;
        let member = Member { identity, is_thread, kernel: None, is_tuned: false, meter: Meter::default() };
        self.members.insert(self.next_id, member);
        self.note_oldest();
        self.next_id
    }

    pub(super) fn close(&mut self, id: DeviceId) {
        self.members.remove(&id);
        self.note_oldest();
    }

    /// For devices whose runners are gone without having given their work back.
    pub(super) fn close_all(&mut self) {
        self.members.clear();
        self.board.recall_tickets();
    }

    fn note_oldest(&mut self) {
        let oldest = self.members.values().min_by_key(|member| member.is_thread);
        self.opened = oldest.map(|member| member.identity.clone()).or(self.opened.take());
    }

    pub(super) fn record(&mut self, id: DeviceId, at: Duration, pieces: u64, covered: u128) {
        self.piece_meter.record(at, pieces.into(), self.pace);
        self.meter.record(at, covered, self.pace);
        if let Some(member) = self.members.get_mut(&id) {
            member.meter.record(at, covered, self.pace);
        }
    }

    pub(super) fn wanted_threads(&self) -> usize {
        self.pace.threads.unwrap_or(self.usual_threads)
    }

    /// No device is ready for work yet: each is being opened, or is compiling or testing its first kernel.
    pub(super) fn is_preparing(&self) -> bool {
        self.members.values().all(|member| member.kernel.is_none())
    }

    pub(super) fn is_tuned(&self) -> bool {
        !self.members.is_empty() && self.members.values().all(|member| member.is_tuned)
    }

    /// What this device should take next. The threads beyond the wanted number rest.
    pub(super) fn next_kind(&self, id: DeviceId) -> Option<W::Kind> {
        let older_threads = || self.members.range(..id).filter(|(_, member)| member.is_thread).count();
        let is_spare = self.members[&id].is_thread && older_threads() >= self.wanted_threads();
        self.board.next_kind().filter(|_| !self.paused && !is_spare)
    }
}
