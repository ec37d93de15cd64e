//! Quantus, on the command line.

#[cfg(feature = "network")]
pub mod contribute;
#[cfg(feature = "network")]
mod progress;
pub mod scan;
#[cfg(feature = "network")]
pub mod source;
mod subject;

pub use subject::BENCHMARKS;
