//! The devices that are open, how hard they should work, and how fast they do.

use std::time::Duration;

use super::meter::{Meter, Reading};
use super::{DeviceInUse, DeviceRate, Identity, Pace};

pub(crate) type DeviceId = usize;

struct Member {
    id: DeviceId,
    identity: Identity,
    is_thread: bool,
    /// `None` until it has had work.
    kernel: Option<&'static str>,
    is_tuned: bool,
    meter: Meter,
}

#[derive(Default)]
pub struct Crew {
    /// Oldest first.
    members: Vec<Member>,
    next_id: DeviceId,
    meter: Meter,
    /// Of pieces, whose rate is steady however many candidates each stands for.
    piece_meter: Meter,
    /// The oldest device that is open, a GPU for choice, or else the last that was.
    pub(crate) opened: Option<Identity>,
    pub(crate) paused: bool,
    pub(crate) pace: Pace,
    pub(crate) usual_threads: usize,
}

impl Crew {
    /// Each GPU that has had work, and then the CPU.
    pub fn devices(&self, now: Duration) -> Vec<DeviceRate> {
        let report = |member: &Member| {
            let device = DeviceInUse { identity: member.identity.clone(), kernel: member.kernel? };
            Some(DeviceRate { device, threads: 0, rate: member.meter.rate(now) })
        };
        let those = |is_thread| self.members.iter().filter(move |it| it.is_thread == is_thread);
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
        self.reading().searched
    }

    pub(crate) fn reading(&self) -> Reading {
        self.meter.latest()
    }

    pub(crate) fn open(&mut self, identity: Identity, is_thread: bool) -> DeviceId {
        self.next_id += 1;
        let (id, meter) = (self.next_id, Meter::default());
        self.members.push(Member { id, identity, is_thread, kernel: None, is_tuned: false, meter });
        self.note_oldest();
        id
    }

    pub(crate) fn close(&mut self, id: DeviceId) {
        self.members.retain(|member| member.id != id);
        self.note_oldest();
    }

    pub(crate) fn close_all(&mut self) {
        self.members.clear();
    }

    fn note_oldest(&mut self) {
        let oldest = self.members.iter().min_by_key(|member| member.is_thread);
        self.opened = oldest.map(|member| member.identity.clone()).or(self.opened.take());
    }

    pub(crate) fn note_kernel(&mut self, id: DeviceId, kernel: &'static str, is_tuned: bool) {
        if let Some(member) = self.members.iter_mut().find(|member| member.id == id) {
            (member.kernel, member.is_tuned) = (Some(kernel), is_tuned);
        }
    }

    pub(crate) fn record(&mut self, id: DeviceId, at: Duration, pieces: u64, covered: u128) {
        self.piece_meter.record(at, pieces.into(), self.pace);
        self.meter.record(at, covered, self.pace);
        if let Some(member) = self.members.iter_mut().find(|member| member.id == id) {
            member.meter.record(at, covered, self.pace);
        }
    }

    pub(crate) fn wanted_threads(&self) -> usize {
        self.pace.threads.unwrap_or(self.usual_threads)
    }

    /// The threads beyond the wanted number rest.
    pub(crate) fn is_wanted(&self, id: DeviceId) -> bool {
        let threads = self.members.iter().filter(|member| member.is_thread);
        !self.paused && threads.skip(self.wanted_threads()).all(|spare| spare.id != id)
    }

    /// No device is ready for work yet: each is being opened, or is compiling or testing its first kernel.
    pub fn is_preparing(&self) -> bool {
        self.members.iter().all(|member| member.kernel.is_none())
    }

    pub(crate) fn is_tuned(&self) -> bool {
        !self.members.is_empty() && self.members.iter().all(|member| member.is_tuned)
    }
}
