//! Sets of digits, where CUDA's 64-bit shifts save half the work.

use cubecl::prelude::*;

use super::Plan;
use crate::nice::digit_set;

/// A repeat may spoil the set, and always leaves its count short.
#[cube]
pub fn add(set: &mut Array<u32>, digit: u32, #[comptime] plan: Plan) {
    if comptime!(!plan.is_cuda) {
        digit_set::add(set, digit, 1u32, plan.base);
    } else {
        let bit = if comptime!(plan.has_high_digits()) {
            set[2] |= (digit >> 6) << (digit & 31);
            u64::cast_from(digit < 64) << u64::cast_from(digit & 63)
        } else {
            1u64.runtime() << u64::cast_from(digit)
        };
        set[0] |= u32::cast_from(bit);
        set[1] |= u32::cast_from(bit >> 32);
    }
}
