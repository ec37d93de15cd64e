//! The field in four signed 24-bit limbs, with an element in each 32-bit lane.
//!
//! This is the GPU's arithmetic: `kernels-u32/src/quantus/field.rs` says what tight and loose mean, and
//! `column.rs` beside it why the floats leave it exact.

use std::ops::Add;

use fearless_simd::prelude::*;
use qp_poseidon_core::Goldilocks;

use super::field::Field;
use crate::quantus::constants::{DIAGONAL, limbs};

const ANCHOR: f32 = 23.0 * (1u64 << 47) as f32;

pub struct InLimbs;

#[derive(Clone, Copy)]
pub struct Element<S: Simd>([S::i32s; 4]);

/// A limb, in both of the forms that a product needs.
#[derive(Clone, Copy)]
pub struct Factor<S: Simd>(S::i32s, S::f32s);

impl<S: Simd> Factor<S> {
    #[inline(always)]
    fn new(limb: S::i32s) -> Self {
        Self(limb, limb.to_float())
    }

    #[inline(always)]
    fn doubled(self) -> Self {
        Self(self.0 + self.0, self.1 + self.1)
    }
}

#[derive(Clone, Copy)]
struct Column<S: Simd> {
    low: S::i32s,
    estimate: S::f32s,
}

impl<S: Simd> Column<S> {
    #[inline(always)]
    fn of(a: Factor<S>, b: Factor<S>) -> Self {
        Self { low: a.0 * b.0, estimate: a.1.mul_add(b.1, ANCHOR) }
    }

    #[inline(always)]
    fn plus(self, a: Factor<S>, b: Factor<S>) -> Self {
        Self { low: self.low + a.0 * b.0, estimate: a.1.mul_add(b.1, self.estimate) }
    }

    #[inline(always)]
    fn minus(self, a: Factor<S>, b: Factor<S>) -> Self {
        Self { low: self.low - a.0 * b.0, estimate: (-a.1).mul_add(b.1, self.estimate) }
    }

    /// The part that stays in this limb, and the part that belongs to the next.
    #[inline(always)]
    fn split(self) -> (S::i32s, S::i32s) {
        let high = self.estimate.bitcast::<S::i32s>() - ANCHOR.to_bits() as i32;
        (self.low - (high << 28), high << 4)
    }
}

impl<S: Simd> Element<S> {
    #[inline(always)]
    fn tightened(self) -> Self {
        const LIMB: i32 = 0xff_ffff;
        let [a, b, c, d] = self.0;
        Self([(a & LIMB) - (d >> 24), (b & LIMB) + (a >> 24), (c & LIMB) + (b >> 24), (d & LIMB) + (c >> 24)])
    }

    #[inline(always)]
    fn factors(self) -> [Factor<S>; 4] {
        let [a, b, c, d] = self.0;
        [Factor::new(a), Factor::new(b), Factor::new(c), Factor::new(d)]
    }

    #[inline(always)]
    fn from_columns([a, b, c, d]: [Column<S>; 4]) -> Self {
        let (a, b, c, d) = (a.split(), b.split(), c.split(), d.split());
        Self([a.0 - d.1, b.0 + a.1, c.0 + b.1, d.0 + c.1]).tightened()
    }
}

impl<S: Simd> Field<S> for InLimbs {
    const WIDTH: usize = S::i32s::LEN;
    type Tight = Element<S>;
    type Loose = Element<S>;
    /// For each of three columns, a factor for each limb.
    type Diagonal = [[Factor<S>; 4]; 3];

    #[inline(always)]
    fn from_fn(simd: S, value: impl Fn(usize) -> u64) -> Element<S> {
        let limb = |limb: usize| S::i32s::from_fn(simd, |index| limbs(value(index))[limb]);
        Element([limb(0), limb(1), limb(2), S::i32s::splat(simd, 0)])
    }

    #[inline(always)]
    fn diagonal(simd: S, lane: usize) -> Self::Diagonal {
        std::array::from_fn(|column| {
            DIAGONAL[lane].map(|limbs| Factor::new(S::i32s::splat(simd, limbs[column])))
        })
    }

    #[inline(always)]
    fn tighten(x: Element<S>) -> Element<S> {
        x.tightened()
    }

    #[inline(always)]
    fn loosen(x: Element<S>) -> Element<S> {
        x
    }

    #[inline(always)]
    fn multiply(a: Element<S>, b: Element<S>) -> Element<S> {
        let (a, b) = (a.factors(), b.factors());
        Element::from_columns([
            Column::of(a[0], b[0]).minus(a[1], b[3]).minus(a[2], b[2]).minus(a[3], b[1]),
            Column::of(a[0], b[1]).plus(a[1], b[0]).minus(a[2], b[3]).minus(a[3], b[2]),
            Column::of(a[0], b[2]).plus(a[1], b[1]).plus(a[2], b[0]).minus(a[3], b[3]),
            Column::of(a[0], b[3]).plus(a[1], b[2]).plus(a[2], b[1]).plus(a[3], b[0]),
        ])
    }

    #[inline(always)]
    fn square(a: Element<S>) -> Element<S> {
        let a = a.factors();
        let twice = [a[0].doubled(), a[1].doubled(), a[2].doubled()];
        Element::from_columns([
            Column::of(a[0], a[0]).minus(twice[1], a[3]).minus(a[2], a[2]),
            Column::of(twice[0], a[1]).minus(twice[2], a[3]),
            Column::of(twice[0], a[2]).plus(a[1], a[1]).minus(a[3], a[3]),
            Column::of(twice[0], a[3]).plus(twice[1], a[2]),
        ])
    }

    #[inline(always)]
    fn times_diagonal(x: Element<S>, [first, second, third]: &Self::Diagonal) -> Element<S> {
        let x = x.factors();
        let (a, b, c) = (dot(&x, first), dot(&x, second), dot(&x, third));
        Element([a.0, b.0 + a.1, c.0 + b.1, c.1])
    }

    fn canonical(x: &Element<S>, index: usize) -> u64 {
        let limbs = x.0.iter().rev().map(|limb| super::signed(limb.as_slice()[index].into()));
        limbs.fold(Goldilocks::ZERO, |value, limb| value * Goldilocks::new(1 << 24) + limb).as_canonical_u64()
    }
}

#[inline(always)]
fn dot<S: Simd>(a: &[Factor<S>; 4], b: &[Factor<S>; 4]) -> (S::i32s, S::i32s) {
    Column::of(a[0], b[0]).plus(a[1], b[1]).plus(a[2], b[2]).plus(a[3], b[3]).split()
}

impl<S: Simd> Add for Element<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self(b): Self) -> Self {
        let a = self.0;
        Self([a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]])
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    #[test]
    fn products_are_exact_at_every_corner_of_the_tight_bounds() {
        fn corner<S: Simd>(simd: S, bits: usize) -> Element<S> {
            Element(std::array::from_fn(|limb| {
                S::i32s::splat(simd, [-128, (1 << 24) + 128][bits >> limb & 1])
            }))
        }
        fn check<S: Simd>(simd: S, bits: usize) {
            let (a, b) = (corner(simd, bits), corner(simd, bits >> 4));
            let value = |x: Element<S>| Goldilocks::new(InLimbs::canonical(&x, 0));
            assert_eq!(value(InLimbs::multiply(a, b)), value(a) * value(b));
            assert_eq!(value(InLimbs::square(a)), value(a) * value(a));
        }
        for (_, level) in crate::backend::cpu::simd_levels() {
            (0..256).for_each(|bits| dispatch!(level, simd => check(simd, bits)));
        }
    }
}
