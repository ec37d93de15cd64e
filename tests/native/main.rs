//! The native tests, as one program so that they are linked once.

mod cards;
mod command_line;
#[cfg(feature = "server")]
mod contribute;
#[cfg(all(feature = "cuda", target_os = "linux"))]
mod cuda;
#[cfg(all(feature = "app", target_os = "linux"))]
mod desktop;
mod devices;
mod engine;
mod fakes;
#[cfg(feature = "server")]
mod formats;
mod midout_server;
mod nice;
#[cfg(all(feature = "wgpu", target_os = "linux"))]
mod offline;
mod organiser;
mod parsers;
mod partners;
mod quantus;
#[cfg(feature = "server")]
mod relay;
#[cfg(feature = "wgpu")]
mod restarts;
#[cfg(feature = "server")]
mod server;
#[cfg(feature = "wgpu")]
mod shaders;
mod simulation;
mod tasks;
mod third_workload;
#[cfg(feature = "wgpu")]
mod typescript;

use std::rc::Rc;

#[cfg(feature = "wgpu")]
use lendwatt_devices::Backend;
use lendwatt_devices::{Choice, NativeWork};
use lendwatt_engine::Engine;
use lendwatt_engine::SystemClock;
use lendwatt_nice::{Base, Span};

/// On exactly the device chosen, which must pass all the engine's checks too.
async fn search_all<W: NativeWork>(choice: &Choice, works: impl IntoIterator<Item = W>) -> Vec<W::Findings> {
    let engine = Engine::new(Rc::new(SystemClock::default()), 1);
    let mut findings = Vec::new();
    let search = async {
        for work in works {
            findings.push(engine.add(work).findings().await.unwrap());
        }
    };
    engine.drive(choice.groups(), search).await.unwrap();
    assert_eq!(engine.notices(), [""; 0]);
    assert_eq!(engine.read(|state| state.devices.redone_batches()), 0);
    findings
}

/// The first GPU through wgpu, or else a software one. With no GPU at all, the GPU tests fail.
#[cfg(feature = "wgpu")]
fn wgpu_choice(kernel: &str) -> Choice {
    let backend = if cfg!(target_os = "macos") { Backend::Metal } else { Backend::Vulkan };
    Choice {
        backend,
        kernel: Some(kernel.into()),
        most_gpus: Some(1),
        allow_software: true,
        ..Choice::default()
    }
}

#[cfg(feature = "cuda")]
fn cuda_choice(kernel: &str) -> Choice {
    Choice { backend: Backend::Cuda, ..wgpu_choice(kernel) }
}

/// A software GPU gets less to do.
#[cfg(feature = "wgpu")]
fn has_hardware_gpu() -> bool {
    Choice::default().cards(lendwatt_devices::cards::Inventory::of_this_machine()).is_ok()
}

fn base(base: u32) -> Base {
    base.try_into().unwrap()
}

fn span(b: u32, start: u128, size: u128) -> Span {
    Span::new(base(b), start, size).unwrap()
}

#[track_caller]
fn assert_generated(path: &str, fresh: &str) {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if std::env::var_os("LENDWATT_RENEW").is_some() {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, fresh).unwrap();
    }
    let is_current = std::fs::read_to_string(&path).is_ok_and(|kept| kept == fresh);
    assert!(is_current, "{} is out of date. Run the tests with LENDWATT_RENEW=1", path.display());
}
