//! The core of Lendwatt, the same in a web worker and in the native program.
//!
//! This library exists for those two and for their tests. It is not a stable interface: the command
//! line, the HTTP routes and the npm package are.

pub mod backend;
pub mod engine;
pub mod input;
#[cfg(not(target_arch = "wasm32"))]
pub mod native;
pub mod nice;
pub mod quantus;
#[cfg(feature = "server")]
pub mod server;
