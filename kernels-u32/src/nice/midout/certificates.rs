//! A block's certificate: the leading digits that the powers of its first and last numbers share.
//!
//! They are those of the first that adding the block's growth does not carry into. Floats nearly always tell how much
//! it carries, and where they leave any doubt the last number's powers are worked out too. So the result is exact.

use cubecl::prelude::*;

use super::numbers::{split, whole};
use super::sums::{Sums, hidden_one};
use super::{Plan, Power};
use crate::nice::digit_set;
use crate::nice::limbs::digit;

/// An estimate is below 20. Its three limbs of n, its three digits of the power and its roundings leave it within
/// a quarter of this, in any base from 40 up.
const DOUBT: f32 = 1.0 / 4096.0;
/// A carry gets past so many digits in only about one block in b².
const NEAR_DIGITS: usize = 3;

/// Fills a set with the block's certificate, and says whether that has no repeat.
#[cube]
pub fn certify(input: &Array<u32>, top: u32, set: &mut Array<u32>, #[comptime] plan: Plan) -> bool {
    let first = whole(input, top, split(0u32.runtime(), plan), plan);
    let mut n = f32::cast_from(first.n[comptime!(plan.root_limbs - 3)]);
    #[unroll]
    for limb in comptime!(plan.root_limbs - 2)..plan.root_limbs {
        n = n * comptime!(1.0 / plan.radix() as f32) + f32::cast_from(first.n[limb]);
    }
    let square = below(&first.square, plan.square, plan.base) + n * comptime!(growth(2, plan.square, plan));
    let cube = below(&first.cube, plan.cube, plan.base) + n * n * comptime!(growth(3, plan.cube, plan));

    let mut square_carry = u32::cast_from(square);
    let mut cube_carry = u32::cast_from(cube);
    if is_in_doubt(square) || is_in_doubt(cube) {
        let last = whole(input, top, split(comptime!(plan.lows() - 1).runtime(), plan), plan);
        square_carry = carried(&first.square, &last.square, plan.square, plan.base);
        cube_carry = carried(&first.cube, &last.cube, plan.cube, plan.base);
    }
    let mut sums = Sums::new(hidden_one(input));
    let length = add_shared(&mut sums, &first.square, square_carry, plan.square, plan.base)
        + add_shared(&mut sums, &first.cube, cube_carry, plan.cube, plan.base);
    digit_set::copy(set, &sums.set(plan.base), plan.base);
    digit_set::count(set, plan.base) == length
}

/// Adds the digits that a carry of less than b into the lowest does not reach, and returns how many they are.
/// The far ones are added unseen, and taken out again if it does get to them.
#[cube]
fn add_shared(
    sums: &mut Sums,
    limbs: &Array<u32>,
    first_carry: u32,
    #[comptime] power: Power,
    #[comptime] base: u32,
) -> u32 {
    let far_from = comptime!(power.digits.min(power.high_from + NEAR_DIGITS));
    let mut carry = first_carry;
    let mut length = comptime!((power.digits - far_from) as u32).runtime();
    #[unroll]
    for position in power.high_from..far_from {
        let near = digit(limbs, position, base);
        let is_shared = u32::cast_from(carry == 0);
        sums.add_times(near, is_shared, base);
        length += is_shared;
        carry = u32::cast_from(near + carry >= base);
    }
    #[unroll]
    for position in far_from..power.digits {
        sums.add(digit(limbs, position, base), base);
    }
    if carry != 0 {
        #[unroll]
        for position in far_from..power.digits {
            let far = digit(limbs, position, base);
            sums.add_times(far, carry * u32::MAX, base);
            length -= carry;
            carry = u32::cast_from(far + carry >= base);
        }
    }
    length
}

/// Across a block, a power grows by its derivative times b^f − 1. This is that in units of the lowest digit that
/// can be shared, for an n whose highest limb is 1 and whose others are 0.
fn growth(exponent: i32, power: Power, plan: Plan) -> f32 {
    let digits = 2 * (plan.root_limbs as i32 - 1) * (exponent - 1) - power.high_from as i32;
    (f64::from(exponent) * f64::from(plan.lows() - 1) * f64::from(plan.base).powi(digits)) as f32
}

/// What lies below the lowest digit that can be shared, as a fraction of it.
#[cube]
fn below(limbs: &Array<u32>, #[comptime] power: Power, #[comptime] base: u32) -> f32 {
    let radix = comptime!(base * base);
    let limb = comptime!(power.high_from / 2);
    let digits = if comptime!(power.high_from.is_multiple_of(2)) {
        limbs[comptime!(limb - 1)] * radix + limbs[comptime!(limb - 2)]
    } else {
        (digit(limbs, comptime!(2 * limb), base) * radix + limbs[comptime!(limb - 1)]) * base
    };
    f32::cast_from(digits) * comptime!(1.0 / (radix * radix) as f32)
}

#[cube]
fn is_in_doubt(estimate: f32) -> bool {
    u32::cast_from(estimate + comptime!(1.0 - DOUBT)) != u32::cast_from(estimate + comptime!(1.0 + DOUBT))
}

/// The growth varies by less than b^(2/3) over the range, so less than b is carried.
#[cube]
fn carried(first: &Array<u32>, last: &Array<u32>, #[comptime] power: Power, #[comptime] base: u32) -> u32 {
    (base + digit(last, power.high_from, base) - digit(first, power.high_from, base)) % base
}

#[cfg(test)]
mod tests;
