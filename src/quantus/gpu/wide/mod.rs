//! Poseidon2 for GPUs whose shaders have 64-bit integers. It shares its buffers and its frame with the
//! 32-bit kernel, and is exact. [`field`] has the arithmetic.

pub(super) mod field;

use cubecl::prelude::*;
use kernels_u32::Shader;
use kernels_u32::quantus::NONCES_PER_WORKGROUP;
use kernels_u32::quantus::buffers::input;
use kernels_u32::quantus::frame::{Frame, coordinate};
use qp_poseidon_core::poseidon2::MATRIX_DIAG;

use crate::gpu::tables::PARTIAL_ROUNDS;
use crate::{LANES, Walk};
use field::{P, Sum, fold, halves, multiply_add, plus, sbox};

pub const VARIANTS: [(&str, Shape); 2] = [("u64-carries", Shape::Carries), ("u64-apple", Shape::Apple)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// Finds carries by comparison, which a compiler can turn into carry flags.
    Carries,
    /// For GPUs with no carry flag and a small instruction cache: it compares nothing, and one S-box's code
    /// serves all twelve lanes.
    Apple,
}

pub fn shader(walk: Walk, shape: Shape) -> Shader {
    Shader::new(NONCES_PER_WORKGROUP, |scope, input, output| {
        search::expand(scope, input, output, walk, shape)
    })
}

#[cube]
fn search(
    input: &Array<u32>,
    output: &mut Array<Atomic<u32>>,
    #[comptime] walk: Walk,
    #[comptime] shape: Shape,
) {
    let frame = Frame::open();
    if frame.offset < input[input::SIZE] {
        let on_line = comptime!(walk == Walk::Line);
        let mut state = opening_state(input, coordinate(input, frame.offset, on_line), walk, shape);
        finish_sponge(&mut state, input, comptime!(u32::from(on_line)), shape);
        let lane = select(state[0] >= P, state[0] - P, state[0]);
        frame.count(input, output, u32::cast_from(lane), u32::cast_from(lane >> 32));
    }
    frame.close(output);
}

fn slope(walk: Walk, lane: usize) -> i32 {
    walk.slopes()[lane]
}

fn diagonal(lane: usize) -> u64 {
    MATRIX_DIAG[lane]
}

#[cube]
fn load(input: &Array<u32>, at: usize) -> Sum {
    Sum { low: u64::cast_from(input[at]), high: u64::cast_from(input[at + 1]) }
}

#[cube]
fn opening_state(
    input: &Array<u32>,
    coordinate: u32,
    #[comptime] walk: Walk,
    #[comptime] shape: Shape,
) -> Array<u64> {
    let mut state = Array::<u64>::new(LANES);
    #[unroll]
    for lane in 0..LANES {
        let slope = comptime!(slope(walk, lane));
        let step = u64::cast_from(coordinate) * comptime!(u64::from(slope.unsigned_abs()));
        let moved = if comptime!(slope < 0) { P - step } else { step };
        state[lane] = fold(plus(load(input, comptime!(input::WIDE_OPENING_STATE + 2 * lane)), halves(moved)));
        // On the line, the host has done the first round's S-boxes for the ten lanes that do not move.
        if comptime!(walk == Walk::Line && slope != 0) {
            state[lane] = sbox(state[lane], shape);
        }
    }
    if comptime!(walk == Walk::Line) {
        external(&mut state);
    }
    state
}

/// Each half of a lane is mixed on its own. A row sums to 28, so nothing nears 2^64.
#[cube]
fn external(state: &mut Array<u64>) {
    let mut low = Array::<u64>::new(LANES);
    let mut high = Array::<u64>::new(LANES);
    #[unroll]
    for lane in 0..LANES {
        let both = halves(state[lane]);
        low[lane] = both.low;
        high[lane] = both.high;
    }
    mix(&mut low);
    mix(&mut high);
    #[unroll]
    for lane in 0..LANES {
        state[lane] = fold(Sum { low: low[lane], high: high[lane] });
    }
}

#[cube]
fn mix(values: &mut Array<u64>) {
    #[unroll]
    for group in 0..3usize {
        let first = comptime!(4 * group);
        let a = values[first];
        let b = values[first + 1];
        let c = values[first + 2];
        let d = values[first + 3];
        let all = a + b + c + d;
        values[first] = all + b + (a + b);
        values[first + 1] = all + b + (c + c);
        values[first + 2] = all + d + (c + d);
        values[first + 3] = all + d + (a + a);
    }
    #[unroll]
    for position in 0..4usize {
        let sum = values[position] + values[position + 4] + values[position + 8];
        #[unroll]
        for group in 0..3usize {
            values[4 * group + position] += sum;
        }
    }
}

/// The loop rotates the state, so that its indices stay constant.
#[cube]
fn full_round(state: &mut Array<u64>, input: &Array<u32>, cursor: usize, #[comptime] shape: Shape) {
    let at_once = comptime!(if shape == Shape::Apple { 1usize } else { 4usize });
    for turn in input[input::ZERO]..comptime!((LANES / at_once) as u32) {
        #[unroll]
        for lane in 0..at_once {
            let constant = load(input, cursor + 2 * (at_once * turn as usize + lane));
            let boxed = sbox(fold(plus(halves(state[0]), constant)), shape);
            #[unroll]
            for next in 1..LANES {
                state[next - 1] = state[next];
            }
            state[LANES - 1] = boxed;
        }
    }
    external(state);
}

#[cube]
fn partial_rounds(state: &mut Array<u64>, input: &Array<u32>, cursor: usize, #[comptime] shape: Shape) {
    for round in input[input::ZERO]..comptime!(PARTIAL_ROUNDS as u32) {
        state[0] = sbox(fold(plus(halves(state[0]), load(input, cursor + 2 * round as usize))), shape);
        let mut low = 0u64;
        let mut high = 0u64;
        #[unroll]
        for lane in 0..LANES {
            let both = halves(state[lane]);
            low += both.low;
            high += both.high;
        }
        let sum = fold(Sum { low, high });
        #[unroll]
        for lane in 0..LANES {
            state[lane] = multiply_add(state[lane], comptime!(diagonal(lane)).runtime(), sum, shape);
        }
    }
}

/// Both permutations, from a state that has had the first external layer and `rounds_done` full rounds.
#[cube]
fn finish_sponge(
    state: &mut Array<u64>,
    input: &Array<u32>,
    #[comptime] rounds_done: u32,
    #[comptime] shape: Shape,
) {
    let after_initial = comptime!(input::WIDE_CONSTANTS + 2 * 4 * LANES);
    let after_partial = comptime!(after_initial + 2 * PARTIAL_ROUNDS);
    for half in input[input::ZERO]..4 {
        let is_initial = half % 2 == 0;
        let constants = select(is_initial, input::WIDE_CONSTANTS, after_partial);
        for round in select(half == 0, rounds_done, 0u32)..4 {
            full_round(state, input, constants + 2 * LANES * round as usize, shape);
        }
        if is_initial {
            partial_rounds(state, input, after_initial, shape);
        }
        if half == 1 {
            // The last block is the terminator and one element of padding.
            #[unroll]
            for lane in 0..2usize {
                state[lane] = fold(plus(halves(state[lane]), halves(1u64)));
            }
            external(state);
        }
    }
}
