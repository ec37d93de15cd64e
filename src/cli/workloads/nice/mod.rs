//! The nice numbers search, on the command line.

#[cfg(feature = "server")]
pub mod contribute;
pub mod finds;
#[cfg(feature = "server")]
mod nice_client;
#[cfg(feature = "server")]
mod progress;
pub mod scan;
mod subject;
