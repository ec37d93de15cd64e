//! Sets of digits, as bit masks, looked up a limb at a time.

use std::ops::{BitAnd, BitOr, Range, Shl};

use super::powers::Row;
use crate::nice::Base;

/// `u64` serves the join's bases, and `u128` any.
pub trait Set:
    Copy + Eq + From<u8> + BitOr<Output = Self> + BitAnd<Output = Self> + Shl<u32, Output = Self>
{
    fn count(self) -> usize;
}

impl Set for u64 {
    #[inline(always)]
    fn count(self) -> usize {
        self.count_ones() as usize
    }
}

impl Set for u128 {
    #[inline(always)]
    fn count(self) -> usize {
        self.count_ones() as usize
    }
}

pub struct DigitSets<T> {
    pairs: Vec<T>,
    /// Each limb's low digit and high digit.
    digits: Vec<[u8; 2]>,
}

impl<T: Set> DigitSets<T> {
    pub fn new(base: Base) -> Self {
        let b = base.get() as u8;
        let digits = Vec::from_iter((0..b).flat_map(|high| (0..b).map(move |low| [low, high])));
        Self { pairs: digits.iter().map(|&[low, high]| only::<T>(low) | only(high)).collect(), digits }
    }

    #[inline(always)]
    pub fn of_limb(&self, limb: i32) -> T {
        self.pairs[limb as usize]
    }

    #[inline(always)]
    pub fn high_digit(&self, limb: i32) -> u8 {
        self.digits[limb as usize][1]
    }

    /// The digits at these positions of one lane's number.
    #[inline(always)]
    pub fn of(&self, rows: &[Row], lane: usize, Range { start, end }: Range<usize>) -> T {
        let mut set = T::from(0);
        if start < end {
            for row in &rows[start.div_ceil(2)..end / 2] {
                set = set | self.of_limb(row[lane]);
            }
            if start % 2 == 1 {
                set = set | only(self.high_digit(rows[start / 2][lane]));
            }
            if end % 2 == 1 {
                set = set | only(self.digits[rows[end / 2][lane] as usize][0]);
            }
        }
        set
    }
}

#[inline(always)]
fn only<T: Set>(digit: u8) -> T {
    T::from(1) << digit.into()
}
