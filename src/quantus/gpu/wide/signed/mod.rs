//! Poseidon2 on elements of two signed words, which drops rare carries. It mines only the nonce line.

pub mod field;

use cubecl::prelude::*;
use kernels_u32::quantus::buffers::input;
use kernels_u32::quantus::frame::{Frame, coordinate};
use kernels_u32::quantus::schedule::{PARTIAL_ROUNDS, mix};
use qp_poseidon_core::Goldilocks;

use super::field::P;
use super::loose::{high, join, low, widen};
use super::{diagonal, fast, slope};
use crate::gpu::biases::{before_layers, product_bias, square_bias};
use crate::gpu::constants::{AFTER_PARTIAL_ROUNDS, Constants, LAYERS, SECOND_OPENING_LAYER};
use crate::{LANES, Walk};
use field::{Biases, SIGN, Signed, extend, fold, high_part, low_part, reduce, scale_and_add, seventh_power};

/// Where the parts of [`table`] lie, in words.
const BIASES: usize = fast::TABLE_END;
const FIRST_LAYER: usize = BIASES + 2 * 5;
const PARTIAL_BIASES: usize = FIRST_LAYER + 2 * LANES;
const LAYER_BIASES: usize = PARTIAL_BIASES + 4 * PARTIAL_ROUNDS;

pub fn table() -> Vec<u64> {
    let excess = Goldilocks::new(1 << 63) - Goldilocks::new(SIGN.into());
    let reduced = |addend: Goldilocks| product_bias(addend - excess);
    let layers = before_layers(&[LAYERS]);
    let mut table = [&reduced(Goldilocks::ZERO)[..], &[1 << 63], &square_bias(Goldilocks::ZERO)].concat();
    table.extend(layers[0].map(|constant| constant.as_canonical_u64()));
    table.extend(Constants::new().after_partial_sbox.into_iter().flat_map(reduced));
    table.extend(layers.into_iter().flatten().flat_map(product_bias));
    table
}

#[cube]
fn load(input: &Array<u32>, at: usize) -> u64 {
    join(input[at], input[at + 1])
}

#[derive(CubeType)]
struct State {
    lows: Array<u32>,
    highs: Array<u32>,
}

#[cube]
impl State {
    fn get(&self, #[comptime] lane: usize) -> Signed {
        Signed { low: self.lows[lane], high: self.highs[lane] }
    }

    fn set(&mut self, #[comptime] lane: usize, x: Signed) {
        self.lows[lane] = x.low;
        self.highs[lane] = x.high;
    }

    /// The external layer, on each part of the lanes apart.
    fn set_mixed(&mut self, lows: &mut Array<u64>, highs: &mut Array<u64>) {
        mix::<u64>(lows);
        mix::<u64>(highs);
        #[unroll]
        for lane in 0..LANES {
            self.set(lane, fold(lows[lane], highs[lane]));
        }
    }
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
    let biases = Biases {
        bottom: load(input, BIASES),
        top: load(input, BIASES + 2),
        cross: load(input, BIASES + 4),
        half_cross_of_square: load(input, BIASES + 6),
        after_square: load(input, BIASES + 8),
    };
    let mut state = State { lows: Array::<u32>::new(LANES), highs: Array::<u32>::new(LANES) };
    first_round(&mut state, input, coordinate, biases);
    for layer in input[input::ZERO] + 1..comptime!(LAYERS as u32) {
        if layer == comptime!(AFTER_PARTIAL_ROUNDS[0] as u32)
            || layer == comptime!(AFTER_PARTIAL_ROUNDS[1] as u32)
        {
            partial_rounds(&mut state, input, biases);
        }
        full_round(&mut state, input, layer, biases);
    }
    let lane = join(state.lows[0] ^ SIGN, state.highs[0] ^ SIGN);
    select(lane >= P, lane - P, lane)
}

/// The host has done the S-boxes of the lanes that do not move.
#[cube]
fn first_round(state: &mut State, input: &Array<u32>, coordinate: u32, biases: Biases) {
    let mut lows = Array::<u64>::new(LANES);
    let mut highs = Array::<u64>::new(LANES);
    #[unroll]
    for lane in 0..LANES {
        let opening_low = widen(input[comptime!(input::WIDE_OPENING_STATE + 2 * lane)]);
        let opening_high = widen(input[comptime!(input::WIDE_OPENING_STATE + 2 * lane + 1)]);
        let slope = comptime!(i64::from(slope(Walk::Line, lane)));
        if comptime!(slope == 0) {
            lows[lane] = opening_low + widen(input[comptime!(FIRST_LAYER + 2 * lane)]);
            highs[lane] = opening_high + widen(input[comptime!(FIRST_LAYER + 2 * lane + 1)]);
        } else {
            // 2φ moves from the high part to the low one, which then stays positive.
            let step = u64::cast_from(i64::cast_from(coordinate) * slope);
            let moved = opening_low + step + comptime!(u64::from(SIGN) + (2 << 32));
            let x = fold(moved, opening_high + comptime!(u64::from(SIGN) - 2));
            let at = comptime!(LAYER_BIASES + 4 * lane).runtime();
            let boxed = seventh_power(x, load(input, at), load(input, at + 2), biases);
            lows[lane] = widen(low_part(boxed));
            highs[lane] = high_part(boxed);
        }
    }
    state.set_mixed(&mut lows, &mut highs);
}

#[cube]
fn full_round(state: &mut State, input: &Array<u32>, layer: u32, biases: Biases) {
    let mut words = Array::<u32>::new(LANES);
    let mut highs = Array::<u64>::new(LANES);
    if layer == comptime!(SECOND_OPENING_LAYER as u32) {
        #[unroll]
        for lane in 0..LANES {
            words[lane] = state.lows[lane] ^ SIGN;
            highs[lane] = widen(state.highs[lane] ^ SIGN);
        }
    } else {
        #[unroll]
        for lane in 0..LANES {
            let at = LAYER_BIASES + 4 * (LANES * layer as usize + lane);
            let boxed = seventh_power(state.get(lane), load(input, at), load(input, at + 2), biases);
            words[lane] = low_part(boxed);
            highs[lane] = high_part(boxed);
        }
    }
    let mut lows = Array::<u64>::new(LANES);
    #[unroll]
    for lane in 0..LANES {
        lows[lane] = widen(words[lane]);
    }
    state.set_mixed(&mut lows, &mut highs);
}

/// The lanes' sum is never reduced: the products by constants start from it.
#[cube]
fn partial_rounds(state: &mut State, input: &Array<u32>, biases: Biases) {
    for round in input[input::ZERO]..comptime!(PARTIAL_ROUNDS as u32) {
        let at = PARTIAL_BIASES + 4 * round as usize;
        let boxed = reduce(seventh_power(state.get(0usize), load(input, at), load(input, at + 2), biases));
        state.set(0usize, boxed);
        let mut gained = biases.cross;
        let mut highs = biases.cross;
        // Lane 0 comes last, since it is the last to be ready.
        #[unroll]
        for turn in 1..comptime!(LANES + 1) {
            let x = state.get(comptime!(turn % LANES));
            gained += u64::cast_from(extend(x.low));
            highs += u64::cast_from(extend(x.high));
        }
        // The bias of 2^63 is its own negative.
        let lost = widen(SIGN.runtime()) - highs;
        #[unroll]
        for lane in 0..LANES {
            let scaled = scale_and_add(state.get(lane), gained, lost, comptime!(diagonal(lane)));
            state.set(lane, scaled);
        }
    }
}
