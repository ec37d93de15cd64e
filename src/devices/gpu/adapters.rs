//! Finds wgpu's adapters, natively.

use std::sync::LazyLock;

use futures_util::FutureExt;
use lendwatt_engine::Fault;
use wgpu::{Adapter, Backends, DeviceType};

use super::Gpu;
use crate::card_api::{Backend, CardApi, CardKind};
use lendwatt_engine::Identity;

const APIS: [(Backend, Backends); 3] =
    [(Backend::Metal, Backends::METAL), (Backend::Vulkan, Backends::VULKAN), (Backend::Dx12, Backends::DX12)];

/// One for the whole process. Dropping an instance unloads its drivers, which can crash another thread
/// that is using them.
static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(|| {
    let defaults = wgpu::InstanceDescriptor::new_without_display_handle();
    wgpu::Instance::new(wgpu::InstanceDescriptor { backends: Backends::PRIMARY, ..defaults })
});

fn adapters() -> impl Iterator<Item = (CardApi, Adapter)> {
    APIS.into_iter().flat_map(|(backend, api)| {
        // Only a browser makes this wait.
        let adapters = INSTANCE.enumerate_adapters(api).now_or_never().unwrap_or_default();
        adapters.into_iter().enumerate().map(move |(ordinal, adapter)| {
            let info = adapter.get_info();
            let kind = match info.device_type {
                DeviceType::DiscreteGpu | DeviceType::VirtualGpu | DeviceType::Other => CardKind::Discrete,
                DeviceType::IntegratedGpu => CardKind::Integrated,
                DeviceType::Cpu => CardKind::Software,
            };
            let bus = Some(info.device_pci_bus_id).filter(|bus| !bus.is_empty());
            let driver = format!("{} {}", info.driver, info.driver_info).trim().into();
            (CardApi { backend, ordinal, name: info.name, kind, bus, driver }, adapter)
        })
    })
}

pub fn apis() -> Vec<CardApi> {
    adapters().map(|(api, _)| api).collect()
}

/// Looks the adapter up afresh, because one whose device was lost is of no more use.
pub async fn open(wanted: &CardApi) -> Result<Gpu, Fault> {
    let (_, adapter) =
        adapters().find(|(found, _)| found == wanted).ok_or(Fault::Failed("its adapter has gone".into()))?;
    let identity = Identity::new(wanted.backend.name(), &wanted.name);
    Gpu::open(&adapter, identity).await
}
