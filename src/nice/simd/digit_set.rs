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

    /// Two 16-entry shuffles find the bit for a digit's low nibble, and its high nibble picks the planes.
    #[inline(always)]
    fn insert_by_sixteens(&mut self, simd: S, digits: &[S::u8s]) {
        let even_bits = S::u8s::block_splat(SimdBase::from_slice(simd, &BITS[0][..16]));
        let odd_bits = S::u8s::block_splat(SimdBase::from_slice(simd, &BITS[1][..16]));
        for &digit in digits {
            let low = digit & 15;
            let high = digit ^ low;
            let bits = [
                even_bits.swizzle_dyn_within_blocks(low.to_bytes()),
                odd_bits.swizzle_dyn_within_blocks(low.to_bytes()),
            ];
            for (index, plane) in self.0.iter_mut().enumerate() {
                let belongs: S::u8s = high.simd_eq(index as u8 / 2 * 16).to_vector().bitcast();
                *plane |= bits[index % 2] & belongs;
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
