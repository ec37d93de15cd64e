//! Products without fused multiply-add, which wasm and SSE lack, four elements at a time.
//!
//! Wrapping 32-bit integers give the low parts of a product's limbs. Floats give the whole limbs, which for
//! tight elements are under 2^75, to within 2^25. Taking away the low parts leaves multiples of 2^32, so
//! rounding finds the high parts exactly.
//!
//! No conversion instruction is needed: a float with a fixed exponent has an integer for its last bits.

use fearless_simd::{f64x4, prelude::*, u32x4, u32x8, u64x4};

use super::field::{Field, Loose};
use super::limbs::Limbs;

/// A limb's float is scaled by 2^SCALE. With this scale alone, adding the bits of a low part and of a high
/// part gives the exponent of `BIAS`.
const SCALE: i64 = -369;
/// A tight limb is added to these bits.
const BIAS: u64 = float_with_last_bit(SCALE) + (1 << 51);
/// A product's low part is added to these, which are worth 2^52.
const LOW_BIAS: u64 = float_with_last_bit(2 * SCALE);
const _: () = assert!(LOW_BIAS + float_with_last_bit(2 * SCALE + 32) == float_with_last_bit(SCALE));

const fn float_with_last_bit(exponent: i64) -> u64 {
    ((exponent + 1075) as u64) << 52
}

pub struct Unfused;

type Tight<S> = Limbs<u64x4<S>>;

/// Both limbs and their sum, in both of the forms that a product needs.
#[derive(Clone, Copy)]
pub struct Factor<S: Simd> {
    floats: [f64x4<S>; 3],
    wrapped: [u32x4<S>; 3],
}

impl<S: Simd> Field<S> for Unfused {
    type Words = u64x4<S>;
    type Tight = Tight<S>;
    type Factor = Factor<S>;

    #[inline(always)]
    fn from_signed(Limbs(a, b): Limbs<u64x4<S>>) -> Tight<S> {
        Limbs(a + BIAS, b + BIAS)
    }

    #[inline(always)]
    fn sum(terms: &[Tight<S>]) -> Loose<S, Self> {
        let mut sum = Limbs::LIFT.splat(terms[0].0.token());
        for &Limbs(a, b) in terms {
            sum = sum + Limbs(a - BIAS, b - BIAS);
        }
        sum
    }

    #[inline(always)]
    fn factor(Limbs(a, b): Tight<S>) -> Factor<S> {
        let bias = f64::from_bits(BIAS);
        let (x, y) = (a.bitcast::<f64x4<S>>() - bias, b.bitcast::<f64x4<S>>() - bias);
        let (a, b) = (low_halves(a), low_halves(b));
        Factor { floats: [x, y, x + y], wrapped: [a, b, a + b] }
    }

    /// By Karatsuba, the limbs are p - q and r - p.
    #[inline(always)]
    fn multiply_add(x: Tight<S>, y: Factor<S>, addend: Tight<S>) -> Tight<S> {
        let x = Self::factor(x);
        let [p, q, r] = products(x.wrapped, y.wrapped);
        let low = Limbs(low_part(p - q), low_part(r - p));
        let [p, q, r] = products(x.floats, y.floats);
        join(low, (r - low.1) - p, (r - low.1) - (q + low.0), addend)
    }

    #[inline(always)]
    fn square(x: Tight<S>) -> Tight<S> {
        let x = Self::factor(x);
        let Limbs(a, b) = squared(x.wrapped);
        let low = Limbs(low_part(a), low_part(b));
        let Limbs(a, b) = squared(x.floats);
        join(low, b - low.1, (a - low.0) + (b - low.1), Self::from_signed(Limbs::ZERO.splat(a.token())))
    }
}

#[inline(always)]
fn products<S: Simd, V: SimdBase<S>>(x: [V; 3], y: [V; 3]) -> [V; 3] {
    [x[0] * y[0], x[1] * y[1], x[2] * y[2]]
}

#[inline(always)]
fn squared<S: Simd, V: SimdBase<S>>([a, b, sum]: [V; 3]) -> Limbs<V> {
    Limbs((a - b) * sum, (sum + a) * b)
}

/// low + high × ζ + addend, where high × ζ has the limbs -b and a + b.
///
/// Without `LOW_BIAS`, the addend's bits are a float whose last bit is worth 2^32, so adding to it does the
/// rounding. Each low part that was taken away took 2^20 too many of those.
#[inline(always)]
fn join<S: Simd>(low: Limbs<f64x4<S>>, high_b: f64x4<S>, high_sum: f64x4<S>, addend: Tight<S>) -> Tight<S> {
    let a = (addend.0 - (LOW_BIAS + (1 << 20))).bitcast::<f64x4<S>>() - high_b;
    let b = (addend.1 - (LOW_BIAS - (2 << 20))).bitcast::<f64x4<S>>() + high_sum;
    Limbs(low.0.to_bits() + a.to_bits(), low.1.to_bits() + b.to_bits())
}

#[inline(always)]
fn low_halves<S: Simd>(x: u64x4<S>) -> u32x4<S> {
    let (front, back) = x.bitcast::<u32x8<S>>().split();
    front.unzip_low(back)
}

#[inline(always)]
fn low_part<S: Simd>(wrapped: u32x4<S>) -> f64x4<S> {
    let top = u32x4::splat(wrapped.token(), (LOW_BIAS >> 32) as u32);
    wrapped.zip_low(top).combine(wrapped.zip_high(top)).bitcast()
}
