//! The devices that a browser has: one WebGPU adapter, and CPU workers.

use fearless_simd::Level;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use lendwatt_devices::cpu::{self, Worker};
use lendwatt_devices::gpu::{Gpu, GpuWork};
use lendwatt_engine::{Identity, Slot, Tier, Way, Work};

use crate::host::{CpuWorker, Host, message_of, settled};
use crate::{from_json, to_json};

pub fn tiers<W: GpuWork>(host: &Host) -> Vec<Tier<W>> {
    let (gpu, cpu) = (vec![gpu_slot(host.clone())], vec![cpu_slot(host.clone())]);
    match host.backend().as_str() {
        "webgpu" => vec![gpu],
        "cpu" => vec![cpu],
        _ => vec![gpu, cpu],
    }
}

fn gpu_slot<W: GpuWork>(host: Host) -> Slot<W> {
    Slot::Gpu(vec![Way::new("WebGPU", move || open_gpu(host.clone()))])
}

/// Each call asks for a fresh adapter, since one does not survive the loss of its device.
pub async fn open_gpu(host: Host) -> Result<Gpu, String> {
    // In a browser wgpu tells neither an adapter's name nor whether it is software, so JavaScript asks for
    // the same adapter first.
    let name = settled(host.name_usable_adapter()).await?.as_string().unwrap_or_default();
    let wanted = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let adapter =
        wgpu::Instance::default().request_adapter(&wanted).await.map_err(|error| error.to_string())?;
    Gpu::open(&adapter, Identity::new("webgpu", name)).await
}

fn cpu_slot<W: Work>(host: Host) -> Slot<W> {
    let threads = host.threads().unwrap_or_else(|| cpu::default_threads(host.cores()));
    let start = move || host.start_cpu_worker().map(WebWorker).map_err(message_of);
    cpu::slot("cpu", cpu::simd_levels()[0].0, threads, start)
}

struct WebWorker(CpuWorker);

impl<W: Work> Worker<W> for WebWorker {
    fn search(&self, work: &W) -> LocalBoxFuture<'static, Result<W::Findings, String>> {
        let reply = settled(self.0.search(W::NAME, &to_json(work)));
        async { from_json(&reply.await?.as_string().unwrap_or_default()) }.boxed_local()
    }
}

impl Drop for WebWorker {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// What a CPU worker does with each request.
pub fn search_here<W: Work>(work: &str) -> Result<String, String> {
    Ok(to_json(&from_json::<W>(work)?.search_with_simd(Level::new())))
}
