//! The start of a run: n's powers and their differences.

use cubecl::prelude::*;

use super::buffers::input;
use super::limbs::{multiply, normalise};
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
    normalise(&mut n, root_limbs, plan.base);

    let square = multiply(&n, root_limbs, &n, root_limbs, limbs, plan.base);
    let cube = multiply(&n, root_limbs, &square, comptime!(2 * root_limbs), limbs, plan.base);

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
    normalise(&mut square_step, limbs, plan.base);
    normalise(&mut cube_step, limbs, plan.base);
    normalise(&mut cube_acceleration, limbs, plan.base);

    Seed {
        square: stepped(&square, &square_step, plan.square, plan),
        cube: stepped(&cube, &cube_step, plan.cube, plan),
        cube_acceleration: words::pack(&cube_acceleration, plan.cube_step_moving, plan),
    }
}

#[cube]
fn stepped(
    value: &Array<u32>,
    step: &Array<u32>,
    #[comptime] power: Power,
    #[comptime] plan: Plan,
) -> Stepped {
    let mut high = digit_set::empty(plan.base);
    let mut high_after_carry = digit_set::empty(plan.base);
    let mut carry = 1u32;
    #[unroll]
    for position in power.moving..power.digits {
        let limb = value[comptime!(position / 2)];
        let digit = if comptime!(position % 2 == 0) { limb % plan.base } else { limb / plan.base };
        digit_set::insert(&mut high, digit, plan.base);
        let next = digit + carry;
        carry = u32::cast_from(next == plan.base);
        digit_set::insert(&mut high_after_carry, next - carry * plan.base, plan.base);
    }
    Stepped {
        low: words::pack(value, power.moving, plan),
        step: words::pack(step, power.moving, plan),
        high,
        high_after_carry,
    }
}
