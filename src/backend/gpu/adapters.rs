//! Finds the adapter to use, natively.

use std::rc::Rc;
use std::sync::LazyLock;

use wgpu::{Adapter, Backends, DeviceType};

use super::Gpu;
use crate::backend::{Backend, Choice};
use crate::engine::{Clock, Identity};

/// One for the whole process. Dropping an instance unloads its drivers, which can crash another thread
/// that is using them.
static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(|| {
    let defaults = wgpu::InstanceDescriptor::new_without_display_handle();
    wgpu::Instance::new(wgpu::InstanceDescriptor { backends: Backends::PRIMARY, ..defaults })
});

pub async fn open(choice: &Choice, clock: Rc<dyn Clock>) -> Result<Gpu, String> {
    let backends = match choice.backend {
        Backend::Vulkan => Backends::VULKAN,
        Backend::Metal => Backends::METAL,
        Backend::Dx12 => Backends::DX12,
        _ => Backends::PRIMARY,
    };
    let mut adapters = INSTANCE.enumerate_adapters(backends).await;
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    });

    let adapter = pick(&adapters, choice.devices.first().map(String::as_str))?;
    let info = adapter.get_info();
    if info.device_type == DeviceType::Cpu && !choice.allow_software {
        return Err(format!("{} is a software renderer (--allow-software accepts it)", info.name));
    }
    let identity = Identity { backend: info.backend.to_str(), name: info.name };
    Gpu::open(adapter, identity, choice.kernel.clone(), clock).await
}

/// By index, or by part of the name in either case.
fn pick<'a>(adapters: &'a [Adapter], wanted: Option<&str>) -> Result<&'a Adapter, String> {
    let first = adapters.first().ok_or("no adapter was found")?;
    let Some(wanted) = wanted.map(str::trim) else { return Ok(first) };
    let names: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    let by_name = || names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase()));
    wanted.parse().ok().or_else(by_name).and_then(|index| adapters.get(index)).ok_or_else(|| {
        let listed: Vec<_> =
            names.iter().enumerate().map(|(index, name)| format!("{index} is {name}")).collect();
        format!("no adapter matches {wanted:?} ({})", listed.join(", "))
    })
}
