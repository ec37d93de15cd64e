//! The text and tables of the kernels that do the partial rounds on tensor cores.

mod forms;
#[cfg(test)]
mod tests;

use std::array::from_fn;
use std::sync::LazyLock;

use qp_poseidon_core::Goldilocks;

use super::{elements, list};
use crate::gpu::biases::{FLIP, before_layers, product_bias, square_bias};
use crate::gpu::constants::{AFTER_PARTIAL_ROUNDS, LAYERS};
use forms::{BLOCKS, SMALL_FACTOR, Schedule, Step, TILES};

/// 2^64, which the kernel's multiplications divide by.
const RADIX: u64 = 0xffff_ffff;

/// `driver` is the part that runs the tensor cores, and has the entry point.
pub fn text(driver: &str) -> String {
    [include_str!("signed.cu"), &TABLES, include_str!("tiles.cu"), driver, include_str!("rounds.cu")]
        .join("\n")
}

static TABLES: LazyLock<String> = LazyLock::new(|| {
    let Schedule { steps, c1, c2 } = Schedule::new();
    // Each of these is added by a sum that flips its signs.
    let flipped = |step: &Step| step.constants.map(|constant| constant + Goldilocks::new(FLIP));
    let blocks = Vec::from_iter(steps[..BLOCKS].iter().map(flipped));
    let layers = before_layers(&[&AFTER_PARTIAL_ROUNDS[..], &[LAYERS]].concat());
    let biases = |addends: &[Goldilocks]| list(addends.iter().flat_map(|&addend| product_bias(addend)));
    let square = |addend: Goldilocks| list(square_bias(addend * Goldilocks::new(RADIX)));

    [
        format!("#define TILES {TILES}"),
        format!("#define ROUND_BLOCKS {BLOCKS}"),
        format!("#define SMALL_FACTOR {SMALL_FACTOR}"),
        format!("#define TILES_IN_STEP {}", list(steps.iter().map(tiles_in))),
        format!("constexpr SquareBias PLUS_C1 = {};", square(c1)),
        format!("constexpr SquareBias PLUS_C2 = {};", square(c2)),
        format!("__constant__ u64 FIRST_LAYER[] = {};", elements(&layers[0])),
        format!("__constant__ Bias LAYER_BIASES[][LANES] = {};", biases(layers.as_flattened())),
        format!(
            "__constant__ u64 BLOCK_FIRSTS[] = {};",
            list(blocks.iter().map(|it| it[0].as_canonical_u64()))
        ),
        format!(
            "__constant__ Bias BLOCK_BIASES[][3] = {};",
            biases(&Vec::from_iter(blocks.iter().flat_map(|block| block[1..].to_vec())))
        ),
        format!(
            "__device__ __align__(16) const u32 FRAGMENTS[] = {};",
            list(steps.iter().flat_map(fragments))
        ),
    ]
    .join("\n")
});

/// A bit for each tile that the step reads.
fn tiles_in(step: &Step) -> u32 {
    let is_read = |tile: &usize| {
        step.coefficients.iter().any(|form| form[4 * tile..][..4].iter().any(|&it| it != Goldilocks::ZERO))
    };
    (0..TILES).filter(is_read).map(|tile| 1 << tile).sum()
}

/// The top two bytes count negatively, which saves the kernel an instruction.
fn bytes_of(weight: Goldilocks) -> [u8; 8] {
    const P: i128 = 0xffff_ffff_0000_0001;
    let weight = i128::from(weight.as_canonical_u64());
    let signed = if weight < 1 << 48 { weight } else { weight - P };
    ((signed & 0xffff_ffff_ffff | -(signed >> 48) << 48) as u64).to_le_bytes()
}

/// The second operands of `mma.m16n8k32`, by tile, half of the result, and thread. Byte j of an element is
/// multiplied by the coefficient times 2^(8j), whose eight bytes go to eight sums.
fn fragments(step: &Step) -> Vec<u32> {
    let mut words = Vec::new();
    for tile in 0..TILES {
        for (half, thread) in (0..2).flat_map(|half| (0..32).map(move |thread| (half, thread))) {
            let (quad, element) = (thread / 4, thread % 4);
            let coefficient = step.coefficients[quad / 2][4 * tile + element];
            words.extend([(0, 0), (0, 4), (1, 0), (1, 4)].map(|(column, first_byte)| {
                let sum = 4 * half + 2 * column + quad % 2;
                let shifted = |byte: usize| coefficient * Goldilocks::new(1 << (8 * (first_byte + byte)));
                u32::from_le_bytes(from_fn(|byte| bytes_of(shifted(byte))[sum]))
            }));
        }
    }
    words
}
