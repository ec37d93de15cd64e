//! A set of digits in every byte lane. Bit k of plane p stands for the digit 8p + k.

use std::hint::black_box;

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
pub struct DigitSet<S: Simd, const PLANES: usize> {
    planes: [S::u8s; PLANES],
    /// A shuffle of sixteen bytes serves a group of sixteen digits. These are for its two planes.
    group_bits: [S::u8s; 2],
    group_size: S::u8s,
}

impl<S: Simd, const PLANES: usize> DigitSet<S, PLANES> {
    #[inline(always)]
    pub fn of(simd: S, numbers: [&[S::u8s]; 2]) -> Self {
        let low_bits = S::u8s::block_splat(SimdBase::from_slice(simd, &BITS[0][..16]));
        let high_bits = S::u8s::block_splat(SimdBase::from_slice(simd, &BITS[1][..16]));
        // If V8 can see that these are constants, it builds them afresh inside the loop.
        let (group_bits, group_size) = black_box(([low_bits, high_bits], S::u8s::splat(simd, 16)));
        let mut set = Self { planes: [S::u8s::splat(simd, 0); PLANES], group_bits, group_size };
        for digits in numbers {
            for &digit in digits {
                set.insert(digit);
            }
        }
        set
    }

    #[inline(always)]
    pub fn insert(&mut self, digit: S::u8s) {
        let mut in_group = digit;
        for (index, plane) in self.planes.iter_mut().enumerate() {
            let bits = self.group_bits[index % 2];
            *plane |= match S::u8s::LEN {
                16 => bits.swizzle_dyn_precise(in_group.to_bytes()),
                64 if PLANES <= BITS.len() => {
                    S::u8s::from_slice(digit.token(), &BITS[index]).swizzle_dyn(digit.to_bytes())
                }
                _ => bits.swizzle_dyn_within_blocks(Self::x86_index(digit, index as u8 / 2).to_bytes()),
            };
            if index % 2 == 1 {
                in_group -= self.group_size;
            }
        }
    }

    /// The digit's place in its group. For any other group the top bit is set, and x86's shuffle gives zero.
    /// The last group has others on one side alone, and its neighbour trades places with it.
    #[inline(always)]
    fn x86_index(digit: S::u8s, group: u8) -> S::u8s {
        let last = (PLANES as u8 - 1) / 2;
        match group {
            _ if group == last => digit - 16 * last,
            _ if group ^ 1 == last => (digit ^ 16) - 16 * last,
            _ => (digit ^ (16 * group)) + 0x70,
        }
    }

    #[inline(always)]
    pub fn equals(&self, other: &Self) -> bool {
        (0..PLANES).all(|plane| self.planes[plane].as_slice() == other.planes[plane].as_slice())
    }

    #[inline(always)]
    pub fn count(&self) -> S::u8s {
        let mut total = self.planes[0].count_ones();
        for plane in &self.planes[1..] {
            total += plane.count_ones();
        }
        total
    }
}
