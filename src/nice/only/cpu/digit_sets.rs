//! Sets of digits, as bit masks, looked up a limb at a time.

use std::ops::{BitAnd, BitOr, Range, Shl};

use fearless_simd::prelude::*;

use super::powers::{LANES, Row, digits};
use crate::Base;

/// `u64` serves the join's bases, and `u128` any.
pub trait Set:
    Copy + Eq + From<bool> + BitOr<Output = Self> + BitAnd<Output = Self> + Shl<u32, Output = Self>
{
    const BITS: u32 = 8 * size_of::<Self>() as u32;
    /// More than any base's limbs, and a power of two, so that a lookup needs no check.
    const LIMBS: usize = (Self::BITS * Self::BITS) as usize;

    fn count(self) -> u32;

    /// The empty set, unless it is wanted.
    #[inline(always)]
    fn only(digit: i32, is_wanted: bool) -> Self {
        Self::from(is_wanted) << (digit as u32 % Self::BITS)
    }
}

impl Set for u64 {
    #[inline(always)]
    fn count(self) -> u32 {
        self.count_ones()
    }
}

impl Set for u128 {
    #[inline(always)]
    fn count(self) -> u32 {
        self.count_ones()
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
