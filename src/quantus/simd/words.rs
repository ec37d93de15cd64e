//! The field with an element in each 64-bit lane, for instruction sets that multiply 32 by 32 bits there.
//!
//! p = 2^64 - 2^32 + 1, so 2^64 is 2^32 - 1 and 2^96 is -1. A tight element is any 64-bit value.

use std::ops::Add;

use fearless_simd::prelude::*;
use qp_poseidon_core::Goldilocks;
use qp_poseidon_core::poseidon2::MATRIX_DIAG;

use super::field::Field;

/// Both the mask of a word's low half and the value of 2^64.
const HALF: u64 = 0xffff_ffff;

pub struct InWords;

/// `low` + `high` × 2^32, both under 2^57.
#[derive(Clone, Copy)]
pub struct Halves<S: Simd> {
    low: S::u64s,
    high: S::u64s,
}

impl<S: Simd> Add for Halves<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high }
    }
}

impl<S: Simd> Field<S> for InWords {
    const WIDTH: usize = S::u64s::LEN;
    type Tight = S::u64s;
    type Loose = Halves<S>;
    /// The constant times 1, 2^22 and 2^44.
    type Diagonal = [Halves<S>; 3];

    #[inline(always)]
    fn from_fn(simd: S, value: impl Fn(usize) -> u64) -> Halves<S> {
        halves(S::u64s::from_fn(simd, value))
    }

    #[inline(always)]
    fn diagonal(simd: S, lane: usize) -> [Halves<S>; 3] {
        let shifted = |bits: u32| Goldilocks::new(MATRIX_DIAG[lane]) * Goldilocks::new(1 << bits);
        [0, 22, 44].map(|bits| halves(S::u64s::splat(simd, shifted(bits).as_canonical_u64())))
    }

    /// Takes p away once for each 2^64, counting the one that doing so can itself add. What is left is
    /// never negative: if anything was taken, its high half is at least 1.
    #[inline(always)]
    fn tighten(Halves { low, high }: Halves<S>) -> S::u64s {
        let upper = high + (low >> 32);
        let excess = (upper + (upper >> 32)) >> 32;
        low + ((high + excess) << 32) - excess
    }

    #[inline(always)]
    fn loosen(x: S::u64s) -> Halves<S> {
        halves(x)
    }

    #[inline(always)]
    fn multiply(a: S::u64s, b: S::u64s) -> S::u64s {
        let (a, b) = (halves::<S>(a), halves::<S>(b));
        let low = times::<S>(a.low, b.low);
        let partial = times::<S>(a.high, b.low) + (low >> 32);
        let middle = times::<S>(a.low, b.high) + (partial & HALF);
        reduce::<S>(low & HALF | middle << 32, times::<S>(a.high, b.high) + (partial >> 32) + (middle >> 32))
    }

    #[inline(always)]
    fn square(a: S::u64s) -> S::u64s {
        let Halves::<S> { low, high } = halves(a);
        let (lows, cross) = (times::<S>(low, low), times::<S>(low, high));
        reduce::<S>(lows + (cross << 33), times::<S>(high, high) + ((cross + (lows >> 33)) >> 31))
    }

    /// With x in three 22-bit pieces, the products add up with no carries, to under 2^56.
    #[inline(always)]
    fn times_diagonal(x: S::u64s, [first, second, third]: &[Halves<S>; 3]) -> Halves<S> {
        const PIECE: u64 = (1 << 22) - 1;
        let (a, b, c) = (x & PIECE, x >> 22 & PIECE, x >> 44);
        Halves {
            low: times::<S>(a, first.low) + times::<S>(b, second.low) + times::<S>(c, third.low),
            high: times::<S>(a, first.high) + times::<S>(b, second.high) + times::<S>(c, third.high),
        }
    }

    fn canonical(x: &S::u64s, index: usize) -> u64 {
        Goldilocks::new(x.as_slice()[index]).as_canonical_u64()
    }
}

#[inline(always)]
fn halves<S: Simd>(x: S::u64s) -> Halves<S> {
    Halves { low: x & HALF, high: x >> 32 }
}

/// The masks cost nothing: they let the compiler choose the 32-bit multiply.
#[inline(always)]
fn times<S: Simd>(a: S::u64s, b: S::u64s) -> S::u64s {
    (a & HALF) * (b & HALF)
}

/// `low` + `high` × 2^64. Neither correction can wrap again: a borrow leaves at least 2^64 - 2^32, and a
/// carry less than (2^32 - 1)².
#[inline(always)]
fn reduce<S: Simd>(low: S::u64s, high: S::u64s) -> S::u64s {
    let (top, bottom) = (high >> 32, high & HALF);
    let less = low - top - wrap_where::<S>(low.simd_lt(top));
    let folded = (high << 32) - bottom;
    let sum = less + folded;
    sum + wrap_where::<S>(sum.simd_lt(folded))
}

/// What 2^64 is worth, in the lanes of the mask.
#[inline(always)]
fn wrap_where<S: Simd>(mask: S::mask64s) -> S::u64s {
    mask.to_vector().bitcast::<S::u64s>() >> 32
}
