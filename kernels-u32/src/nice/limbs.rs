//! Schoolbook arithmetic in base b², lowest limb first.
//!
//! A limb is below 97², and a column sums at most ten products, so everything stays under 2^30.

use cubecl::prelude::*;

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
