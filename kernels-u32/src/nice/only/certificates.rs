//! The leading-digit filter. It loses no solution because powers rise with n: the leading digits that a block's
//! first and last numbers share, its certificate, are those of every number in it.

use cubecl::prelude::*;

use super::powers::{Place, digit, whole};
use super::{Plan, Power};
use crate::nice::digit_set;

/// Fills an empty set with the block's certificate, and says whether that has no repeat.
#[cube]
pub fn certify(
    input: &Array<u32>,
    top: u32,
    middle: u32,
    set: &mut Array<u32>,
    #[comptime] plan: Plan,
) -> bool {
    let last_low = comptime!(plan.lows - 1).runtime();
    let first = whole(input, Place { top, middle, low: 0 }, plan);
    let last = whole(input, Place { top, middle, low: last_low }, plan);
    let length = gather_shared(set, &first.square, &last.square, plan.square, plan.base)
        + gather_shared(set, &first.cube, &last.cube, plan.cube, plan.base);
    digit_set::count(set, plan.base) == length
}

/// Returns how many digits it has inserted.
#[cube]
fn gather_shared(
    set: &mut Array<u32>,
    first: &Array<u32>,
    last: &Array<u32>,
    #[comptime] power: Power,
    #[comptime] base: u32,
) -> u32 {
    let mut is_shared = u32::cast_from(digit(first, power.digits, base) == digit(last, power.digits, base));
    let mut length = 0u32;
    #[unroll]
    for below_top in 0..comptime!(power.digits - power.high_from) {
        let position = comptime!(power.digits - 1 - below_top);
        let candidate = digit(first, position, base);
        is_shared = select(candidate == digit(last, position, base), is_shared, 0);
        digit_set::insert_if(set, candidate, is_shared, base);
        length += is_shared;
    }
    length
}
