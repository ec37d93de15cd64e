//! The rounds of `u32-lattice`. Between rounds its state has no fourth limbs, which leaves a quarter less to mix.

use cubecl::prelude::*;

use super::{from_short, reduce, scale_and_add, to_element, unreduced};
use crate::quantus::field::{
    Element, element, seventh_power, shorten_by_wrapping, shorten_three, times_diagonal,
};
use crate::quantus::permutation::Constants;
use crate::quantus::schedule::{PARTIAL_ROUNDS, mix_across_groups, mix_group};
use crate::quantus::{Arithmetic, LANES};

/// Short to short.
#[cube]
fn sbox(x: Element) -> Element {
    shorten_by_wrapping(seventh_power(x, Arithmetic::Lattice))
}

/// As `permutation.rs` does it. 28 short elements and a constant are under 2^30.
#[cube]
pub fn full(constants: &Constants, state: &mut Array<Element>, first: usize) {
    for group in constants.zero..3 {
        #[unroll]
        for lane in 0..4usize {
            let boxed = sbox(shorten_three(state[lane] + constants.table[first + 4 * group as usize + lane]));
            state[lane] = state[lane + 4];
            state[lane + 4] = state[lane + 8];
            state[lane + 8] = boxed;
        }
        mix_group::<Element>(state, 8usize);
    }
    mix_across_groups::<Element>(state);
    // A compiler may not see through the loop that these are zeros, and would go on mixing them.
    #[unroll]
    for lane in 0..LANES {
        let mixed = state[lane];
        state[lane] = element(mixed[0], mixed[1], mixed[2], 0i32);
    }
}

/// Lane 0 keeps its 24-bit limbs for the S-box, and the others take those of `mod.rs`.
#[cube]
pub fn all_partial(constants: &Constants, state: &mut Array<Element>, first: usize) {
    #[unroll]
    for lane in 1..LANES {
        state[lane] = reduce(unreduced(from_short(shorten_three(state[lane]))));
    }
    for round in constants.zero..comptime!(PARTIAL_ROUNDS as u32) {
        let boxed = sbox(shorten_by_wrapping(state[0] + constants.table[first + round as usize]));
        let mut sum = state[1];
        #[unroll]
        for lane in 2..LANES {
            sum += state[lane];
        }
        sum += from_short(boxed);
        state[0] = times_diagonal(boxed, to_element(sum), 0usize, constants.plan);
        let addend = unreduced(sum);
        #[unroll]
        for lane in 1..LANES {
            state[lane] = scale_and_add(state[lane], addend, lane, constants.plan);
        }
    }
    state[0] = shorten_by_wrapping(state[0]);
    #[unroll]
    for lane in 1..LANES {
        state[lane] = to_element(state[lane]);
    }
}
