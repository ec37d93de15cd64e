//! Quantus, on the command line.

mod benchmarks;
#[cfg(feature = "network")]
pub mod contribute;
#[cfg(feature = "network")]
mod panel;
#[cfg(feature = "network")]
mod progress;
pub mod scan;
#[cfg(feature = "network")]
pub mod source;

pub use benchmarks::BENCHMARKS;
