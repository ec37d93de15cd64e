//! From what the user asked for to the tiers of devices that the engine tries, natively.

use std::rc::Rc;

use futures_util::FutureExt;

use super::cpu::thread::Thread;
use super::cpu::{self, Worker};
use crate::engine::{Clock, Devices, Tier, Work};

#[cfg(feature = "wgpu")]
pub use super::gpu::GpuWork as NativeWork;
#[cfg(not(feature = "wgpu"))]
pub use crate::engine::Work as NativeWork;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Backend {
    /// The best GPU, or else the CPU
    #[default]
    Auto,
    Cpu,
    Metal,
    Vulkan,
    Dx12,
    /// The slow, plain code that the others are checked against
    Reference,
}

#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub backend: Backend,
    /// `None` chooses by measurement.
    pub kernel: Option<String>,
    pub device: Option<String>,
    pub threads: Option<usize>,
    pub allow_software: bool,
}

impl Choice {
    /// Whatever is named must be used, so only `auto` with nothing else named can fall back.
    pub fn tiers<W: NativeWork>(&self, clock: &Rc<dyn Clock>) -> Vec<Tier<W>> {
        let (choice, clock) = (self.clone(), clock.clone());
        let gpu = Tier { label: "The GPU", open: async move { choice.open_gpu(clock).await }.boxed_local() };
        let choice = self.clone();
        let cpu = Tier { label: "The CPU", open: async move { choice.open_cpu() }.boxed_local() };
        match (self.backend, &self.kernel, &self.device) {
            (Backend::Cpu | Backend::Reference, ..) => vec![cpu],
            (Backend::Auto, None, None) => vec![gpu, cpu],
            (Backend::Auto, Some(kernel), None) if kernel.starts_with("simd") => vec![cpu],
            _ => vec![gpu],
        }
    }

    #[cfg(feature = "wgpu")]
    async fn open_gpu<W: NativeWork>(&self, clock: Rc<dyn Clock>) -> Result<Devices<W>, String> {
        Ok(vec![Box::new(super::gpu::adapters::open(self, clock).await?)])
    }

    #[cfg(not(feature = "wgpu"))]
    async fn open_gpu<W: NativeWork>(&self, _: Rc<dyn Clock>) -> Result<Devices<W>, String> {
        Err("this program was built without GPU support".into())
    }

    fn open_cpu<W: Work>(&self) -> Result<Devices<W>, String> {
        if self.backend == Backend::Reference {
            return Ok(cpu::devices("reference", "reference", self.spawn(W::search_plainly)?));
        }
        let mut levels = cpu::simd_levels();
        let names = levels.iter().map(|&(name, _)| name).collect();
        let named = super::kernels_named(names, self.kernel.as_deref())?;
        levels.retain(|(name, _)| named.contains(name));
        let (kernel, level) = levels[0];
        Ok(cpu::devices("cpu", kernel, self.spawn(move |work: &W| work.search_with_simd(level))?))
    }

    fn spawn<W: Work>(
        &self,
        search: impl Fn(&W) -> W::Findings + Copy + Send + 'static,
    ) -> Result<Vec<Rc<dyn Worker<W>>>, String> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = self.threads.unwrap_or(cpu::default_threads(cores));
        (0..threads).map(|_| Ok(Rc::new(Thread::spawn(search)?) as Rc<dyn Worker<W>>)).collect()
    }
}
