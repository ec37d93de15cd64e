//! A number and its powers, in limbs of two digits.

use cubecl::prelude::*;

use super::Plan;
use super::buffers::input;
use crate::nice::limbs::multiply;

/// A low as two limbs. Where only the second varies, the compiler can keep all that follows from the first.
#[derive(CubeType, Clone, Copy)]
pub struct Low {
    pub first: u32,
    pub second: u32,
}

#[cube]
pub fn split(low: u32, #[comptime] plan: Plan) -> Low {
    Low { first: low % comptime!(plan.radix()), second: low / comptime!(plan.radix()) }
}

#[derive(CubeType)]
pub struct Powers {
    pub n: Array<u32>,
    pub square: Array<u32>,
    pub cube: Array<u32>,
}

#[cube]
pub fn whole(input: &Array<u32>, top: u32, low: Low, #[comptime] plan: Plan) -> Powers {
    let mut n = below_top(input, low, plan.root_limbs, plan);
    let first_whole_limb = comptime!(plan.residue_digits / 2);
    let mut rest = top;
    if comptime!(plan.residue_digits.is_multiple_of(2)) {
        n[comptime!(first_whole_limb - 1)] += top % plan.base * plan.base;
        rest = top / plan.base;
    }
    #[unroll]
    for limb in first_whole_limb..plan.root_limbs {
        n[limb] = rest % comptime!(plan.radix());
        rest /= comptime!(plan.radix());
    }
    let square_limbs = comptime!(plan.square.digits.div_ceil(2));
    let cube_limbs = comptime!(plan.cube.digits.div_ceil(2));
    let square = multiply(&n, plan.root_limbs, &n, plan.root_limbs, square_limbs, plan.base);
    let cube = multiply(&n, plan.root_limbs, &square, square_limbs, cube_limbs, plan.base);
    Powers { n, square, cube }
}

/// At least this many of the powers' lowest digits, under the top 0.
#[cube]
pub fn lowest(input: &Array<u32>, low: Low, #[comptime] digits: usize, #[comptime] plan: Plan) -> Powers {
    let root_limbs = comptime!(plan.residue_digits / 2);
    let limbs = comptime!(digits.div_ceil(2));
    let n = below_top(input, low, root_limbs, plan);
    let square = multiply(&n, root_limbs, &n, root_limbs, limbs, plan.base);
    let cube = multiply(&n, root_limbs, &square, limbs, limbs, plan.base);
    Powers { n, square, cube }
}

/// The slice and the low have no digit's position in common, so nothing carries.
#[cube]
fn below_top(input: &Array<u32>, low: Low, #[comptime] limbs: usize, #[comptime] plan: Plan) -> Array<u32> {
    let mut n = Array::<u32>::new(limbs);
    n[0] = low.first;
    n[1] = low.second;
    if comptime!(plan.block_digits == 3) {
        n[1] += input[input::SLICE + 1];
    }
    #[unroll]
    for limb in 2..comptime!(plan.residue_digits / 2) {
        n[limb] = input[input::SLICE + limb];
    }
    n
}
