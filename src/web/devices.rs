//! The devices that a browser has: one WebGPU adapter, and CPU workers.

use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use lendwatt::backend::cpu::{self, Worker};
use lendwatt::backend::gpu::{Gpu, GpuWork};
use lendwatt::engine::{Clock, Identity, Slot, Tier, Way, Work};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;

use crate::host::{AdapterDescription, CpuWorker, Host, message_of};
use crate::options::{Backend, DeviceOptions};
use crate::{from_json, to_json};

pub fn tiers<W: GpuWork>(host: &Host, options: DeviceOptions, clock: &Rc<dyn Clock>) -> Vec<Tier<W>> {
    let (gpu_host, clock) = (host.clone(), clock.clone());
    let gpu =
        vec![Slot::Gpu(vec![Way::new("WebGPU", move || open_gpu(gpu_host.clone(), options, clock.clone()))])];
    let cpu = vec![cpu_slot(host.clone(), options)];
    match options.backend {
        Backend::Auto => vec![gpu, cpu],
        Backend::WebGpu => vec![gpu],
        Backend::Cpu => vec![cpu],
    }
}

async fn open_gpu(host: Host, options: DeviceOptions, clock: Rc<dyn Clock>) -> Result<Gpu, String> {
    // In a browser wgpu tells neither an adapter's name nor whether it is software, so JavaScript asks for
    // the same adapter first.
    let description: AdapterDescription = host.describe_adapter().await.map_err(message_of)?.unchecked_into();
    let name = description.name();
    if description.is_software() && !options.allow_software {
        return Err(format!("its adapter, {name}, is a software renderer, which is slower than the CPU"));
    }
    let wanted = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let adapter =
        wgpu::Instance::default().request_adapter(&wanted).await.map_err(|error| error.to_string())?;
    Gpu::open(&adapter, Identity { backend: "webgpu", name }, None, clock).await
}

fn cpu_slot<W: Work>(host: Host, options: DeviceOptions) -> Slot<W> {
    let threads = options.threads.unwrap_or_else(|| cpu::default_threads(host.cores()));
    let start = move || host.start_cpu_worker().map(WebWorker).map_err(message_of);
    cpu::slot("cpu", cpu::simd_levels()[0].0, threads, start)
}

struct WebWorker(CpuWorker);

impl<W: Work> Worker<W> for WebWorker {
    fn search(&self, work: &W) -> LocalBoxFuture<'static, Result<W::Findings, String>> {
        let reply = JsFuture::from(self.0.search(W::NAME, &to_json(work)));
        async { from_json(&reply.await.map_err(message_of)?.as_string().unwrap_or_default()) }.boxed_local()
    }
}

impl Drop for WebWorker {
    fn drop(&mut self) {
        self.0.close();
    }
}
