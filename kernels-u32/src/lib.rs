//! Lendwatt's GPU kernels, written once as CubeCL Rust with 32-bit types only.
//!
//! CubeCL serves as a compiler and nothing more: it turns a kernel, specialised to its work, into
//! shader text with no device at hand. Every kernel binds the same two buffers of `u32`: a read-only
//! input at binding 0, and at binding 1 an output that the host has zeroed. A kernel of several passes
//! also binds a scratch buffer, which carries each pass's lists to the next.

pub mod nice;
pub mod quantus;
mod shader;
#[cfg(test)]
mod test_gpu;

pub use shader::{CompileError, ENTRY_POINT, SCRATCH_WORDS, Shader};
