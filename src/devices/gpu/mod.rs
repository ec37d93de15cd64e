//! GPUs through wgpu: WebGPU in a browser, and Vulkan, Metal or DX12 natively.

#[cfg(not(target_arch = "wasm32"))]
pub mod adapters;
mod exact_fallback;
mod pipeline;
#[cfg(not(target_arch = "wasm32"))]
mod poller;
mod work;

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use async_trait::async_trait;

pub use exact_fallback::load_with_exact_form;
use lendwatt_engine::{Batching, Device, Fault, Identity, Kernel};
use pipeline::Pipeline;
#[cfg(not(target_arch = "wasm32"))]
pub(super) use poller::Poller;
pub use work::{Abilities, GpuWork, Table};
pub use work::{Dispatch, Program, Reading};
pub(super) use work::{Inputs, batching};

/// How long a device that is being closed may take over the work that it still has.
pub(super) const HUNG_AFTER: Duration = Duration::from_secs(1);

pub struct Gpu {
    identity: Identity,
    link: Link,
}

/// What a pipeline needs of its device.
#[derive(Clone)]
struct Link {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// The first thing that went wrong outside any call. After it, no output is believed.
    failure: Arc<OnceLock<String>>,
    /// Made when a program first needs it. A queue runs in order, so all can share it.
    scratch: Rc<OnceCell<wgpu::Buffer>>,
    #[cfg(not(target_arch = "wasm32"))]
    poller: Poller,
}

impl Gpu {
    pub async fn open(adapter: &wgpu::Adapter, identity: Identity) -> Result<Self, Fault> {
        let offered = adapter.limits();
        let required_limits = wgpu::Limits {
            max_compute_workgroup_storage_size: offered.max_compute_workgroup_storage_size,
            max_compute_invocations_per_workgroup: offered.max_compute_invocations_per_workgroup,
            max_compute_workgroup_size_x: offered.max_compute_workgroup_size_x,
            ..wgpu::Limits::downlevel_defaults()
        };
        let descriptor = wgpu::DeviceDescriptor {
            required_limits,
            required_features: adapter.features() & wgpu::Features::SHADER_INT64,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = adapter
            .request_device(&descriptor)
            .await
            .map_err(|error| Fault::Failed(format!("{} could not be opened: {error}", identity.name)))?;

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
        Ok(Self {
            identity,
            link: Link {
                device,
                queue,
                failure,
                scratch: Rc::default(),
                #[cfg(not(target_arch = "wasm32"))]
                poller: Poller::default(),
            },
        })
    }

    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// Each pass is WGSL. It must end, and must keep within its buffers: natively, nothing checks that it does.
    pub async fn compile(&self, passes: Vec<String>, output_words: usize) -> Result<Rc<dyn Program>, Fault> {
        Ok(Rc::new(Pipeline::compile(self.link.clone(), passes, output_words).await?))
    }
}

/// For calls that take seconds, during which the engine must go on feeding other devices.
#[cfg(not(target_arch = "wasm32"))]
pub(super) async fn aside<T: Send + 'static>(
    call: impl FnOnce() -> Result<T, Fault> + Send + 'static,
) -> Result<T, Fault> {
    tokio::task::spawn_blocking(call).await.map_err(|error| Fault::Failed(error.to_string()))?
}

pub(super) fn not_compiled(why: impl ToString) -> Fault {
    Fault::NotCompiled(why.to_string())
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // Natively, letting go of a device waits for its work. That of a hung one never ends.
        let wait = wgpu::PollType::Wait { submission_index: None, timeout: Some(HUNG_AFTER) };
        if cfg!(not(target_arch = "wasm32"))
            && matches!(self.link.device.poll(wait), Err(wgpu::PollError::Timeout))
        {
            std::mem::forget(self.link.clone());
        }
        self.link.device.destroy();
    }
}

#[async_trait(?Send)]
impl<W: GpuWork> Device<W> for Gpu {
    fn identity(&self) -> Identity {
        self.identity.clone()
    }

    fn batching(&self) -> Batching {
        batching::<W>()
    }

    fn kernels(&self, kind: W::Kind) -> Result<Vec<&'static str>, Fault> {
        let device = &self.link.device;
        let limits = device.limits();
        let abilities = Abilities {
            workgroup_bytes: limits.max_compute_workgroup_storage_size,
            workgroup_threads: limits
                .max_compute_invocations_per_workgroup
                .min(limits.max_compute_workgroup_size_x),
            has_u64: device.features().contains(wgpu::Features::SHADER_INT64),
        };
        Ok(W::gpu_kernels(kind, abilities))
    }

    async fn load(&self, kind: W::Kind, kernel: &'static str) -> Result<Rc<dyn Kernel<W>>, Fault> {
        let compile = async |name| {
            let passes = W::passes(kind, name).into_iter().map(|pass| W::wgsl(kind, pass));
            self.compile(passes.collect::<Result<_, _>>()?, W::output_words(kind)).await
        };
        load_with_exact_form(kernel, compile).await
    }
}
