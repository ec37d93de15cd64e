//! An element of the field as a + bζ, where ζ = 2^32.
//!
//! p = 2^64 - 2^32 + 1, so ζ² = ζ - 1, and limbs multiply as they would if ζ were the complex sixth root of
//! unity. An element's **size** is its length as that complex number, in units of 2^32. None of a, b and
//! a + b is above 1.16 times the size.

use std::ops::Add;

use fearless_simd::prelude::*;
use qp_poseidon_core::Goldilocks;
use qp_poseidon_core::goldilocks::P;

const LOW_HALF: u64 = 0xffff_ffff;

/// In 64-bit words, a negative limb is in two's complement.
#[derive(Clone, Copy)]
pub struct Limbs<T>(pub T, pub T);

impl<T: Add<Output = T>> Add for Limbs<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl Limbs<u64> {
    pub const ZERO: Self = Self(0, 0);
    /// 2^12 (2^32 - ζ)(1 + ζ), which is also zero. Adding it makes a tight element's limbs positive.
    pub const LIFT: Self = Self((1 << 44) + (1 << 12), (1 << 44) - (2 << 12));

    pub fn halves(value: u64) -> Self {
        Self(value & LOW_HALF, value >> 32)
    }

    /// Limbs within ±2^31, which is a size under 0.87.
    pub fn balanced(value: u64) -> Self {
        let centred = if value > P / 2 { value.wrapping_sub(P) } else { value } as i64;
        let low = i64::from(centred as i32);
        Self(low as u64, ((centred >> 32) - (low >> 32)) as u64)
    }

    /// Limbs from -2^32 to 0, so that adding them to carried limbs does not raise the bound on the size.
    pub fn negative(value: u64) -> Self {
        let Self(a, b) = Self::halves((-Goldilocks::new(value)).as_canonical_u64());
        Self(a.wrapping_neg(), b.wrapping_neg())
    }

    /// The value below p. Neither limb may be negative.
    #[inline(always)]
    pub fn canonical(self) -> u64 {
        (Goldilocks::new(self.0) + Goldilocks::new(self.1) * Goldilocks::new(1 << 32)).as_canonical_u64()
    }

    #[inline(always)]
    pub fn splat<S: Simd, V: SimdInt<S, Element = u64>>(self, simd: S) -> Limbs<V> {
        Limbs(V::splat(simd, self.0), V::splat(simd, self.1))
    }
}

/// Takes limbs from 0 to 2^56, and gives limbs within 2^25 of the range from 0 to 2^32: a size under 1.75.
#[inline(always)]
pub fn carried<S: Simd, V: SimdInt<S, Element = u64>>(Limbs(a, b): Limbs<V>) -> Limbs<V> {
    Limbs((a & LOW_HALF) - (b >> 32), (b & LOW_HALF) + (a >> 32) + (b >> 32))
}
