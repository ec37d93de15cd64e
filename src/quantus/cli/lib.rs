//! Quantus, on the command line.

mod benchmarks;
#[cfg(feature = "network")]
pub mod contribute;
#[cfg(feature = "network")]
mod counts;
#[cfg(feature = "network")]
mod panel;
#[cfg(feature = "network")]
mod presenter;
pub mod scan;
#[cfg(feature = "network")]
pub mod source;

pub use benchmarks::BENCHMARKS;
#[cfg(feature = "network")]
pub use presenter::QuantusPresenter as Presenter;
