//! GPUs through wgpu: WebGPU in a browser, and Vulkan, Metal or DX12 natively.

#[cfg(not(target_arch = "wasm32"))]
pub mod adapters;
mod pipeline;

use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;

use crate::engine::{Batch, Batching, Clock, Device, Fault, Identity, Kernel, Outcome, Work};
use pipeline::Pipeline;

/// A workload that has kernels in `kernels-u32`.
pub trait GpuWork: Work {
    const PER_WORKGROUP: u64;
    const MAX_BATCH: u64;
    const BATCHES_PER_READBACK: usize;
    const INPUT_WORDS: usize;
    const OUTPUT_WORDS: usize;

    /// The kernels that fit in this much workgroup memory, the likeliest winner first.
    fn gpu_kernels(kind: Self::Kind, workgroup_bytes: u32) -> Vec<&'static str>;
    fn wgsl(kind: Self::Kind, kernel: &str) -> Result<String, String>;
    fn encode(batch: &Batch<Self>, input: &mut [u32]);
    /// The output may hold anything at all. The engine verifies what is made of it.
    fn decode(batch: &Batch<Self>, output: &[u32]) -> Outcome<Self>;
}

pub struct Gpu {
    identity: Identity,
    /// Narrows the kernels that are tried.
    wanted_kernel: Option<String>,
    link: Link,
}

/// What a pipeline needs of its device.
#[derive(Clone)]
struct Link {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// The first thing that went wrong outside any call. After it, no output is believed.
    failure: Arc<OnceLock<String>>,
    clock: Rc<dyn Clock>,
}

impl Gpu {
    pub async fn open(
        adapter: &wgpu::Adapter,
        identity: Identity,
        wanted_kernel: Option<String>,
        clock: Rc<dyn Clock>,
    ) -> Result<Self, String> {
        let required_limits = wgpu::Limits {
            max_compute_workgroup_storage_size: adapter.limits().max_compute_workgroup_storage_size,
            ..wgpu::Limits::downlevel_defaults()
        };
        let descriptor = wgpu::DeviceDescriptor {
            required_limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = adapter
            .request_device(&descriptor)
            .await
            .map_err(|error| format!("{} could not be opened: {error}", identity.name))?;

        let failure = Arc::new(OnceLock::new());
        let on_loss = failure.clone();
        device.set_device_lost_callback(move |_, message| {
            on_loss.get_or_init(|| format!("the device was lost ({})", message.trim_end_matches('.')));
        });
        // Natively an error with no handler is a panic. In a browser it is wgpu's handler that panics, on
        // internal errors; without one, the failed call leaves zeros that do not pass verification.
        if cfg!(not(target_arch = "wasm32")) {
            let on_error = failure.clone();
            device.on_uncaptured_error(Arc::new(move |error| {
                on_error.get_or_init(|| error.to_string());
            }));
        }
        Ok(Self { identity, wanted_kernel, link: Link { device, queue, failure, clock } })
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        self.link.device.destroy();
    }
}

#[async_trait(?Send)]
impl<W: GpuWork> Device<W> for Gpu {
    fn identity(&self) -> Identity {
        self.identity.clone()
    }

    fn batching(&self) -> Batching {
        Batching {
            unit: W::PER_WORKGROUP,
            max_size: W::MAX_BATCH,
            batches_per_flight: W::BATCHES_PER_READBACK,
            flights: 3,
        }
    }

    fn kernels(&self, kind: W::Kind) -> Result<Vec<&'static str>, Fault> {
        let kernels = W::gpu_kernels(kind, self.link.device.limits().max_compute_workgroup_storage_size);
        super::kernels_named(kernels, self.wanted_kernel.as_deref()).map_err(Fault::Failed)
    }

    async fn load(&self, kind: W::Kind, kernel: &'static str) -> Result<Rc<dyn Kernel<W>>, Fault> {
        let refused = |why: String| Fault::Failed(format!("its shader did not compile: {why}"));
        let wgsl = W::wgsl(kind, kernel).map_err(refused)?;
        Ok(Rc::new(Pipeline::compile::<W>(self.link.clone(), wgsl).await.map_err(refused)?))
    }
}
