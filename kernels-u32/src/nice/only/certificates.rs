//! The leading-digit filter. It loses no solution because a block's powers exceed those of its first number by no
//! more than a known reach. The leading digits that adding so much would not carry into, its certificate, are those
//! of every number in the block.

use cubecl::prelude::*;

use super::buffers::input;
use super::powers::{Place, whole};
use super::{Plan, Power};
use crate::nice::{digit_set, limbs::digit};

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

/// Inserts those of the digits at `start..end` that adding `most`, which is at most b, to the lowest would not
/// reach. Returns how many they are.
#[cube]
pub fn add_shared(
    set: &mut Array<u32>,
    limbs: &Array<u32>,
    #[comptime] start: usize,
    #[comptime] end: usize,
    most: u32,
    #[comptime] base: u32,
) -> u32 {
    let mut carry = most;
    let mut length = 0u32;
    #[unroll]
    for position in start..end {
        let candidate = digit(limbs, position, base);
        let is_shared = u32::cast_from(carry == 0);
        digit_set::add(set, candidate, is_shared, base);
        length += is_shared;
        carry = u32::cast_from(candidate + carry >= base);
    }
    length
}
