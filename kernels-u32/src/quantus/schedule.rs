//! What every form of the Poseidon2 kernel has in common: the order of the rounds, and the external matrix.

use std::ops::{Add, AddAssign};

use cubecl::prelude::*;

use super::LANES;

pub const PARTIAL_ROUNDS: usize = 22;

/// The steps of the permutation, in one form's arithmetic. `first` counts round constants in the order of use.
#[cube]
pub trait Rounds<Lane: CubePrimitive>: CubeType {
    /// Zero, read at run time, so that a compiler does not unroll a loop that begins there.
    fn zero(this: &Self, input: &Array<u32>) -> u32;
    fn full(this: &Self, state: &mut Array<Lane>, input: &Array<u32>, first: usize);
    fn all_partial(this: &Self, state: &mut Array<Lane>, input: &Array<u32>, first: usize);
    /// Adds the last block, which is the terminator and one element of padding, and does the external layer.
    fn absorb_padding(this: &Self, state: &mut Array<Lane>);
}

/// Both permutations, from a state that has had the first external layer and `rounds_done` full rounds.
/// Each half of a permutation is one turn of the loop, so that the code of a round exists only once.
#[cube]
pub fn finish_sponge<Lane: CubePrimitive, R: Rounds<Lane>>(
    rounds: &R,
    state: &mut Array<Lane>,
    input: &Array<u32>,
    #[comptime] rounds_done: u32,
) {
    let after_initial = comptime!(4 * LANES);
    let after_partial = comptime!(after_initial + PARTIAL_ROUNDS);
    for half in R::zero(rounds, input)..4 {
        let is_initial = half % 2 == 0;
        let first = select(is_initial, 0usize, after_partial);
        for round in select(half == 0, rounds_done, 0u32)..4 {
            R::full(rounds, state, input, first + LANES * round as usize);
        }
        if is_initial {
            R::all_partial(rounds, state, input, after_initial);
        }
        if half == 1 {
            R::absorb_padding(rounds, state);
        }
    }
}

/// The 4 × 4 matrix, whose rows sum to 7, on the four lanes from `first`.
#[cube]
pub fn mix_group<Lane: CubePrimitive + Copy + Add<Output = Lane>>(
    state: &mut Array<Lane>,
    #[comptime] first: usize,
) {
    let a = state[first];
    let b = state[first + 1];
    let c = state[first + 2];
    let d = state[first + 3];
    let all = a + b + c + d;
    state[first] = all + b + (a + b);
    state[first + 1] = all + b + (c + c);
    state[first + 2] = all + d + (c + d);
    state[first + 3] = all + d + (a + a);
}

#[cube]
pub fn mix_across_groups<Lane: CubePrimitive + Copy + Add<Output = Lane> + AddAssign>(
    state: &mut Array<Lane>,
) {
    #[unroll]
    for position in 0..4usize {
        let sum = state[position] + state[position + 4] + state[position + 8];
        #[unroll]
        for group in 0..3usize {
            state[4 * group + position] += sum;
        }
    }
}

/// The external layer, with no reduction. A row sums to 28.
#[cube]
pub fn mix<Lane: CubePrimitive + Copy + Add<Output = Lane> + AddAssign>(state: &mut Array<Lane>) {
    #[unroll]
    for group in 0..3usize {
        mix_group::<Lane>(state, comptime!(4 * group));
    }
    mix_across_groups::<Lane>(state);
}
