//! A number in every byte lane, held as one vector for each digit, lowest first, and its addition.

use fearless_simd::prelude::*;

use crate::Base;

/// Adds one in the lanes of the mask.
#[inline(always)]
pub fn count_where<S: Simd>(counts: S::u8s, mask: S::mask8s) -> S::u8s {
    // AVX-512 has masked additions. Elsewhere a mask is a vector of minus ones.
    if S::u8s::LEN == 64 {
        mask.select(counts + 1, counts)
    } else {
        counts - mask.to_vector().cast_unsigned()
    }
}

#[derive(Clone, Copy)]
pub struct Radix<S: Simd>(S::u8s);

impl<S: Simd> Radix<S> {
    #[inline(always)]
    pub fn new(simd: S, base: Base) -> Self {
        Self(S::u8s::splat(simd, base.get() as u8))
    }

    #[inline(always)]
    pub fn zero(self) -> S::u8s {
        S::u8s::splat(self.0.token(), 0)
    }

    /// Shows each digit to `visit` before it changes, and returns the carry.
    #[inline(always)]
    pub fn add(self, sum: &mut [S::u8s], addend: &[S::u8s], mut visit: impl FnMut(S::u8s)) -> S::mask8s {
        let mut carry = S::mask8s::splat(self.0.token(), false);
        for (digit, &addend) in sum.iter_mut().zip(addend) {
            visit(*digit);
            self.add_digit(digit, addend, &mut carry);
        }
        carry
    }

    /// Returns whether there was anything to carry.
    #[inline(always)]
    pub fn ripple(self, digits: &mut [S::u8s], mut carry: S::mask8s) -> bool {
        if carry.all_false() {
            return false;
        }
        for digit in digits {
            self.add_digit(digit, self.zero(), &mut carry);
            if carry.all_false() {
                break;
            }
        }
        true
    }

    #[inline(always)]
    fn add_digit(self, digit: &mut S::u8s, addend: S::u8s, carry: &mut S::mask8s) {
        let sum = count_where::<S>(*digit + addend, *carry);
        // A sum below the base wraps round, so it is negative if signed, and larger if not.
        let reduced = sum - self.0;
        *digit = sum.min(reduced);
        *carry = reduced.cast_signed().simd_gt(-1);
    }

    /// factor × each lane's multiplier + addend, by doubling. What outgrows the digits is dropped.
    #[inline(never)]
    pub fn multiply_add(self, factor: &[S::u8s], multipliers: &[u128], addend: &[S::u8s]) -> Vec<S::u8s> {
        let simd = self.0.token();
        let bits = u128::BITS - multipliers.iter().fold(0, |all, one| all | one).leading_zeros();
        let (mut sum, mut term) = (addend.to_vec(), factor.to_vec());
        simd.vectorize(
            #[inline(always)]
            || {
                for bit in 0..bits {
                    let lanes =
                        multipliers.iter().rfold(0, |lanes, one| lanes << 1 | (one >> bit) as u64 & 1);
                    let wanted = S::mask8s::from_bitmask(simd, lanes);
                    let mut carries = [S::mask8s::splat(simd, false); 2];
                    for (sum, term) in sum.iter_mut().zip(&mut term) {
                        self.add_digit(sum, wanted.select(*term, self.zero()), &mut carries[0]);
                        self.add_digit(term, *term, &mut carries[1]);
                    }
                }
            },
        );
        sum
    }
}
