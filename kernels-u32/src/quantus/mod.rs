//! Quantus proof of work: two Poseidon2 permutations for each nonce, on a GPU with no 64-bit integers.
//!
//! The host has absorbed all that the nonces of a batch share. A thread finishes the sponge for one nonce
//! ([`permutation`]) as far as lane 0 of the first squeeze, which is the top 64 bits of the hash, and lists
//! the nonce if those could be below the target. [`field`] has the arithmetic and its bounds.

pub mod buffers;
mod column;
mod field;
pub mod frame;
mod kernel;
mod lattice;
mod permutation;
pub mod schedule;
#[cfg(test)]
mod tests;

use crate::Shader;

pub const NONCES_PER_WORKGROUP: u32 = 128;
/// WebGPU guarantees no more workgroups than this.
pub const MAX_NONCES: u32 = 65_535 * NONCES_PER_WORKGROUP;
/// This many consecutive nonces of each batch report a checksum of their own.
pub const SAMPLE_SIZE: u32 = 16;

pub const LANES: usize = 12;

/// The search begins with the first, and keeps to it unless another is clearly faster.
pub const VARIANTS: [(&str, Arithmetic); 3] = [
    ("u32-floats", Arithmetic::Floats),
    ("u32-lattice", Arithmetic::Lattice),
    ("u32-integers", Arithmetic::Integers),
];

/// How the high part of a sum of products is found. Every way is exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Floats,
    /// With floats too, and in the fewer steps of `lattice/`.
    Lattice,
    Integers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Plan {
    pub arithmetic: Arithmetic,
    /// Nonces lie on the nonce line. Otherwise they are consecutive.
    pub on_line: bool,
    /// What each lane of the opening state gains for each unit of the nonce's coordinate.
    pub slopes: [i32; LANES],
    /// For each lane and j, the diagonal constant times 2^(24j), as two limbs of at most 2^23 in size and one of 2^16.
    pub diagonal: [[[i32; 3]; 3]; LANES],
}

pub fn shader(plan: Plan) -> Shader {
    Shader::new(NONCES_PER_WORKGROUP, |scope, input, output| {
        kernel::search::expand(scope, input, output, plan)
    })
}
