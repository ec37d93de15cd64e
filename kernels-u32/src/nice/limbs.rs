//! Schoolbook arithmetic in base b², lowest limb first.
//!
//! A limb is below 97², and a column sums at most ten products, so everything stays under 2^30.

use cubecl::prelude::*;

use super::digit_set;

#[cube]
pub fn normalise(columns: &mut Array<u32>, #[comptime] limbs: usize, #[comptime] base: u32) {
    let radix = comptime!(base * base);
    let mut carry = 0u32;
    #[unroll]
    for limb in 0..limbs {
        let column = columns[limb] + carry;
        carry = column / radix;
        columns[limb] = column - carry * radix;
    }
}

/// The lowest `limbs` limbs of the product.
#[cube]
pub fn multiply(
    left: &Array<u32>,
    #[comptime] left_limbs: usize,
    right: &Array<u32>,
    #[comptime] right_limbs: usize,
    #[comptime] limbs: usize,
    #[comptime] base: u32,
) -> Array<u32> {
    let mut product = Array::<u32>::new(limbs);
    #[unroll]
    for limb in 0..limbs {
        let first = comptime!((limb + 1).saturating_sub(right_limbs));
        let end = comptime!(left_limbs.min(limb + 1));
        let mut column = 0u32;
        #[unroll]
        for index in first..end {
            column += left[index] * right[comptime!(limb - index)];
        }
        product[limb] = column;
    }
    normalise(&mut product, limbs, base);
    product
}

#[cube]
pub fn digit(limbs: &Array<u32>, #[comptime] position: usize, #[comptime] base: u32) -> u32 {
    let limb = limbs[comptime!(position / 2)];
    // Exact for any limb of any base, and cheaper than a division of a whole word.
    let high = (limb * comptime!((1u32 << 22).div_ceil(base))) >> 22;
    if comptime!(position.is_multiple_of(2)) { limb - high * base } else { high }
}

/// Inserts the digits at positions `start..end`.
#[cube]
pub fn gather(
    set: &mut Array<u32>,
    limbs: &Array<u32>,
    #[comptime] start: usize,
    #[comptime] end: usize,
    #[comptime] base: u32,
) {
    #[unroll]
    for position in start..end {
        digit_set::insert(set, digit(limbs, position, base), base);
    }
}

/// The number modulo 2^32.
#[cube]
pub fn lowest_word(number: &Array<u32>, #[comptime] limbs: usize, #[comptime] base: u32) -> u32 {
    let mut word = 0u32;
    #[unroll]
    for limb in 0..limbs {
        word += number[limb] * comptime!(base.wrapping_pow(2 * limb as u32));
    }
    word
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
