//! What the permutation needs of a vector of field elements.
//!
//! A product's limbs are split at 2^32, into low + high × 2^32, and its value is then low + high × ζ. That
//! takes no carries, and its size is under the product of the sizes plus 1.75. Floats have so many bits to
//! spare that one carry before each S-box is enough.

use fearless_simd::prelude::*;

use super::limbs::{Limbs, carried};

/// Limbs from 0 to 2^56, in words. They start under 2^45, so 2,048 can be added up.
pub type Loose<S, F> = Limbs<<F as Field<S>>::Words>;

pub trait Field<S: Simd> {
    type Words: SimdInt<S, Element = u64>;
    /// Of size under 1,024, as every argument and result must be.
    type Tight: Copy;
    /// A tight element that is ready to be multiplied by, many times.
    type Factor: Copy;

    fn from_signed(x: Limbs<Self::Words>) -> Self::Tight;
    fn sum(terms: &[Self::Tight]) -> Loose<S, Self>;
    fn factor(x: Self::Tight) -> Self::Factor;
    fn multiply_add(x: Self::Tight, y: Self::Factor, addend: Self::Tight) -> Self::Tight;
    fn square(x: Self::Tight) -> Self::Tight;

    /// Of size under 1.75, if the constant is [`Limbs::negative`].
    #[inline(always)]
    fn tighten_and_add(x: Loose<S, Self>, constant: Limbs<u64>) -> Self::Tight {
        Self::from_signed(carried(x) + constant.splat(x.0.token()))
    }

    #[inline(always)]
    fn tighten(x: Loose<S, Self>) -> Self::Tight {
        Self::from_signed(carried(x))
    }

    #[inline(always)]
    fn loosen(x: Self::Tight) -> Loose<S, Self> {
        Self::sum(&[x])
    }

    #[inline(always)]
    fn multiply(simd: S, x: Self::Tight, y: Self::Tight) -> Self::Tight {
        Self::multiply_add(x, Self::factor(y), Self::from_signed(Limbs::ZERO.splat(simd)))
    }

    #[inline(always)]
    fn multiply_and_loosen(simd: S, x: Self::Tight, y: Self::Tight) -> Loose<S, Self> {
        Self::loosen(Self::multiply(simd, x, y))
    }
}

#[cfg(test)]
mod tests;
