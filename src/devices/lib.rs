//! Back ends run a workload's kernels on a device. They know nothing of jobs or servers.

use lendwatt_engine::Fault;
#[cfg(all(feature = "wgpu", not(target_arch = "wasm32")))]
pub mod cache;
#[cfg(not(target_arch = "wasm32"))]
mod card_api;
#[cfg(not(target_arch = "wasm32"))]
pub mod cards;
#[cfg(not(target_arch = "wasm32"))]
mod choice;
#[cfg(all(feature = "wgpu", not(target_arch = "wasm32")))]
mod configured_gpu;
pub mod cpu;
#[cfg(feature = "cuda")]
pub mod cuda;
#[cfg(feature = "wgpu")]
pub mod gpu;
#[cfg(not(target_arch = "wasm32"))]
mod groups;
#[cfg(not(target_arch = "wasm32"))]
mod open_gpus;
#[cfg(feature = "wgpu")]
pub mod probe;
#[cfg(not(target_arch = "wasm32"))]
pub mod sensors;
#[cfg(not(target_arch = "wasm32"))]
mod tuning;

#[cfg(not(target_arch = "wasm32"))]
pub use {
    card_api::Backend,
    choice::Choice,
    cpu::thread::{cores, thread_count},
    open_gpus::OpenGpus,
    tuning::Tuning,
};

cfg_select! {
    feature = "cuda" => { use cuda::CudaWork as Runnable; }
    feature = "wgpu" => { use gpu::GpuWork as Runnable; }
    _ => { use lendwatt_engine::Work as Runnable; }
}

/// What a page may ask for. `auto` tries WebGPU, and falls back to the CPU.
#[derive(Clone, Copy, serde::Deserialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum BrowserBackend {
    Auto,
    WebGpu,
    Cpu,
}

/// A workload that every back end of this build can run.
pub trait NativeWork: Runnable {}

impl<W: Runnable> NativeWork for W {}

/// The kernels that go by this name: one's own, or that of their family, such as `u32` for `u32-shifts`.
/// An error lists the names that would do.
pub fn kernels_named(
    mut kernels: Vec<&'static str>,
    wanted: Option<&str>,
) -> Result<Vec<&'static str>, Fault> {
    let Some(wanted) = wanted else { return Ok(kernels) };
    let known = kernels.join(", ");
    kernels.retain(|&name| name == wanted || name.split('-').next() == Some(wanted));
    if kernels.is_empty() {
        return Err(Fault::Unavailable(format!(
            "it has no kernel named {wanted:?} for this work, only {known}"
        )));
    }
    Ok(kernels)
}
