//! Sets of digits, as bit masks of a few words.

use cubecl::prelude::*;

pub fn words(base: u32) -> usize {
    base.div_ceil(32) as usize
}

#[cube]
pub fn empty(#[comptime] base: u32) -> Array<u32> {
    let mut set = Array::<u32>::new(comptime!(words(base)));
    #[unroll]
    for word in 0..comptime!(words(base)) {
        set[word] = 0;
    }
    set
}

#[cube]
pub fn copy(into: &mut Array<u32>, from: &Array<u32>, #[comptime] base: u32) {
    #[unroll]
    for word in 0..comptime!(words(base)) {
        into[word] = from[word];
    }
}

#[cube]
pub fn union(left: &Array<u32>, right: &Array<u32>, #[comptime] base: u32) -> Array<u32> {
    let mut set = Array::<u32>::new(comptime!(words(base)));
    #[unroll]
    for word in 0..comptime!(words(base)) {
        set[word] = left[word] | right[word];
    }
    set
}

#[cube]
pub fn equal(left: &Array<u32>, right: &Array<u32>, #[comptime] base: u32) -> bool {
    let mut differences = 0u32;
    #[unroll]
    for word in 0..comptime!(words(base)) {
        differences |= left[word] ^ right[word];
    }
    differences == 0
}

#[cube]
pub fn count(set: &Array<u32>, #[comptime] base: u32) -> u32 {
    let mut total = 0u32;
    #[unroll]
    for word in 0..comptime!(words(base)) {
        total += set[word].count_ones();
    }
    total
}

/// Inserts the digit in the lowest byte of `digits`.
#[cube]
pub fn insert(set: &mut Array<u32>, digits: u32, #[comptime] base: u32) {
    let word_bits = comptime!((words(base).next_power_of_two() as u32 - 1) * 32);
    let bit = 1u32 << (digits & 31);
    #[unroll]
    for word in 0..comptime!(words(base)) {
        set[word] |= select(digits & word_bits == comptime!(word as u32 * 32), bit, 0);
    }
}

/// Cheaper than [`insert`], where a repeat need only be noticed: it spoils the set, and leaves its count short.
/// `wanted` is 1 or 0.
#[cube]
pub fn add(set: &mut Array<u32>, digit: u32, wanted: u32, #[comptime] base: u32) {
    let bit = wanted << (digit & 31);
    if comptime!(words(base) == 2) {
        let high_bit = bit * (digit >> 5);
        set[0] += bit - high_bit;
        set[1] += high_bit;
    } else {
        #[unroll]
        for word in 0..comptime!(words(base)) {
            set[word] += select(digit >> 5 == comptime!(word as u32), bit, 0);
        }
    }
}
