//! The native tests, as one program so that they are linked once.

mod command_line;
mod conformance;
mod engine;
mod fakes;
#[cfg(feature = "server")]
mod relay;
#[cfg(feature = "server")]
mod server;
mod session;
#[cfg(feature = "wgpu")]
mod shaders;

use lendwatt::nice::{Base, Span};

fn base(base: u32) -> Base {
    base.try_into().unwrap()
}

fn span(b: u32, start: u128, size: u128) -> Span {
    Span::new(base(b), start, size).unwrap()
}
