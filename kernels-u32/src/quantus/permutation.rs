//! The rounds of Poseidon2, on a state that is loose between rounds.

use cubecl::prelude::*;

use super::buffers::input;
use super::field::{Element, element, sbox, shorten, tighten, times_diagonal};
use super::schedule::{PARTIAL_ROUNDS, Rounds, mix, mix_across_groups, mix_group};
use super::{LANES, NONCES_PER_WORKGROUP, Plan};

#[cube]
pub fn load(input: &Array<u32>, at: usize) -> Element {
    element(i32::cast_from(input[at]), i32::cast_from(input[at + 1]), i32::cast_from(input[at + 2]), 0i32)
}

/// The round constants in the order of use, where one instruction loads each.
#[derive(CubeType)]
pub struct Constants {
    table: SharedMemory<Element>,
    zero: u32,
    #[cube(comptime)]
    plan: Plan,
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

    /// A loop over the three groups, which rotates the state so that its indices stay constant. The external
    /// layer takes tight elements to loose ones: 28 of them are under 2^29.
    fn full(this: &Self, state: &mut Array<Element>, _input: &Array<u32>, first: usize) {
        for group in this.zero..3 {
            #[unroll]
            for lane in 0..4usize {
                let constant = this.table[first + 4 * group as usize + lane];
                let boxed = tighten(sbox(state[lane] + constant, comptime!(this.plan.arithmetic)));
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
    fn all_partial(this: &Self, state: &mut Array<Element>, _input: &Array<u32>, first: usize) {
        let rounds = comptime!(PARTIAL_ROUNDS as u32);
        let mut sum = Element::new(0i32);
        #[unroll]
        for lane in 1..LANES {
            state[lane] = shorten(state[lane], false);
        }
        for turn in this.zero..comptime!(rounds + 1) {
            if turn > 0 {
                #[unroll]
                for lane in 0..LANES {
                    state[lane] = times_diagonal(state[lane], sum, lane, this.plan);
                }
            }
            if turn < rounds {
                let boxed =
                    sbox(state[0] + this.table[first + turn as usize], comptime!(this.plan.arithmetic));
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

    fn absorb_padding(_this: &Self, state: &mut Array<Element>) {
        #[unroll]
        for lane in 0..LANES {
            state[lane] = tighten(state[lane] + element(comptime!(i32::from(lane < 2)), 0i32, 0i32, 0i32));
        }
        mix::<Element>(state);
    }
}
