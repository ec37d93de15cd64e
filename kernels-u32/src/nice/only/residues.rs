//! The low-digit filter. It loses no solution because n modulo b^k fixes the lowest k digits of both powers.

use cubecl::prelude::*;

use super::Plan;
use super::powers::{Powers, add_lowest};
use crate::nice::digit_set;

/// The digits that the part of n below its top fixes.
#[cube]
pub fn digits(powers: &Powers, #[comptime] plan: Plan) -> Array<u32> {
    let mut set = digit_set::empty(plan.base);
    add_lowest(&mut set, &powers.square, plan.digits_below_top, plan.base);
    add_lowest(&mut set, &powers.cube, plan.digits_below_top, plan.base);
    set
}

/// Whether those have no repeat, and are none of the digits that n has elsewhere.
#[cube]
pub fn fits(powers: &Powers, taken: &Array<u32>, #[comptime] plan: Plan) -> bool {
    let all = digit_set::union(&digits(powers, plan), taken, plan.base);
    digit_set::count(&all, plan.base)
        == digit_set::count(taken, plan.base) + comptime!(2 * plan.digits_below_top as u32)
}
