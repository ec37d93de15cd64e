//! Quantus, on the command line.

#[cfg(feature = "server")]
pub mod contribute;
#[cfg(feature = "server")]
mod progress;
pub mod scan;
#[cfg(feature = "server")]
pub mod source;
mod subject;
