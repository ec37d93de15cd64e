//! What a back end tells the engine.

use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::LocalBoxFuture;
use serde::Serialize;
use ts_rs::TS;

use super::{Mismatch, Work};

/// How long a batch is usually sized to take.
pub const BATCH_TIME: Duration = Duration::from_millis(12);

#[async_trait(?Send)]
pub trait Device<W: Work> {
    fn identity(&self) -> Identity;
    fn batching(&self) -> Batching;
    fn batching_for(&self, _kind: W::Kind) -> Batching {
        self.batching()
    }
    /// The kernels that this device can run for this kind of work, the likeliest winner first.
    fn kernels(&self, kind: W::Kind) -> Result<Vec<&'static str>, Fault>;
    async fn load(&self, kind: W::Kind, kernel: &'static str) -> Result<Rc<dyn Kernel<W>>, Fault>;

    fn batch_time(&self) -> Duration {
        BATCH_TIME
    }

    /// The kernel that won here in an earlier run. If it still gives the known answers, no other is tried.
    fn remembered_kernel(&self, _kind: W::Kind) -> Option<String> {
        None
    }

    fn remember_kernel(&self, _kind: W::Kind, _kernel: &str) {}
}

pub trait Kernel<W: Work> {
    /// Starts the batches at once. The future gives an outcome for each, in order, from one readback.
    fn launch(&self, batches: &[Batch<W>]) -> LocalBoxFuture<'static, Result<Vec<Outcome<W>>, Fault>>;

    /// For a kernel that is allowed a rare wrong answer, the one that redoes a launch which fails its checks.
    fn exact_form(&self) -> Option<Rc<dyn Kernel<W>>> {
        None
    }
}

/// How a device likes to be fed. A launch is the batches of one readback.
#[derive(Clone, Copy)]
pub struct Batching {
    /// The smallest batch that is worth launching.
    pub unit: u64,
    pub max_size: u64,
    /// More are used while readbacks are slow.
    pub batches_per_launch: usize,
    pub flights: usize,
}

#[derive(Clone)]
pub struct Batch<W> {
    pub work: W,
    /// A random offset. A device that takes samples reports the one that holds it.
    pub sample_at: u64,
}

impl<W: Work> Batch<W> {
    /// The offsets of the sample, for a device that cuts batches into samples of this size.
    pub fn sample(&self, size: u64) -> Range<u64> {
        let start = self.sample_at - self.sample_at % size;
        start..self.work.size().min(start + size)
    }
}

pub struct Outcome<W: Work> {
    pub findings: W::Findings,
    /// There was no room for all the candidates, so the batch must be done again in smaller pieces.
    pub truncated: bool,
    /// A small part of the batch with its own findings, for the CPU to recompute.
    pub sample: Option<(W, W::Findings)>,
}

impl<W: Work> Outcome<W> {
    pub fn complete(findings: W::Findings) -> Self {
        Self { findings, truncated: false, sample: None }
    }
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    /// This machine or build lacks it, so trying again is of no use.
    #[error("{0}")]
    Unavailable(String),
    #[error("its kernel did not compile: {0}")]
    NotCompiled(String),
    /// The device stopped working, in the driver's words. What it finished before that stands.
    #[error("{0}")]
    Failed(String),
    /// For this many seconds.
    #[error("it gave no answer for {0} s")]
    Hung(u32),
    /// After this or a wrong answer, none of the device's unsent work is trusted.
    #[error("it failed its self-test: {0}")]
    SelfTest(Mismatch),
    #[error("it gave a wrong answer: {0}")]
    WrongAnswer(Mismatch),
}

impl Fault {
    pub fn is_wrong(&self) -> bool {
        matches!(self, Self::SelfTest(_) | Self::WrongAnswer(_))
    }

    /// A wrong answer that a sound GPU gives too, when it is restarted.
    pub(crate) fn may_be_restart(&self) -> bool {
        matches!(self, Self::WrongAnswer(Mismatch::Blank(_)))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Identity {
    /// Such as `cpu`, `webgpu` or `vulkan`.
    #[ts(type = r#""webgpu" | "cpu""#)]
    pub backend: &'static str,
    #[serde(rename = "device")]
    pub name: String,
    /// Tells a card from its twin, and outlasts a run. Such as its PCI address.
    #[serde(skip)]
    pub place: Option<String>,
}

impl Identity {
    pub fn new(backend: &'static str, name: impl Into<String>) -> Self {
        Self { backend, name: name.into(), place: None }
    }

    /// For a notice that must say which of a rig's cards it means.
    pub(crate) fn label(&self) -> String {
        match &self.place {
            Some(place) => format!("{} ({place})", self.name),
            None => self.name.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "Device")]
pub struct DeviceInUse {
    #[serde(flatten)]
    pub identity: Identity,
    pub kernel: &'static str,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DeviceRate {
    #[serde(flatten)]
    pub device: DeviceInUse,
    /// For the CPU, whose threads are reported together. A GPU has none.
    pub threads: usize,
    pub rate: f64,
    /// Its PCI address, or else its index.
    pub bus: Option<String>,
    /// Shares, whatever became of them.
    pub found: u64,
    /// Batches that failed a check, and that the kernel's exact form did again.
    pub redone: u64,
    /// The engine leaves them for the platform to fill in.
    #[serde(flatten)]
    pub sensors: SensorReadings,
    /// Numbers or hashes.
    pub per_joule: Option<f64>,
}

impl DeviceRate {
    pub fn set_sensors(&mut self, sensors: SensorReadings) {
        self.sensors = sensors;
        self.per_joule = sensors.watts.filter(|&watts| watts > 0).map(|watts| self.rate / f64::from(watts));
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct SensorReadings {
    pub watts: Option<u32>,
    pub megahertz: Option<u32>,
    pub celsius: Option<u32>,
    /// A percentage of its top speed.
    pub fan: Option<u32>,
}

impl std::fmt::Display for SensorReadings {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let readings = [(self.watts, "W"), (self.megahertz, "MHz"), (self.celsius, "°C")];
        let known = readings.into_iter().filter_map(|(value, unit)| Some(format!("{} {unit}", value?)));
        formatter.write_str(&Vec::from_iter(known).join(", "))
    }
}
