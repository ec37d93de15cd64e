//! From what the user asked for to the tiers of devices that the engine tries, natively.

use std::path::PathBuf;
use std::rc::Rc;

use super::cpu;
use super::cpu::thread::Thread;
use crate::engine::{Clock, Slot, Tier, Way, Work};

#[cfg(feature = "wgpu")]
pub use super::gpu::GpuWork as NativeWork;
#[cfg(not(feature = "wgpu"))]
pub use crate::engine::Work as NativeWork;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Backend {
    /// Every GPU, or else the CPU
    #[default]
    Auto,
    Cpu,
    Cuda,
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
    /// GPUs, each by its index or part of its name. With none named, all that are worth using.
    pub devices: Vec<String>,
    /// Do not fall back to the CPU.
    pub needs_gpu: bool,
    /// Use no more GPUs than this.
    pub most_gpus: Option<usize>,
    /// If given, this many also work beside the GPUs. With 0, the CPU is never used.
    pub threads: Option<usize>,
    pub allow_software: bool,
    /// Use an integrated GPU beside a discrete one too.
    pub allow_integrated: bool,
    /// A GPU batch is at most this large, whatever its time.
    pub batch_size: Option<u64>,
    /// Where compiled kernels and the choices among them are kept.
    pub cache: Option<PathBuf>,
    /// Called first on each thread that searches.
    pub prepare_thread: Option<fn()>,
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(crate::input::MAX_THREADS)
}

impl Choice {
    /// Whatever is named must be used, so only `auto` with nothing else named can fall back.
    pub fn tiers<W: NativeWork>(&self, clock: &Rc<dyn Clock>) -> Vec<Tier<W>> {
        let (gpu, cpu) = (vec![self.gpu(clock.clone())], vec![self.cpu()]);
        match (self.backend, &self.kernel, self.devices.first()) {
            (Backend::Cpu | Backend::Reference, ..) => vec![cpu],
            (Backend::Auto, None, None) => vec![gpu, cpu],
            (Backend::Auto, Some(kernel), None) if kernel.starts_with("simd") => vec![cpu],
            _ => vec![gpu],
        }
    }

    #[cfg(feature = "wgpu")]
    fn gpu<W: NativeWork>(&self, clock: Rc<dyn Clock>) -> Slot<W> {
        let choice = self.clone();
        Slot::Gpu(vec![Way::new("The GPU", move || {
            let (choice, clock) = (choice.clone(), clock.clone());
            async move { super::gpu::adapters::open(&choice, clock).await }
        })])
    }

    #[cfg(not(feature = "wgpu"))]
    fn gpu<W: NativeWork>(&self, _: Rc<dyn Clock>) -> Slot<W> {
        Slot::Gpu(vec![Way::closed("The GPU", "this program was built without GPU support".into())])
    }

    fn cpu<W: Work>(&self) -> Slot<W> {
        let threads = self.threads.unwrap_or(cpu::default_threads(cores()));
        let prepare = self.prepare_thread.unwrap_or(|| ());
        if self.backend == Backend::Reference {
            return cpu::slot("reference", "reference", threads, move || {
                Thread::spawn(prepare, W::search_plainly)
            });
        }
        let levels = cpu::simd_levels();
        let names = levels.iter().map(|&(name, _)| name).collect();
        match super::kernels_named(names, self.kernel.as_deref()) {
            Ok(named) => {
                let (kernel, level) =
                    *levels.iter().find(|(name, _)| *name == named[0]).unwrap_or(&levels[0]);
                cpu::slot("cpu", kernel, threads, move || {
                    Thread::spawn(prepare, move |work: &W| work.search_with_simd(level))
                })
            }
            Err(why) => Slot::Cpu { way: Way::closed(cpu::LABEL, why), threads: 1 },
        }
    }
}
