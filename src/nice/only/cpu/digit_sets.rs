//! Sets of digits, as bit masks, looked up a limb at a time.

use std::ops::{BitAnd, BitOr, Not, Range, Shl};

use fearless_simd::prelude::*;

use super::powers::{LANES, Row, digits};
use crate::Base;

/// `u64` serves the bases up to 64, and `u128` any.
pub trait Set:
    Copy
    + Eq
    + From<bool>
    + Not<Output = Self>
    + BitOr<Output = Self>
    + BitAnd<Output = Self>
    + Shl<u32, Output = Self>
{
    const BITS: u32 = 8 * size_of::<Self>() as u32;
    /// More than any base's limbs, and a power of two, so that a lookup needs no check.
    const LIMBS: usize = (Self::BITS * Self::BITS) as usize;

    fn count(self) -> u32;
    fn from_halves(low: u64, high: u64) -> Self;
    fn half(self, index: usize) -> u64;
    /// Removes its lowest digit, and returns it.
    fn take_lowest(&mut self) -> usize;

    /// The empty set, unless it is wanted.
    #[inline(always)]
    fn only(digit: i32, is_wanted: bool) -> Self {
        Self::from(is_wanted) << (digit as u32 % Self::BITS)
    }
}

macro_rules! set {
    ($word:ty) => {
        impl Set for $word {
            #[inline(always)]
            fn count(self) -> u32 {
                self.count_ones()
            }

            #[inline(always)]
            fn from_halves(low: u64, high: u64) -> Self {
                (u128::from(high) << 64 | u128::from(low)) as Self
            }

            #[inline(always)]
            fn half(self, index: usize) -> u64 {
                (u128::from(self) >> (64 * index)) as u64
            }

            #[inline(always)]
            fn take_lowest(&mut self) -> usize {
                let lowest = self.trailing_zeros() % Self::BITS;
                *self &= self.wrapping_sub(1);
                lowest as usize
            }
        }
    };
}
set!(u64);
set!(u128);

/// Of up to 64 places, those that pass. All are tested first, so that no test waits for another's outcome.
#[inline(always)]
pub fn places_where(places: usize, mut passes: impl FnMut(usize) -> bool) -> Places {
    let mut bits = 0u64;
    for place in (0..places.min(64)).rev() {
        bits = bits << 1 | u64::from(passes(place));
    }
    Places(bits)
}

pub struct Places(u64);

impl Iterator for Places {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        (self.0 != 0).then(|| self.0.take_lowest())
    }
}

/// A set for each lane, in halves so that a small base reads only one.
#[derive(Clone)]
pub struct SetRow([[u64; LANES]; 2]);

impl SetRow {
    /// Every digit, so that a lane which is only padding passes no test.
    pub const FULL: Self = Self([[u64::MAX; LANES]; 2]);

    #[inline(always)]
    pub fn get<T: Set>(&self, lane: usize) -> T {
        T::from_halves(self.0[0][lane], self.0[1][lane])
    }

    pub fn put(&mut self, lane: usize, set: u128) {
        (self.0[0][lane], self.0[1][lane]) = (set as u64, (set >> 64) as u64);
    }
}

pub struct DigitSets<T> {
    base: i32,
    pairs: Vec<T>,
}

impl<T: Set> DigitSets<T> {
    pub fn new(base: Base) -> Self {
        let base = base.get() as i32;
        let pair = |high| (0..base).map(move |low| T::only(low, true) | T::only(high, true));
        let mut pairs = Vec::from_iter((0..base).flat_map(pair));
        pairs.resize(T::LIMBS, false.into());
        Self { base, pairs }
    }

    /// A function from a limb to its two digits.
    #[inline(always)]
    pub fn lookup(&self) -> impl Fn(i32) -> T + Copy {
        let pairs = &self.pairs[..T::LIMBS];
        move |limb| pairs[limb as usize % T::LIMBS]
    }

    /// Adds to each lane's set its number's digits at these positions.
    #[inline(always)]
    pub fn gather<S: Simd>(
        &self,
        simd: S,
        sets: &mut [T; LANES],
        rows: &[Row],
        Range { start, end }: Range<usize>,
    ) {
        if start == end {
            return;
        }
        let of_limb = self.lookup();
        for row in &rows[start.div_ceil(2)..end / 2] {
            sets.iter_mut().zip(row).for_each(|(set, &limb)| *set = *set | of_limb(limb));
        }
        for position in
            [(start % 2 == 1).then_some(start), (end % 2 == 1).then_some(end - 1)].into_iter().flatten()
        {
            let halves = digits(simd, &rows[position / 2], self.base);
            sets.iter_mut()
                .zip(&halves[position % 2])
                .for_each(|(set, &digit)| *set = *set | T::only(digit, true));
        }
    }
}
