//! Products by constants with no masks, for the lanes that a partial round's S-box leaves alone.
//!
//! Such a lane is three signed limbs, worth 1, 2^21 and 2^42. The limbs that are worth a multiple of p make a lattice,
//! with the basis (2^21, -1, 0), (0, 2^21, -1) and (1, -2^11, 2^22). Taking the nearest point of it from a product
//! leaves small limbs again. Floats find that point, and wrapping integers the difference. So a float's error never
//! changes the value, and only makes the limbs a little larger.
//!
//! The one condition is that each of the point's coordinates stays under 2^22, which is all that `nearest` can round.
//! It holds for Poseidon2's constants where floats round to nearest, fused or not, in any order of additions:
//! `tests.rs` works out the bounds. WGSL allows other rounding, and a device that truncates
//! gets every hash wrong here, so that its self-test passes this kernel over.

pub mod rounds;
#[cfg(test)]
mod tests;

use cubecl::prelude::*;

use super::Plan;
use super::field::{Element, element};

const P: i128 = (1 << 64) - (1 << 32) + 1;
/// The length of each basis vector, near enough.
const STEPS: [f64; 3] = [(1 << 21) as f64, (1 << 21) as f64, (1 << 22) as f64];
/// A float this large has no fraction, so its low bits count whole numbers. Its own 22 lowest are zeros.
const ROUNDER: f32 = (3 << 22) as f32;

/// The limbs of the lane's diagonal constant, times the worth of one limb of its factor.
fn constant(plan: Plan, lane: usize, factor_limb: usize) -> [i32; 3] {
    let diagonal =
        plan.diagonal[lane][0].iter().rev().fold(0, |value, &limb| (value << 24) + i128::from(limb));
    let value = ((diagonal << (21 * factor_limb)) + P / 2).rem_euclid(P) - P / 2;
    let raised = value + (1 << 20) + (1 << 41);
    let balanced = |shift: u32| (raised >> shift & 0x1f_ffff) as i32 - (1 << 20);
    [balanced(0), balanced(21), (raised >> 42) as i32]
}

/// The limbs' coordinates in the lattice's basis, each times its step.
fn coordinates(limbs: [i32; 3]) -> [f64; 3] {
    let [low, middle, high] = limbs.map(f64::from);
    let third = (low + STEPS[0] * (middle + STEPS[1] * high)) / P as f64;
    let first = low - third;
    [first, middle + first / STEPS[0] + third * 2048.0, third * STEPS[2]]
}

/// From a short element. The third limb may be nearly as large as a loose one.
#[cube]
fn from_short(x: Element) -> Element {
    element(x[0], x[1] << 3, x[2] << 6, 0i32)
}

/// Back to limbs of 24 bits, with no fourth.
#[cube]
fn to_element(x: Element) -> Element {
    element(x[0] + ((x[1] & 7) << 21), (x[1] >> 3) + ((x[2] & 63) << 18), x[2] >> 6, 0i32)
}

/// A limb mod 2^32, and an estimate of what [`coordinates`] would give in its place.
#[derive(CubeType, Clone, Copy)]
struct Column {
    low: i32,
    estimate: f32,
}

#[derive(CubeType, Clone, Copy)]
struct Unreduced {
    first: Column,
    second: Column,
    third: Column,
}

/// The estimate in whole steps, plus the bits of `ROUNDER`.
#[cube]
fn nearest(estimate: f32, #[comptime] limb: usize) -> i32 {
    i32::reinterpret(fma(estimate, comptime!((1.0 / STEPS[limb]) as f32).runtime(), ROUNDER.runtime()))
}

/// Takes a sum of lanes, with at most one [`from_short`] among them. The terms of the coordinates that this leaves out
/// come to less than 2^-11 of a step.
#[cube]
fn unreduced(x: Element) -> Unreduced {
    // The workgroup's z is 0, so this rounds a value just below zero. It gives `ROUNDER`'s bits unless floats truncate.
    let excess = nearest(f32::cast_from(CUBE_POS_Z) - 1.0, 0usize);
    let third = f32::cast_from(x[2]);
    Unreduced {
        first: Column { low: x[0] + excess, estimate: f32::cast_from(x[0]) },
        second: Column {
            low: x[1] - excess,
            estimate: fma(third, comptime!(1.0f32 / 2048.0).runtime(), f32::cast_from(x[1])),
        },
        third: Column { low: x[2] - excess, estimate: third },
    }
}

/// The shifts lose `ROUNDER`'s bits, and [`unreduced`] has allowed for them in the other terms.
#[cube]
fn reduce(x: Unreduced) -> Element {
    let first = nearest(x.first.estimate, 0usize);
    let second = nearest(x.second.estimate, 1usize);
    let third = nearest(x.third.estimate, 2usize);
    element(
        x.first.low - (first << 21) - third,
        x.second.low - (second << 21) + first + (third << 11),
        x.third.low - (third << 22) + second,
        0i32,
    )
}

#[cube]
fn column(
    x: Element,
    addend: Column,
    #[comptime] lane: usize,
    #[comptime] limb: usize,
    #[comptime] plan: Plan,
) -> Column {
    let mut low = addend.low;
    let mut estimate = addend.estimate;
    #[unroll]
    for factor_limb in 0..3usize {
        let whole = comptime!(constant(plan, lane, factor_limb)[limb]);
        let coordinate = comptime!(coordinates(constant(plan, lane, factor_limb))[limb] as f32);
        low += x[factor_limb] * whole.runtime();
        estimate = fma(f32::cast_from(x[factor_limb]), coordinate.runtime(), estimate);
    }
    Column { low, estimate }
}

/// A reduced x times the lane's diagonal constant, plus the addend, reduced.
#[cube]
fn scale_and_add(x: Element, addend: Unreduced, #[comptime] lane: usize, #[comptime] plan: Plan) -> Element {
    reduce(Unreduced {
        first: column(x, addend.first, lane, 0usize, plan),
        second: column(x, addend.second, lane, 1usize, plan),
        third: column(x, addend.third, lane, 2usize, plan),
    })
}
