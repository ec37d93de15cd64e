//! The start of a run: n's powers and their differences, by schoolbook arithmetic in base b².
//!
//! A limb is below 97², and a column sums at most ten products, so everything stays under 2^30.

use cubecl::prelude::*;

use super::buffers::input;
use super::plan::{Plan, Power};
use super::{digit_set, words};

/// One power of n, as it is stepped.
#[derive(CubeType)]
pub struct Stepped {
    /// The digits that move.
    pub low: Array<u32>,
    /// What takes `low` to the next n.
    pub step: Array<u32>,
    /// The set of the other digits.
    pub high: Array<u32>,
    /// What `high` becomes when `low` carries.
    pub high_after_carry: Array<u32>,
}

#[derive(CubeType)]
pub struct Seed {
    pub square: Stepped,
    pub cube: Stepped,
    /// 6n + 6, which takes the cube's step to the next n.
    pub cube_acceleration: Array<u32>,
}

#[cube]
pub fn seed(input: &Array<u32>, offset: u32, #[comptime] plan: Plan) -> Seed {
    let root_limbs = comptime!(plan.root_limbs());
    // Every value gets the cube's width in whole words. Unused limbs cost nothing once compiled.
    let limbs = comptime!(plan.cube.digits.div_ceil(4) * 2);

    let mut n = Array::<u32>::new(limbs);
    #[unroll]
    for limb in 0..limbs {
        if comptime!(limb < root_limbs) {
            n[limb] = input[input::START + limb];
        } else {
            n[limb] = 0;
        }
    }
    n[0] += offset;
    normalise(&mut n, root_limbs, plan);

    let square = times_root(&n, &n, root_limbs, limbs, plan);
    let cube = times_root(&square, &n, comptime!(2 * root_limbs), limbs, plan);

    let mut square_step = Array::<u32>::new(limbs);
    let mut cube_step = Array::<u32>::new(limbs);
    let mut cube_acceleration = Array::<u32>::new(limbs);
    #[unroll]
    for limb in 0..limbs {
        let one = comptime!(u32::from(limb == 0));
        square_step[limb] = 2 * n[limb] + one;
        cube_step[limb] = 3 * (square[limb] + n[limb]) + one;
        cube_acceleration[limb] = 6 * (n[limb] + one);
    }
    normalise(&mut square_step, limbs, plan);
    normalise(&mut cube_step, limbs, plan);
    normalise(&mut cube_acceleration, limbs, plan);

    Seed {
        square: stepped(&square, &square_step, plan.square, plan),
        cube: stepped(&cube, &cube_step, plan.cube, plan),
        cube_acceleration: words::pack(&cube_acceleration, plan.cube_step_moving, plan),
    }
}

#[cube]
fn normalise(columns: &mut Array<u32>, #[comptime] limbs: usize, #[comptime] plan: Plan) {
    let radix = comptime!(plan.base * plan.base);
    let mut carry = 0u32;
    #[unroll]
    for limb in 0..limbs {
        let column = columns[limb] + carry;
        carry = column / radix;
        columns[limb] = column - carry * radix;
    }
}

#[cube]
fn times_root(
    factor: &Array<u32>,
    n: &Array<u32>,
    #[comptime] factor_limbs: usize,
    #[comptime] limbs: usize,
    #[comptime] plan: Plan,
) -> Array<u32> {
    let mut product = Array::<u32>::new(limbs);
    #[unroll]
    for limb in 0..limbs {
        let first = comptime!((limb + 1).saturating_sub(factor_limbs));
        let end = comptime!(plan.root_limbs().min(limb + 1));
        let mut column = 0u32;
        #[unroll]
        for index in first..end {
            column += n[index] * factor[comptime!(limb - index)];
        }
        product[limb] = column;
    }
    normalise(&mut product, limbs, plan);
    product
}

#[cube]
fn stepped(
    value: &Array<u32>,
    step: &Array<u32>,
    #[comptime] power: Power,
    #[comptime] plan: Plan,
) -> Stepped {
    let mut high = digit_set::empty(plan);
    let mut high_after_carry = digit_set::empty(plan);
    let mut carry = 1u32;
    #[unroll]
    for position in power.moving..power.digits {
        let limb = value[comptime!(position / 2)];
        let digit = if comptime!(position % 2 == 0) { limb % plan.base } else { limb / plan.base };
        digit_set::insert(&mut high, digit, plan);
        let next = digit + carry;
        carry = u32::cast_from(next == plan.base);
        digit_set::insert(&mut high_after_carry, next - carry * plan.base, plan);
    }
    Stepped {
        low: words::pack(value, power.moving, plan),
        step: words::pack(step, power.moving, plan),
        high,
        high_after_carry,
    }
}
