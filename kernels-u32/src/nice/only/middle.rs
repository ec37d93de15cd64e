//! The middle-digit filter. It loses no solution because it is exact: for n = r + t × b⁶, digits 6 and 7 of
//! n² are those of r² plus 2rt, and of n³ those of r³ plus 3r²t, all modulo b².

use cubecl::prelude::*;

use super::Plan;
use super::powers::{Powers, add_lowest};
use crate::nice::digit_set;

/// Whether they are four more digits. `at_top_0` has four limbs, and `top` is under 2^15, so a product is
/// under 2^29.
#[cube]
pub fn fits(at_top_0: &Powers, top: u32, seen_low: u32, seen_high: u32, #[comptime] plan: Plan) -> bool {
    let mut limbs = Array::<u32>::new(2usize);
    limbs[0] = (at_top_0.square[3] + 2 * at_top_0.n[0] * top) % comptime!(plan.radix());
    limbs[1] = (at_top_0.cube[3] + 3 * at_top_0.square[0] * top) % comptime!(plan.radix());
    let mut set = digit_set::empty(plan.base);
    add_lowest(&mut set, &limbs, 4usize, plan.base);
    (set[0] & (seen_low ^ u32::MAX)).count_ones() + (set[1] & (seen_high ^ u32::MAX)).count_ones() == 4
}
