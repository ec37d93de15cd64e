//! The native tests, as one program so that they are linked once.

mod command_line;
#[cfg(feature = "server")]
mod contribute;
mod devices;
mod engine;
mod fakes;
mod nice;
mod parsers;
mod quantus;
#[cfg(feature = "server")]
mod relay;
#[cfg(feature = "server")]
mod server;
#[cfg(feature = "wgpu")]
mod shaders;
mod simulation;

use std::rc::Rc;

use lendwatt::backend::{Choice, NativeWork};
use lendwatt::engine::Engine;
use lendwatt::native::TokioClock;
use lendwatt::nice::{Base, Span};

/// On exactly the device chosen, which must pass all the engine's checks too.
async fn search_all<W: NativeWork>(choice: &Choice, works: impl IntoIterator<Item = W>) -> Vec<W::Findings> {
    let engine = Engine::new(Rc::new(TokioClock::default()), 1);
    let mut findings = Vec::new();
    let search = async {
        for work in works {
            findings.push(engine.add(work).findings().await.unwrap());
        }
    };
    engine.drive(choice.tiers(&engine.clock), search).await.unwrap();
    assert_eq!(engine.notices(), [""; 0]);
    findings
}

/// A software GPU gets less to do. With no GPU at all, the GPU tests fail.
#[cfg(feature = "wgpu")]
async fn has_hardware_gpu() -> bool {
    lendwatt::backend::gpu::adapters::open(&Choice::default(), Rc::new(TokioClock::default())).await.is_ok()
}

fn base(base: u32) -> Base {
    base.try_into().unwrap()
}

fn span(b: u32, start: u128, size: u128) -> Span {
    Span::new(base(b), start, size).unwrap()
}
