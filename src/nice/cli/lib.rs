//! The nice numbers search, on the command line.

mod benchmarks;
#[cfg(feature = "network")]
pub mod best;
#[cfg(feature = "network")]
pub mod contribute;
#[cfg(feature = "network")]
mod counts;
pub mod finds;
#[cfg(feature = "network")]
mod nice_client;
#[cfg(feature = "network")]
mod presenter;
pub mod scan;
mod scan_midout;

pub use benchmarks::BENCHMARKS;
#[cfg(feature = "network")]
pub use presenter::NicePresenter as Presenter;
