//! The rounds of Poseidon2, on a state that is loose between rounds.

use cubecl::prelude::*;

use super::buffers::input;
use super::field::{Element, element, sbox, tighten, times_diagonal};
use super::{LANES, NONCES_PER_WORKGROUP, Plan};

const PARTIAL_ROUNDS: u32 = 22;

#[cube]
pub fn load(input: &Array<u32>, at: usize) -> Element {
    element(i32::cast_from(input[at]), i32::cast_from(input[at + 1]), i32::cast_from(input[at + 2]), 0i32)
}

/// The round constants in the order of use, where one instruction loads each.
#[derive(CubeType)]
pub struct Constants {
    table: SharedMemory<Element>,
    zero: u32,
}

#[cube]
impl Constants {
    /// The whole workgroup calls this, and must meet at a barrier before using them.
    pub fn fill(input: &Array<u32>) -> Constants {
        let mut table = SharedMemory::<Element>::new(input::ROUND_CONSTANTS);
        for index in range_stepped(UNIT_POS as usize, input::ROUND_CONSTANTS, NONCES_PER_WORKGROUP as usize) {
            table[index] = load(input, input::CONSTANTS + 3 * index);
        }
        Constants { table, zero: input[input::ZERO] }
    }
}

/// The 4 × 4 matrix, whose rows sum to 7, on the four lanes from `first`.
#[cube]
fn mix_group(state: &mut Array<Element>, #[comptime] first: usize) {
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
fn mix_across_groups(state: &mut Array<Element>) {
    #[unroll]
    for position in 0..4usize {
        let sum = state[position] + state[position + 4] + state[position + 8];
        #[unroll]
        for group in 0..3usize {
            state[4 * group + position] += sum;
        }
    }
}

/// The external layer. Tight to loose: 28 tight elements, under 2^29.
#[cube]
pub fn external(state: &mut Array<Element>) {
    #[unroll]
    for group in 0..3usize {
        mix_group(state, comptime!(4 * group));
    }
    mix_across_groups(state);
}

/// A loop over the three groups, which rotates the state so that its indices stay constant.
#[cube]
fn full_round(state: &mut Array<Element>, constants: &Constants, first: usize, #[comptime] plan: Plan) {
    for group in constants.zero..3 {
        #[unroll]
        for lane in 0..4usize {
            let boxed =
                sbox(state[lane] + constants.table[first + 4 * group as usize + lane], plan.arithmetic);
            state[lane] = state[lane + 4];
            state[lane + 4] = state[lane + 8];
            state[lane + 8] = boxed;
        }
        mix_group(state, 8usize);
    }
    mix_across_groups(state);
}

/// A diagonal product and twelve tight elements make at most 1.4 × 2^30.
///
/// A turn of the loop ends one round and begins the next. A compiler then starts each product's columns from
/// the sum, where it would otherwise add the sum apart.
#[cube]
fn partial_rounds(state: &mut Array<Element>, constants: &Constants, first: usize, #[comptime] plan: Plan) {
    let mut sum = Element::new(0i32);
    for turn in constants.zero..PARTIAL_ROUNDS + 1 {
        if turn > 0 {
            #[unroll]
            for lane in 0..LANES {
                state[lane] = times_diagonal(state[lane], sum, lane, plan);
            }
        }
        if turn < PARTIAL_ROUNDS {
            state[0] = sbox(state[0] + constants.table[first + turn as usize], plan.arithmetic);
            sum = state[0];
            #[unroll]
            for lane in 1..LANES {
                state[lane] = tighten(state[lane]);
                sum += state[lane];
            }
        }
    }
}

/// Both permutations, from a state that has had the first external layer and `rounds_done` full rounds.
/// Each half of a permutation is one turn of the loop, so that the code of a round exists only once.
#[cube]
pub fn finish_sponge(
    state: &mut Array<Element>,
    constants: &Constants,
    #[comptime] rounds_done: u32,
    #[comptime] plan: Plan,
) {
    let after_initial = comptime!(4 * LANES);
    let after_partial = comptime!(after_initial + PARTIAL_ROUNDS as usize);
    for half in constants.zero..4 {
        let is_initial = half % 2 == 0;
        let first = select(is_initial, 0usize, after_partial);
        for round in select(half == 0, rounds_done, 0u32)..4 {
            full_round(state, constants, first + LANES * round as usize, plan);
        }
        if is_initial {
            partial_rounds(state, constants, after_initial, plan);
        }
        if half == 1 {
            // The last block is the terminator and one element of padding.
            #[unroll]
            for lane in 0..LANES {
                state[lane] =
                    tighten(state[lane] + element(comptime!(i32::from(lane < 2)), 0i32, 0i32, 0i32));
            }
            external(state);
        }
    }
}
