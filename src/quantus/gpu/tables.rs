//! Poseidon2's constants, from the reference crate, in the order and the 24-bit limbs that the kernels use.

use std::sync::LazyLock;

use qp_poseidon_core::Goldilocks;
use qp_poseidon_core::poseidon2::{
    INITIAL_EXTERNAL_CONSTANTS, INTERNAL_CONSTANTS, MATRIX_DIAG, TERMINAL_EXTERNAL_CONSTANTS,
};

use crate::LANES;

#[cfg(not(target_arch = "wasm32"))]
pub const PARTIAL_ROUNDS: usize = INTERNAL_CONSTANTS.len();

/// A value below 2^64. The fourth limb is zero.
pub type Limbs = [i32; 3];

pub fn limbs(value: u64) -> Limbs {
    [0, 24, 48].map(|shift| (value >> shift & 0xff_ffff) as i32)
}

/// One permutation's, in the order of use.
pub fn round_constants() -> Vec<u64> {
    [
        INITIAL_EXTERNAL_CONSTANTS.as_flattened(),
        &INTERNAL_CONSTANTS,
        TERMINAL_EXTERNAL_CONSTANTS.as_flattened(),
    ]
    .concat()
}

/// For each lane and j, the diagonal constant times 2^(24j). With these a product needs three columns,
/// not four. The limbs are signed, and at most 2^23 in size.
pub static DIAGONAL: LazyLock<[[Limbs; 3]; LANES]> = LazyLock::new(|| {
    const HALVES: i128 = 1 << 23 | 1 << 47;
    MATRIX_DIAG.map(|constant| {
        let mut shifted = Goldilocks::new(constant);
        [(); 3].map(|()| {
            let raised = i128::from(shifted.as_canonical_u64()) + HALVES;
            shifted *= Goldilocks::new(1 << 24);
            let balanced = |shift: u32| (raised >> shift & 0xff_ffff) as i32 - (1 << 23);
            [balanced(0), balanced(24), (raised >> 48) as i32]
        })
    })
});
