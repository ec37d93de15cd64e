//! The devices that a browser has: one WebGPU adapter, and CPU workers.

use js_sys::Promise;
use lendwatt_devices::gpu::{Gpu, GpuWork};
use lendwatt_devices::{BrowserBackend, cpu};
use lendwatt_engine::{DeviceOpener, DeviceSlot, FallbackGroup, Fault, Identity};
use serde::Deserialize;
use wasm_bindgen::JsValue;

use crate::Host;
use crate::cpu_worker::CpuWorker;
use crate::js::{scope, settled};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Adapter {
    name: String,
    is_software: bool,
}

pub fn groups<W: GpuWork>(host: &Host) -> Vec<FallbackGroup<W>> {
    let usual_threads = cpu::default_threads(scope().navigator().hardware_concurrency() as usize);
    let threads = host.device.threads.unwrap_or(usual_threads);
    let cpu = vec![cpu::slot("cpu", cpu::simd_levels()[0].0, threads, CpuWorker::start)];
    let (backend, host) = (host.device.backend, host.clone());
    let gpu = vec![DeviceSlot::Gpu(vec![DeviceOpener::new("WebGPU", move || open_gpu(host.clone()))])];
    match backend {
        BrowserBackend::WebGpu => vec![gpu],
        BrowserBackend::Cpu => vec![cpu],
        BrowserBackend::Auto => vec![gpu, cpu],
    }
}

/// Each call asks for a fresh adapter, since one does not survive the loss of its device.
pub async fn open_gpu(host: Host) -> Result<Gpu, Fault> {
    // In a browser wgpu tells neither an adapter's name nor whether it is software, so JavaScript asks for
    // the same adapter first.
    let described = Promise::resolve(&host.describe_adapter.call0(&JsValue::NULL).unwrap_or_default());
    let described = settled(described, Fault::Unavailable).await?;
    let Adapter { name, is_software } = serde_wasm_bindgen::from_value(described).unwrap_or_default();
    if is_software && !host.device.allow_software {
        return Err(Fault::Unavailable(format!(
            "its adapter, {name}, is a software renderer, which is slower than the CPU"
        )));
    }
    let wanted = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let adapter = wgpu::Instance::default().request_adapter(&wanted).await;
    Gpu::open(&adapter.map_err(|error| Fault::Failed(error.to_string()))?, Identity::new("webgpu", name))
        .await
}
