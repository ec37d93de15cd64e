//! A set of digits in every lane. Bit k of plane p stands for the digit 8p + k.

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
    pub fn empty(simd: S) -> Self {
        Self([S::u8s::splat(simd, 0); PLANES])
    }

    #[inline(always)]
    pub fn insert_all(&mut self, simd: S, digits: &[S::u8s]) {
        if S::u8s::LEN == 64 && PLANES <= BITS.len() {
            self.insert_by_wide_shuffles(simd, digits);
        } else {
            self.insert_by_sixteens(simd, digits);
        }
    }

    /// A 64-entry shuffle looks up a whole plane's bit at once. Two digits at a time, since AVX-512 can
    /// merge three values in one instruction.
    #[inline(always)]
    fn insert_by_wide_shuffles(&mut self, simd: S, digits: &[S::u8s]) {
        for pair in digits.chunks(2) {
            let (first, last) = (pair[0].to_bytes(), pair[pair.len() - 1].to_bytes());
            for (plane, bits) in self.0.iter_mut().zip(&BITS) {
                let bits = S::u8s::from_slice(simd, bits);
                *plane |= bits.swizzle_dyn(first) | bits.swizzle_dyn(last);
            }
        }
    }

    /// Each group of sixteen digits has two planes, and a 16-entry shuffle for each.
    #[inline(always)]
    fn insert_by_sixteens(&mut self, simd: S, digits: &[S::u8s]) {
        let even_bits = S::u8s::block_splat(SimdBase::from_slice(simd, &BITS[0][..16]));
        let odd_bits = S::u8s::block_splat(SimdBase::from_slice(simd, &BITS[1][..16]));
        for &digit in digits {
            for (index, plane) in self.0.iter_mut().enumerate() {
                let bits = if index % 2 == 0 { even_bits } else { odd_bits };
                *plane |= look_up::<S>(bits, digit ^ (index as u8 / 2 * 16));
            }
        }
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

/// From a table of sixteen entries, and zero for any other index below 128.
#[inline(always)]
fn look_up<S: Simd>(table: S::u8s, index: S::u8s) -> S::u8s {
    if S::u8s::LEN == 16 {
        table.swizzle_dyn_precise(index.to_bytes())
    } else {
        // The wider vectors are x86's, whose shuffle gives zero where an index has its top bit set.
        table.swizzle_dyn_within_blocks((index + 0x70).to_bytes())
    }
}
