//! A number and its powers, in limbs of two digits, and the sets of their digits.

use cubecl::prelude::*;

use super::Plan;
use super::buffers::input;
use crate::nice::digit_set;
use crate::nice::limbs::{digit, multiply, normalise};

/// A number, counted from the origin. The stride has no middle, and gives 0.
#[derive(CubeType, Clone, Copy)]
pub struct Place {
    pub top: u32,
    pub middle: u32,
    pub low: u32,
}

#[derive(CubeType)]
pub struct Powers {
    pub n: Array<u32>,
    pub square: Array<u32>,
    pub cube: Array<u32>,
}

#[cube]
pub fn whole(input: &Array<u32>, place: Place, #[comptime] plan: Plan) -> Powers {
    let square_limbs = comptime!(plan.square.digits.div_ceil(2));
    let n = number(input, place, plan.root_limbs, plan);
    let square = multiply(&n, plan.root_limbs, &n, plan.root_limbs, square_limbs, plan.base);
    let cube = multiply(
        &n,
        plan.root_limbs,
        &square,
        square_limbs,
        comptime!(plan.cube.digits.div_ceil(2)),
        plan.base,
    );
    Powers { n, square, cube }
}

/// Only the lowest limbs of each.
#[cube]
pub fn lowest(input: &Array<u32>, place: Place, #[comptime] limbs: usize, #[comptime] plan: Plan) -> Powers {
    let n = number(input, place, limbs, plan);
    let square = multiply(&n, limbs, &n, limbs, limbs, plan.base);
    let cube = multiply(&n, limbs, &square, limbs, limbs, plan.base);
    Powers { n, square, cube }
}

#[cube]
fn number(input: &Array<u32>, place: Place, #[comptime] limbs: usize, #[comptime] plan: Plan) -> Array<u32> {
    let mut n = Array::<u32>::new(limbs);
    let top_limb = comptime!(plan.digits_below_top / 2);
    #[unroll]
    for limb in 0..limbs {
        n[limb] = if comptime!(limb < top_limb) { 0u32.runtime() } else { input[input::ORIGIN + limb] };
        if comptime!(limb == 0) {
            n[limb] += place.low;
        }
        if comptime!(limb == 1) {
            n[limb] += place.middle * plan.base;
        }
        if comptime!(limb == top_limb) {
            n[limb] += place.top * comptime!(plan.base.pow(plan.digits_below_top as u32 % 2));
        }
    }
    normalise(&mut n, limbs, plan.base);
    n
}

/// Adds the digits from position 0, with [`digit_set::add`].
#[cube]
pub fn add_lowest(
    set: &mut Array<u32>,
    limbs: &Array<u32>,
    #[comptime] digits: usize,
    #[comptime] base: u32,
) {
    #[unroll]
    for position in 0..digits {
        digit_set::add(set, digit(limbs, position, base), 1u32, base);
    }
}
