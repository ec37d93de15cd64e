//! The middle-digit filter. `cpu/middle.rs` has the method and its bounds.

use cubecl::prelude::*;

use super::Plan;
use super::powers::Powers;
use crate::nice::limbs::digit;

/// Digits k and k + 1 of each power, as fractions of 2^32 that are linear in the top.
#[derive(CubeType)]
pub struct Lines {
    starts: Array<u32>,
    slopes: Array<u32>,
}

#[cube]
impl Lines {
    pub fn new(at_top_0: &Powers, #[comptime] plan: Plan) -> Lines {
        let mut starts = Array::<u32>::new(2usize);
        let mut slopes = Array::<u32>::new(2usize);
        starts[0] = start(&at_top_0.square, plan);
        starts[1] = start(&at_top_0.cube, plan);
        slopes[0] = slope(2 * at_top_0.n[0], plan);
        slopes[1] = slope(3 * at_top_0.square[0], plan);
        Lines { starts, slopes }
    }

    /// Whether none of the four has been seen. It is cheaper to leave a repeat among them to the final test.
    pub fn fits(&self, top: u32, seen: &Array<u32>, #[comptime] plan: Plan) -> bool {
        let mut clashes = 0u32;
        #[unroll]
        for power in 0..2usize {
            let fraction = self.starts[power] + self.slopes[power] * top;
            let first = next_digit(fraction, plan);
            clashes |= from_digit(seen, first.digit, plan)
                | from_digit(seen, next_digit(first.rest, plan).digit, plan);
        }
        // Given `clashes & 1`, NVIDIA's compiler tests each of the four apart.
        clashes.reverse_bits() < 1 << 31
    }
}

fn step(plan: Plan) -> u32 {
    ((1u64 << 32) / u64::from(plan.radix())) as u32
}

#[cube]
fn start(limbs: &Array<u32>, #[comptime] plan: Plan) -> u32 {
    let k = plan.digits_below_top;
    let value = if comptime!(k.is_multiple_of(2)) {
        limbs[comptime!(k / 2)]
    } else {
        digit(limbs, comptime!(k + 1), plan.base) * plan.base + digit(limbs, k, plan.base)
    };
    value * comptime!(step(plan)) + comptime!(step(plan) / 2)
}

#[cube]
fn slope(value: u32, #[comptime] plan: Plan) -> u32 {
    let rest = comptime!(step(plan).wrapping_mul(plan.radix()).wrapping_neg());
    value * comptime!(step(plan)) + value * rest / comptime!(plan.radix())
}

#[derive(CubeType)]
struct Expansion {
    digit: u32,
    rest: u32,
}

#[cube]
fn next_digit(fraction: u32, #[comptime] plan: Plan) -> Expansion {
    if comptime!(plan.is_cuda) {
        let product = u64::cast_from(fraction) * comptime!(u64::from(plan.base));
        Expansion { digit: u32::cast_from(product >> 32), rest: u32::cast_from(product) }
    } else {
        Expansion { digit: ((fraction >> 7) * plan.base) >> 25, rest: fraction * plan.base }
    }
}

/// The set, with this digit's bit the lowest.
#[cube]
fn from_digit(set: &Array<u32>, digit: u32, #[comptime] plan: Plan) -> u32 {
    if comptime!(plan.is_cuda && plan.words() == 2) {
        u32::cast_from((u64::cast_from(set[1]) << 32 | u64::cast_from(set[0])) >> u64::cast_from(digit))
    } else {
        let mut word = set[0];
        #[unroll]
        for higher in 1..comptime!(plan.words()) {
            word = select(digit >= comptime!(32 * higher as u32), set[higher], word);
        }
        word >> (digit & 31)
    }
}
