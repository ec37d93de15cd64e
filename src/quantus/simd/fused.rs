//! Products by fused multiply-add, which gives both parts of a split exactly: 15 instructions a product.
//!
//! A limb is a float, scaled by 2^-32. Adding a product of limbs to `BIAS` rounds it to a multiple of 2^-32,
//! and that is its high part. A second multiply-add finds what the rounding left. This is exact while sums
//! stay within 2^19 of `BIAS`, and those of tight elements stay within 2^13.

use fearless_simd::prelude::*;

use super::field::{Field, Loose};
use super::limbs::Limbs;

/// Its last bit is worth 2^-32, so a limb is added to it alike as a float and as an integer.
const BIAS: f64 = (3 << 19) as f64;
const TWO_TO_32: f64 = (1u64 << 32) as f64;

pub struct Fused;

/// [p, q, r] is pζ⁵ + qζ³ + rζ, which has the limbs p - q and r - p. A bias that all three share cancels.
type Phases<S> = [<S as Simd>::f64s; 3];

impl<S: Simd> Field<S> for Fused {
    type Words = S::u64s;
    type Tight = Limbs<S::f64s>;
    /// Both limbs, and their sum.
    type Factor = [S::f64s; 3];

    #[inline(always)]
    fn from_signed(Limbs(a, b): Limbs<S::u64s>) -> Self::Tight {
        let (a, b) = (a + BIAS.to_bits(), b + BIAS.to_bits());
        Limbs(a.bitcast::<S::f64s>() - BIAS, b.bitcast::<S::f64s>() - BIAS)
    }

    #[inline(always)]
    fn sum(terms: &[Self::Tight]) -> Loose<S, Self> {
        let mut sum = terms[0];
        for &term in &terms[1..] {
            sum = sum + term;
        }
        let (a, b) = ((sum.0 + BIAS).to_bits(), (sum.1 + BIAS).to_bits());
        Limbs(a - BIAS.to_bits(), b - BIAS.to_bits()) + Limbs::LIFT.splat(a.token())
    }

    #[inline(always)]
    fn factor(Limbs(a, b): Self::Tight) -> Self::Factor {
        [a, b, a + b]
    }

    #[inline(always)]
    fn multiply_add(x: Self::Tight, y: Self::Factor, addend: Self::Tight) -> Self::Tight {
        let [p, q, r] = product::<S>(x, y, addend);
        Limbs(p - q, r - p)
    }

    /// The square is X + Yζ², where X = a(a + 2b) and Y = b(2a + b).
    #[inline(always)]
    fn square(Limbs(a, b): Self::Tight) -> Self::Tight {
        let bias = S::f64s::splat(a.token(), BIAS);
        let (x_low, less_x) = split::<S>(a, b.mul_add_precise(2.0, a), bias);
        let (y_low, less_y) = split::<S>(b, a.mul_add_precise(2.0, b), bias);
        Limbs(
            (x_low - y_low).mul_add_precise(TWO_TO_32, less_y - bias),
            y_low.mul_sub_precise(TWO_TO_32, less_x - bias),
        )
    }

    #[inline(always)]
    fn multiply_and_loosen(simd: S, x: Self::Tight, y: Self::Tight) -> Loose<S, Self> {
        let lift = <Self as Field<S>>::from_signed(Limbs::LIFT.splat(simd));
        let [p, q, r] = product::<S>(x, <Self as Field<S>>::factor(y), lift);
        Limbs(p.to_bits() - q.to_bits(), r.to_bits() - p.to_bits())
    }
}

/// Karatsuba's three products are the phases of the whole. Multiplying their high parts by ζ negates each and
/// moves it to the next phase, and the addend comes free with the bias.
#[inline(always)]
fn product<S: Simd>(Limbs(a, b): Limbs<S::f64s>, y: [S::f64s; 3], addend: Limbs<S::f64s>) -> Phases<S> {
    let bias = S::f64s::splat(a.token(), BIAS);
    let (p_low, q) = split::<S>(a, y[0], bias);
    let (q_low, r) = split::<S>(b, y[1], bias + addend.0 + addend.1);
    let (r_low, p) = split::<S>(a + b, y[2], bias + addend.0);
    [
        p_low.mul_add_precise(TWO_TO_32, p),
        q_low.mul_add_precise(TWO_TO_32, q),
        r_low.mul_add_precise(TWO_TO_32, r),
    ]
}

/// The low part of x × y, and `biased` less the high part.
#[inline(always)]
fn split<S: Simd>(x: S::f64s, y: S::f64s, biased: S::f64s) -> (S::f64s, S::f64s) {
    let less_high = (-x).mul_add_precise(y, biased);
    (x.mul_add_precise(y, less_high - biased), less_high)
}
