mod conformance;
#[cfg(feature = "wgpu")]
mod fast_kernels;
mod redo;
mod session;
