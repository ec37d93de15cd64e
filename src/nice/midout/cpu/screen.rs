//! A quick test of many survivors at once, which sees most repeats at their powers' digits k and k + 1.
//!
//! It looks for those four digits in the survivor's set with a byte shuffle. A table of their sets would not stay
//! in the cache. It misses the values from 64 up, and a repeat among the added digits alone.

use fearless_simd::prelude::*;
use fearless_simd::u8x16;

use super::extension::bit_in_group;

pub const BATCH: usize = 64;
/// This leaves room in 32 bits for a digit. A fraction is too high by at least 2^-22, so cutting it is safe.
const FRACTION_BITS: u32 = 25;

#[repr(align(64))]
pub struct Screen {
    sets: [u64; BATCH],
    squares: [u64; BATCH],
    cubes: [u64; BATCH],
}

impl Screen {
    #[inline(always)]
    pub fn new() -> Self {
        Self { sets: [0; _], squares: [0; _], cubes: [0; _] }
    }

    /// Takes a survivor's set of digits, and the fractions whose leading digits its powers add.
    #[inline(always)]
    pub fn put(&mut self, place: usize, set: u64, fractions: [u64; 2]) {
        self.sets[place] = set;
        [self.squares[place], self.cubes[place]] = fractions;
    }

    /// A bit for each place where it sees no repeat.
    #[inline(always)]
    pub fn passed<S: Simd>(&self, simd: S, base: u32) -> u64 {
        // A shuffle reaches over two sets.
        let own_set = S::u8s::block_splat(u8x16::from_fn(simd, |byte| byte as u8 & 8));
        let mut passed = 0;
        for first in (0..BATCH).step_by(S::u64s::LEN) {
            let places = first..first + S::u64s::LEN;
            let sets: S::u8s = S::u64s::from_slice(simd, &self.sets[places.clone()]).bitcast();
            let squares = S::u64s::from_slice(simd, &self.squares[places.clone()]);
            let cubes = S::u64s::from_slice(simd, &self.cubes[places]);

            // Each power has half of a word, and its two digits go to that half's lowest bytes.
            let fractions: S::u32s = ((squares >> 32) | (cubes & (u64::MAX << 32))).bitcast();
            let upper = (fractions >> (32 - FRACTION_BITS)) * base;
            let lower = (upper & ((1 << FRACTION_BITS) - 1)) * base;
            let digits = (upper >> FRACTION_BITS) | ((lower >> FRACTION_BITS) << 8);

            let groups: S::u8s = ((digits >> 3) & 0x0707).bitcast();
            let digits: S::u8s = digits.bitcast();
            let is_below_64: S::u8s = (digits & 64).simd_eq(0).to_vector().bitcast();
            let bits = bit_in_group(simd, digits) & is_below_64;
            let repeats: S::u64s = (sets.swizzle_dyn_within_blocks(groups | own_set) & bits).bitcast();
            passed |= (repeats & 0x0000_ffff_0000_ffff).simd_eq(0).to_bitmask() << first;
        }
        passed
    }
}
