//! Poseidon2 for GPUs whose shaders have 64-bit integers. It shares its buffers and its frame with the
//! 32-bit kernel. Here it is exact, with the arithmetic of [`field`], while [`fast`] and [`signed`] drop rare carries.

mod fast;
pub(super) mod field;
pub(super) mod loose;
pub(super) mod signed;

use std::sync::{Arc, LazyLock};

use cubecl::prelude::*;
use kernels_u32::Shader;
use kernels_u32::quantus::NONCES_PER_WORKGROUP;
use kernels_u32::quantus::buffers::input;
use kernels_u32::quantus::frame::{Frame, coordinate};
use kernels_u32::quantus::schedule::{PARTIAL_ROUNDS, Rounds, finish_sponge, mix};
use qp_poseidon_core::poseidon2::MATRIX_DIAG;

use crate::{LANES, Walk};
use field::{P, Sum, fold, halves, multiply_add, plus, sbox};

pub const SIGNED: &str = "u64-signed";
pub const FAST: &str = "u64-fast";
pub const VARIANTS: [(&str, Shape); 2] = [("u64-carries", Shape::Carries), ("u64-apple", Shape::Apple)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// Finds carries by comparison, which a compiler can turn into carry flags.
    Carries,
    /// For GPUs with no carry flag and a small instruction cache: it compares nothing, and one S-box's code
    /// serves all twelve lanes.
    Apple,
}

/// The constants of the kernels that drop carries.
pub static TABLE: LazyLock<Arc<[u32]>> = LazyLock::new(|| {
    let numbers = fast::table().into_iter().chain(signed::table());
    numbers.flat_map(|number| [number as u32, (number >> 32) as u32]).collect()
});

/// Consecutive nonces are for scans and the captcha service, where no hit may be missed.
pub fn kernels(walk: Walk) -> impl Iterator<Item = &'static str> {
    [SIGNED, FAST].into_iter().filter(move |_| walk == Walk::Line).chain(VARIANTS.map(|(name, _)| name))
}

pub fn shader(walk: Walk, kernel: &str) -> Option<Shader> {
    if kernel == SIGNED {
        return Some(Shader::new(NONCES_PER_WORKGROUP, signed::search::expand));
    }
    if kernel == FAST {
        return Some(Shader::new(NONCES_PER_WORKGROUP, fast::search::expand));
    }
    let (_, shape) = VARIANTS.into_iter().find(|&(name, _)| name == kernel)?;
    Some(Shader::new(NONCES_PER_WORKGROUP, |scope, input, output| {
        search::expand(scope, input, output, walk, shape)
    }))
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
        if comptime!(on_line) {
            external(&mut state);
        }
        finish_sponge::<u64, Wide>(&Wide { shape }, &mut state, input, comptime!(u32::from(on_line)));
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
    mix::<u64>(&mut low);
    mix::<u64>(&mut high);
    #[unroll]
    for lane in 0..LANES {
        state[lane] = fold(Sum { low: low[lane], high: high[lane] });
    }
}

#[derive(CubeType)]
struct Wide {
    #[cube(comptime)]
    shape: Shape,
}

#[cube]
impl Rounds<u64> for Wide {
    fn zero(_this: &Self, input: &Array<u32>) -> u32 {
        input[input::ZERO]
    }

    /// The loop rotates the state, so that its indices stay constant.
    fn full(this: &Self, state: &mut Array<u64>, input: &Array<u32>, first: usize) {
        let cursor = input::WIDE_CONSTANTS + 2 * first;
        let shape = comptime!(this.shape);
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

    fn all_partial(this: &Self, state: &mut Array<u64>, input: &Array<u32>, first: usize) {
        let cursor = input::WIDE_CONSTANTS + 2 * first;
        let shape = comptime!(this.shape);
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

    fn absorb_padding(_this: &Self, state: &mut Array<u64>) {
        #[unroll]
        for lane in 0..2usize {
            state[lane] = fold(plus(halves(state[lane]), halves(1u64)));
        }
        external(state);
    }
}
