//! The leading-digit filter. It loses no solution because a block's powers exceed those of its first number by no
//! more than a known reach. The leading digits that adding so much would not carry into, its certificate, are those
//! of every number in the block.

use cubecl::prelude::*;

use super::buffers::input;
use super::powers::{Place, whole};
use super::{Plan, Power};
use crate::nice::digit_set;
use crate::nice::limbs::{add_shared, digit};

/// Fills an empty set with the block's certificate, and says whether that has no repeat.
#[cube]
pub fn certify(
    input: &Array<u32>,
    top: u32,
    middle: u32,
    set: &mut Array<u32>,
    #[comptime] plan: Plan,
) -> bool {
    let first = whole(input, Place { top, middle, low: 0 }, plan);
    let length = gather_shared(set, &first.square, input[input::REACHES], plan.square, plan.base)
        + gather_shared(set, &first.cube, input[input::REACHES + 1], plan.cube, plan.base);
    digit_set::count(set, plan.base) == length
}

/// No reach comes near b³.
#[cube]
fn gather_shared(
    set: &mut Array<u32>,
    limbs: &Array<u32>,
    reach: u32,
    #[comptime] power: Power,
    #[comptime] base: u32,
) -> u32 {
    let below = digit(limbs, comptime!(power.high_from - 1), base) * base
        + digit(limbs, comptime!(power.high_from - 2), base);
    add_shared(set, limbs, power.high_from, power.digits, (below + reach) / comptime!(base * base), base)
}
