//! The nice numbers search, on the command line.

mod benchmarks;
#[cfg(feature = "network")]
pub mod contribute;
pub mod finds;
#[cfg(feature = "network")]
mod nice_client;
#[cfg(feature = "network")]
mod progress;
pub mod scan;

pub use benchmarks::BENCHMARKS;
