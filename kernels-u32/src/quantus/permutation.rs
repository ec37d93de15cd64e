//! The rounds of Poseidon2, on a state that is loose between rounds.

use cubecl::prelude::*;

use super::buffers::input;
use super::field::{Element, element, sbox, shorten, tighten, times_diagonal, to_summand};
use super::schedule::{PARTIAL_ROUNDS, Rounds, mix, mix_across_groups, mix_group};
use super::{Arithmetic, LANES, NONCES_PER_WORKGROUP, Plan, lattice};

#[cube]
pub fn load(input: &Array<u32>, at: usize) -> Element {
    element(i32::cast_from(input[at]), i32::cast_from(input[at + 1]), i32::cast_from(input[at + 2]), 0i32)
}

/// The round constants in the order of use, where one instruction loads each.
#[derive(CubeType)]
pub struct Constants {
    pub table: SharedMemory<Element>,
    pub zero: u32,
    #[cube(comptime)]
    pub plan: Plan,
}

#[cube]
impl Constants {
    /// The whole workgroup calls this, and must meet at a barrier before using them.
    pub fn fill(input: &Array<u32>, #[comptime] plan: Plan) -> Constants {
        let mut table = SharedMemory::<Element>::new(input::ROUND_CONSTANTS);
        for index in range_stepped(UNIT_POS as usize, input::ROUND_CONSTANTS, NONCES_PER_WORKGROUP as usize) {
            table[index] = load(input, input::CONSTANTS + 3 * index);
        }
        Constants { table, zero: input[input::ZERO], plan }
    }
}

#[cube]
impl Rounds<Element> for Constants {
    fn zero(this: &Self, _input: &Array<u32>) -> u32 {
        this.zero
    }

    fn full(this: &Self, state: &mut Array<Element>, _input: &Array<u32>, first: usize) {
        if comptime!(this.plan.arithmetic == Arithmetic::Lattice) {
            lattice::rounds::full(this, state, first);
        } else {
            full(this, state, first);
        }
    }

    fn all_partial(this: &Self, state: &mut Array<Element>, _input: &Array<u32>, first: usize) {
        if comptime!(this.plan.arithmetic == Arithmetic::Lattice) {
            lattice::rounds::all_partial(this, state, first);
        } else {
            all_partial(this, state, first);
        }
    }

    fn absorb_padding(this: &Self, state: &mut Array<Element>) {
        #[unroll]
        for lane in 0..LANES {
            let padded = state[lane] + element(comptime!(i32::from(lane < 2)), 0i32, 0i32, 0i32);
            state[lane] = to_summand(padded, comptime!(this.plan.arithmetic));
        }
        mix::<Element>(state);
    }
}

/// A loop over the three groups, which rotates the state so that its indices stay constant. The external
/// layer takes tight elements to loose ones: 28 of them are under 2^29.
#[cube]
fn full(constants: &Constants, state: &mut Array<Element>, first: usize) {
    for group in constants.zero..3 {
        #[unroll]
        for lane in 0..4usize {
            let constant = constants.table[first + 4 * group as usize + lane];
            let boxed = tighten(sbox(state[lane] + constant, comptime!(constants.plan.arithmetic)));
            state[lane] = state[lane + 4];
            state[lane + 4] = state[lane + 8];
            state[lane + 8] = boxed;
        }
        mix_group::<Element>(state, 8usize);
    }
    mix_across_groups::<Element>(state);
}

/// A diagonal product and twelve short elements make at most 1.4 × 2^30.
///
/// A turn of the loop ends one round and begins the next. A compiler then starts each product's columns from
/// the sum, where it would otherwise add the sum apart.
#[cube]
fn all_partial(constants: &Constants, state: &mut Array<Element>, first: usize) {
    let rounds = comptime!(PARTIAL_ROUNDS as u32);
    let mut sum = Element::new(0i32);
    #[unroll]
    for lane in 1..LANES {
        state[lane] = shorten(state[lane], false);
    }
    for turn in constants.zero..comptime!(rounds + 1) {
        if turn > 0 {
            #[unroll]
            for lane in 0..LANES {
                state[lane] = times_diagonal(state[lane], sum, lane, constants.plan);
            }
        }
        if turn < rounds {
            let boxed =
                sbox(state[0] + constants.table[first + turn as usize], comptime!(constants.plan.arithmetic));
            state[0] = shorten(boxed, false);
            sum = state[0];
            #[unroll]
            for lane in 1..LANES {
                state[lane] = shorten(state[lane], true);
                sum += state[lane];
            }
        }
    }
}
