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
