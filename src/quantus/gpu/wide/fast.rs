//! `cuda/search.cu` as a shader, with the arithmetic of [`super::loose`]. It mines only the nonce line.

use cubecl::prelude::*;
use kernels_u32::quantus::buffers::input;
use kernels_u32::quantus::frame::{Frame, coordinate};
use kernels_u32::quantus::schedule::{PARTIAL_ROUNDS, mix};

use super::field::{self, P, halves, plus};
use super::loose::{estimate, fold, high, low, sbox, scale_and_add};
use super::{Shape, diagonal, load, opening_state};
use crate::gpu::constants::{AFTER_PARTIAL_ROUNDS, Constants, LAYERS, SECOND_OPENING_LAYER};
use crate::{LANES, Walk};

const AFTER_PARTIAL_SBOX: usize = input::WORDS;
const BEFORE_LAYER: usize = AFTER_PARTIAL_SBOX + 2 * PARTIAL_ROUNDS;
pub const TABLE_END: usize = BEFORE_LAYER + 2 * LANES * LAYERS;
/// Of the external matrix.
const ROW_SUM: u32 = 28;

pub fn table() -> Vec<u64> {
    let Constants { before_layer, after_partial_sbox } = Constants::new();
    after_partial_sbox.iter().chain(before_layer.as_flattened()).map(|it| it.as_canonical_u64()).collect()
}

#[cube]
pub fn search(input: &Array<u32>, output: &mut Array<Atomic<u32>>) {
    let frame = Frame::open();
    if frame.offset < input[input::SIZE] {
        let lane = first_lane(input, coordinate(input, frame.offset, true));
        frame.count(input, output, low(lane), high(lane));
    }
    frame.close(output);
}

#[cube]
fn first_lane(input: &Array<u32>, coordinate: u32) -> u64 {
    let mut state = opening_state(input, coordinate, Walk::Line, Shape::Carries);
    #[unroll]
    for lane in 0..LANES {
        state[lane] = field::fold(plus(halves(state[lane]), load(input, BEFORE_LAYER + 2 * lane)));
    }
    for next in input[input::ZERO] + 1..comptime!(LAYERS as u32) {
        external(&mut state);
        if next == comptime!(AFTER_PARTIAL_ROUNDS[0] as u32)
            || next == comptime!(AFTER_PARTIAL_ROUNDS[1] as u32)
        {
            partial_rounds(&mut state, input);
        }
        if next != comptime!(SECOND_OPENING_LAYER as u32) {
            #[unroll]
            for lane in 0..LANES {
                let at = BEFORE_LAYER + 2 * (LANES * next as usize + lane);
                state[lane] = sbox(state[lane], input[at], input[at + 1]);
            }
        }
    }
    external(&mut state);
    select(state[0] >= P, state[0] - P, state[0])
}

#[cube]
fn external(state: &mut Array<u64>) {
    let mut estimates = Array::<u32>::new(LANES);
    #[unroll]
    for lane in 0..LANES {
        estimates[lane] = estimate(state[lane]);
    }
    mix::<u64>(state);
    mix::<u32>(&mut estimates);
    #[unroll]
    for lane in 0..LANES {
        state[lane] = fold(state[lane], estimates[lane], ROW_SUM);
    }
}

#[cube]
fn partial_rounds(state: &mut Array<u64>, input: &Array<u32>) {
    for round in input[input::ZERO]..comptime!(PARTIAL_ROUNDS as u32) {
        let at = AFTER_PARTIAL_SBOX + 2 * round as usize;
        state[0] = sbox(state[0], input[at], input[at + 1]);
        let mut sum = state[1];
        let mut estimates = estimate(sum);
        // Lane 0 comes last, since it is the last to be ready.
        #[unroll]
        for turn in 2..comptime!(LANES + 1) {
            let lane = comptime!(turn % LANES);
            sum += state[lane];
            estimates += estimate(state[lane]);
        }
        let total = fold(sum, estimates, comptime!(LANES as u32));
        #[unroll]
        for lane in 0..LANES {
            state[lane] = scale_and_add(state[lane], total, comptime!(diagonal(lane)));
        }
    }
}
