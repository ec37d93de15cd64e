//! The CPU as a set of devices, one for each thread or web worker.

#[cfg(not(target_arch = "wasm32"))]
pub(super) mod thread;

use std::future::ready;
use std::rc::Rc;

use async_trait::async_trait;
use fearless_simd::Level;
use futures_util::future::{LocalBoxFuture, try_join_all};
use futures_util::{FutureExt, TryFutureExt};

use lendwatt_engine::{
    Batch, Batching, Device, DeviceOpener, DeviceSlot, Fault, Identity, Kernel, Outcome, Work,
};

pub const LABEL: &str = "The CPU";
pub const MAX_THREADS: usize = *lendwatt_input::THREADS.end();

/// Something that searches elsewhere than on the engine's thread, one piece of work after another.
pub trait Worker<W: Work> {
    fn search(&self, work: &W) -> LocalBoxFuture<'static, Result<W::Findings, Fault>>;
}

/// One core is spared, so that the machine stays pleasant to use.
pub fn default_threads(cores: usize) -> usize {
    cores.saturating_sub(1).clamp(1, MAX_THREADS)
}

/// The instruction sets that this CPU has, the widest first, each with its kernel's name.
pub fn simd_levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let levels = [
        best.as_avx512().map(|simd| ("simd-avx512", Level::Avx512(simd))),
        best.as_avx2().map(|simd| ("simd-avx2", Level::Avx2(simd))),
        best.as_sse4_2().map(|simd| ("simd-sse4.2", Level::Sse4_2(simd))),
        Some(("simd-baseline", Level::baseline())),
    ];
    #[cfg(target_arch = "aarch64")]
    let levels = [Some(("simd-neon", best))];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
    let levels = [Some((if cfg!(target_arch = "wasm32") { "simd-wasm128" } else { "simd-baseline" }, best))];
    levels.into_iter().flatten().collect()
}

/// `start` is called for each thread as it is needed.
pub fn slot<W: Work, T: Worker<W> + 'static>(
    backend: &'static str,
    kernel: &'static str,
    threads: usize,
    start: impl Fn() -> Result<T, Fault> + 'static,
) -> DeviceSlot<W> {
    let open = move || ready(start().map(|worker| Core { backend, kernel, worker: Rc::new(worker) }));
    DeviceSlot::Cpu { opener: DeviceOpener::new(LABEL, open), threads }
}

#[derive(Clone)]
struct Core<W> {
    backend: &'static str,
    kernel: &'static str,
    worker: Rc<dyn Worker<W>>,
}

#[async_trait(?Send)]
impl<W: Work> Device<W> for Core<W> {
    fn identity(&self) -> Identity {
        Identity::new(self.backend, LABEL)
    }

    fn batching(&self) -> Batching {
        // With batches queued behind the one in hand, a worker never waits for the engine's thread.
        Batching { unit: 1, max_size: 1 << 32, batches_per_launch: 1, flights: 3 }
    }

    fn batching_for(&self, kind: W::Kind) -> Batching {
        Batching { unit: W::cpu_unit(kind), ..self.batching() }
    }

    fn kernels(&self, _: W::Kind) -> Result<Vec<&'static str>, Fault> {
        Ok(vec![self.kernel])
    }

    async fn load(&self, _: W::Kind, _: &'static str) -> Result<Rc<dyn Kernel<W>>, Fault> {
        Ok(Rc::new(self.clone()))
    }
}

impl<W: Work> Kernel<W> for Core<W> {
    fn launch(&self, batches: &[Batch<W>]) -> LocalBoxFuture<'static, Result<Vec<Outcome<W>>, Fault>> {
        let searches = batches.iter().map(|batch| self.worker.search(&batch.work).map_ok(Outcome::complete));
        try_join_all(searches).boxed_local()
    }
}
