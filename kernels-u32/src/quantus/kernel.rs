//! The kernel's entry point: one nonce a thread, and no early exit.

use cubecl::prelude::*;

use super::buffers::input;
use super::field::{Element, Words, canonical, element, sbox, to_summand};
use super::frame::{Frame, coordinate};
use super::permutation::{Constants, load};
use super::schedule::{finish_sponge, mix};
use super::{LANES, Plan};

#[cube]
pub fn search(input: &Array<u32>, output: &mut Array<Atomic<u32>>, #[comptime] plan: Plan) {
    let constants = Constants::fill(input, plan);
    let frame = Frame::open();
    if frame.offset < input[input::SIZE] {
        let lane = first_lane(input, &constants, coordinate(input, frame.offset, plan.on_line), plan);
        frame.count(input, output, lane.low, lane.high);
    }
    frame.close(output);
}

fn slope(plan: Plan, lane: usize) -> i32 {
    plan.slopes[lane]
}

#[cube]
fn first_lane(input: &Array<u32>, constants: &Constants, coordinate: u32, #[comptime] plan: Plan) -> Words {
    let limbs = element(i32::cast_from(coordinate & 0xff_ffff), i32::cast_from(coordinate >> 24), 0i32, 0i32);

    let mut state = Array::<Element>::new(LANES);
    #[unroll]
    for lane in 0..LANES {
        let slope = comptime!(slope(plan, lane));
        state[lane] = load(input, comptime!(input::OPENING_STATE + 3 * lane)) + limbs * Element::new(slope);
        // On the line, the host has done the first round's S-boxes for the ten lanes that do not move.
        if comptime!(plan.on_line && slope != 0) {
            state[lane] = to_summand(sbox(state[lane], plan.arithmetic), plan.arithmetic);
        }
    }
    if comptime!(plan.on_line) {
        mix::<Element>(&mut state);
    }
    finish_sponge::<Element, Constants>(constants, &mut state, input, comptime!(u32::from(plan.on_line)));
    canonical(state[0])
}
