//! Measures a GPU's integer and dot4 throughput, to help say which kernels would suit it.

mod chains;

use std::ops::{Range, RangeInclusive};
use std::rc::Rc;
use std::time::Duration;

use lendwatt_engine::Fault;
use serde::Serialize;
use ts_rs::TS;

use super::gpu::{Dispatch, Gpu, Program};
pub use chains::Chain;
use lendwatt_engine::{Clock, Identity};

const WORKGROUP: u32 = 256;
const OUTPUT_WORDS: usize = 7;
/// Far from the two seconds or so after which a watchdog resets a card.
const SUBMISSION_TIME: Duration = Duration::from_millis(50);
/// A readback's delay blurs anything shorter, so a fast card does its lanes many times over.
const SHORTEST_TIMING: Duration = Duration::from_millis(200);
const MAX_PASSES: u32 = 256;

#[derive(Clone, Copy, Debug, Serialize, TS)]
#[ts(rename = "ProbeSettings")]
pub struct Settings {
    pub lanes: u32,
    pub steps: u32,
    pub reps: u32,
}

impl Settings {
    /// WebGPU guarantees 65,535 workgroups.
    pub const LANES: RangeInclusive<u32> = 1..=65_535 * WORKGROUP;
    /// Even one workgroup must stay short. Mesa's software driver also ends any longer loop.
    pub const STEPS: RangeInclusive<u32> = 1..=65_535;
    pub const REPS: RangeInclusive<u32> = 1..=100;
}

impl Default for Settings {
    fn default() -> Self {
        Self { lanes: 1 << 20, steps: 4096, reps: 3 }
    }
}

/// The GPU's integer throughput, on chains of dependent steps.
#[derive(Debug, Serialize, TS)]
#[ts(rename = "ProbeResult")]
pub struct Report {
    #[serde(flatten)]
    pub identity: Identity,
    #[serde(flatten)]
    pub settings: Settings,
    pub chains: Vec<ChainReport>,
    /// Each chain that did not compile, and why.
    pub skipped: Vec<String>,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ChainReport {
    pub name: String,
    /// The best time for all the lanes.
    pub seconds: f64,
    pub steps_per_second: f64,
    /// That time, over the steps of one lane.
    pub nanoseconds_per_step: f64,
    /// The first and last lanes always ended where the CPU's do.
    pub is_correct: bool,
}

pub async fn of_gpu(gpu: &Gpu, settings: Settings, clock: &dyn Clock) -> Result<Report, Fault> {
    probe(gpu.identity(), async |chain| gpu.compile(vec![chain.wgsl()], OUTPUT_WORDS).await, settings, clock)
        .await
}

#[cfg(not(target_arch = "wasm32"))]
pub async fn of_api(
    api: &super::card_api::CardApi,
    settings: Settings,
    clock: &dyn Clock,
) -> Result<Report, Fault> {
    #[cfg(feature = "cuda")]
    if api.backend == super::Backend::Cuda {
        super::cuda::Nvrtc::all()?;
        let cuda = super::cuda::Cuda::open(api, Default::default(), None).await?;
        let compile = async |chain: Chain| cuda.compile(chain.cuda(), OUTPUT_WORDS).await;
        return probe(cuda.identity(), compile, settings, clock).await;
    }
    of_gpu(&super::gpu::adapters::open(api).await?, settings, clock).await
}

async fn probe(
    identity: &Identity,
    compile: impl AsyncFn(Chain) -> Result<Rc<dyn Program>, Fault>,
    settings: Settings,
    clock: &dyn Clock,
) -> Result<Report, Fault> {
    let mut report = Report { identity: identity.clone(), settings, chains: Vec::new(), skipped: Vec::new() };
    for chain in Chain::ALL {
        match compile(chain).await {
            Ok(program) => report.chains.push(Trial { program, chain, settings, clock }.measure().await?),
            Err(why) => report.skipped.push(format!("{}: {why}", chain.name())),
        }
    }
    Ok(report)
}

struct Trial<'a> {
    program: Rc<dyn Program>,
    chain: Chain,
    settings: Settings,
    clock: &'a dyn Clock,
}

impl Trial<'_> {
    async fn measure(&self) -> Result<ChainReport, Fault> {
        let Settings { lanes, steps, reps } = self.settings;
        let at_once = self.lanes_at_once().await?;
        let pieces = Vec::from_iter(
            (0..lanes).step_by(at_once as usize).map(|first| first..lanes.min(first + at_once)),
        );
        let (mut best, mut is_correct, mut passes, mut timed) = (Duration::MAX, true, 1, 0);
        while timed < reps {
            let seed = 0x85eb_ca6b_u32.wrapping_mul(timed + 1);
            let (time, output) = self.run(&vec![pieces.clone(); passes as usize].concat(), seed).await?;
            let last = output.len() - OUTPUT_WORDS;
            is_correct &= output[..3] == self.chain.on_cpu(0, seed, steps)
                && output[last + 3..last + 6] == self.chain.on_cpu(lanes - 1, seed, steps);
            if time < SHORTEST_TIMING && passes < MAX_PASSES {
                passes *= 2;
            } else {
                (best, timed) = (best.min(time / passes), timed + 1);
            }
        }
        let seconds = best.as_secs_f64();
        Ok(ChainReport {
            name: self.chain.name(),
            seconds,
            steps_per_second: f64::from(lanes) * f64::from(steps) / seconds,
            nanoseconds_per_step: seconds * 1e9 / f64::from(steps),
            is_correct,
        })
    }

    /// Doubles from one workgroup. A readback's delay is the same at any size, so it is not counted.
    async fn lanes_at_once(&self) -> Result<u32, Fault> {
        let (mut lanes, mut shortest) = (WORKGROUP, Duration::MAX);
        while lanes < self.settings.lanes {
            // The best of three, since one stall would leave a large card with a workgroup at a time.
            let mut time = Duration::MAX;
            for _ in 0..3 {
                time = time.min(self.run(std::slice::from_ref(&(0..lanes)), 0).await?.0);
            }
            shortest = shortest.min(time);
            if time - shortest > SUBMISSION_TIME / 2 {
                break;
            }
            lanes *= 2;
        }
        Ok(lanes)
    }

    async fn run(&self, pieces: &[Range<u32>], seed: u32) -> Result<(Duration, Vec<u32>), Fault> {
        let dispatch = |lanes: &Range<u32>| Dispatch {
            input: vec![lanes.start, lanes.end, self.settings.lanes - 1, self.settings.steps, seed],
            table: None,
            workgroups: vec![(lanes.end - lanes.start).div_ceil(WORKGROUP)],
        };
        let began = self.clock.now();
        let output = self.program.run(&Vec::from_iter(pieces.iter().map(dispatch))).await?;
        Ok((self.clock.now() - began, output))
    }
}
