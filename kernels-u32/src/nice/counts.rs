//! How many distinct digits each of 32 numbers has, worked out for all of them at once.

use cubecl::prelude::*;

/// Enough to count to the highest base.
const COUNT_BITS: usize = 7;

/// Bit t of word k is bit k of the count of number t's distinct digits.
#[derive(CubeType)]
pub struct Counts {
    bits: Array<u32>,
}

#[cube]
impl Counts {
    pub fn zero() -> Counts {
        let mut bits = Array::<u32>::new(COUNT_BITS);
        #[unroll]
        for bit in 0..COUNT_BITS {
            bits[bit] = 0;
        }
        Counts { bits }
    }

    /// Adds up `base` planes, for the `numbers` that start at `first_bit`. They follow those added before.
    /// `terms` has a spare word after the planes, and is used up.
    pub fn append(
        &mut self,
        terms: &mut Array<u32>,
        first_bit: u32,
        #[comptime] numbers: u32,
        #[comptime] base: u32,
    ) {
        // Full adders take the terms two at a time, and their carries are the next bit's terms.
        #[unroll]
        for bit in 0..COUNT_BITS {
            let len = comptime!((base as usize).div_ceil(1 << bit));
            // An odd term out is paired with a zero.
            terms[len] = 0;
            let mut sum = 0u32;
            #[unroll]
            for pair in 0..comptime!(len.div_ceil(2)) {
                let left = terms[2 * pair];
                let right = terms[2 * pair + 1];
                terms[pair] = left & right | sum & (left ^ right);
                sum ^= left ^ right;
            }
            self.bits[bit] = if comptime!(numbers == u32::BITS) {
                sum
            } else {
                self.bits[bit] >> numbers | sum >> first_bit << comptime!(u32::BITS - numbers)
            };
        }
    }

    pub fn of(&self, number: u32) -> u32 {
        let mut count = 0u32;
        #[unroll]
        for bit in 0..COUNT_BITS {
            count |= (self.bits[bit] >> number & 1) << comptime!(bit as u32);
        }
        count
    }

    /// Those of `numbers` that have this count.
    pub fn equal_to(&self, #[comptime] count: u32, numbers: u32) -> u32 {
        let mut equal = numbers;
        #[unroll]
        for rank in 0..COUNT_BITS {
            let bit = comptime!(COUNT_BITS - 1 - rank);
            equal &= if comptime!(count >> bit & 1 == 1) { self.bits[bit] } else { !self.bits[bit] };
        }
        equal
    }

    /// One of `numbers` with the highest count.
    pub fn leader(&self, numbers: u32) -> u32 {
        let mut leaders = numbers;
        #[unroll]
        for rank in 0..COUNT_BITS {
            let ahead = leaders & self.bits[comptime!(COUNT_BITS - 1 - rank)];
            leaders = select(ahead == 0, leaders, ahead);
        }
        31 - leaders.leading_zeros()
    }
}
