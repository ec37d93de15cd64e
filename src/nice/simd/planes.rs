//! A set of digits in every byte lane. Bit k of plane p stands for the digit 8p + k.

use fearless_simd::prelude::*;

/// For each plane, the bit that each digit sets in it.
static BITS: [[u8; 64]; 8] = {
    let mut bits = [[0; 64]; 8];
    let mut digit = 0;
    while digit < 64 {
        bits[digit / 8][digit] = 1 << (digit % 8);
        digit += 1;
    }
    bits
};

#[derive(Clone, Copy)]
pub struct DigitSet<S: Simd, const PLANES: usize>([S::u8s; PLANES]);

impl<S: Simd, const PLANES: usize> DigitSet<S, PLANES> {
    #[inline(always)]
    pub fn of(simd: S, numbers: [&[S::u8s]; 2]) -> Self {
        let mut set = Self([S::u8s::splat(simd, 0); PLANES]);
        for digits in numbers {
            for &digit in digits {
                set.insert(digit);
            }
        }
        set
    }

    #[inline(always)]
    pub fn insert(&mut self, digit: S::u8s) {
        let simd = digit.token();
        for (index, plane) in self.0.iter_mut().enumerate() {
            *plane |= if S::u8s::LEN == 64 && PLANES <= BITS.len() {
                S::u8s::from_slice(simd, &BITS[index]).swizzle_dyn(digit.to_bytes())
            } else {
                let bits = S::u8s::block_splat(SimdBase::from_slice(simd, &BITS[index % 2][..16]));
                Self::look_up(bits, digit, index as u8 / 2)
            };
        }
    }

    /// From a table for one group of sixteen digits, and zero for any other digit.
    #[inline(always)]
    fn look_up(table: S::u8s, digit: S::u8s, group: u8) -> S::u8s {
        if S::u8s::LEN == 16 {
            return table.swizzle_dyn_precise((digit ^ (16 * group)).to_bytes());
        }
        // The wider vectors are x86's, whose shuffle gives zero where an index has its top bit set. The first
        // and the last group have others on one side alone, and their neighbours trade places with them.
        let last = (PLANES as u8 - 1) / 2;
        let index = match group {
            _ if group == last => digit - 16 * last,
            _ if group ^ 1 == last => (digit ^ 16) - 16 * last,
            _ => (digit ^ (16 * group)) + 0x70,
        };
        table.swizzle_dyn_within_blocks(index.to_bytes())
    }

    #[inline(always)]
    pub fn count(&self) -> S::u8s {
        let mut total = self.0[0].count_ones();
        for plane in &self.0[1..] {
            total += plane.count_ones();
        }
        total
    }
}
