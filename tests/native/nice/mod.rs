mod auto;
mod conformance;
pub mod fake_server;
mod membership;
#[cfg(feature = "wgpu")]
mod midout_gpu;
mod midout_scan;
mod midout_session;
mod only;
pub mod outbox;
mod politeness;
mod session;
mod sparse_session;
pub mod tab;
