//! A base, and the range of numbers whose square and cube have that many digits between them.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;
use std::sync::OnceLock;

use crate::RangeError;
use ruint::aliases::U384;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use lendwatt_input::whole_number;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(try_from = "u32")]
pub struct Base(u32);

impl TryFrom<u32> for Base {
    type Error = RangeError;

    fn try_from(base: u32) -> Result<Self, RangeError> {
        match base {
            ..Self::MIN | Self::PAST_MAX.. => Err(RangeError::BaseOutOfRange(base)),
            _ if base % 5 == 1 => Err(RangeError::BaseWithoutRange(base)),
            _ => Ok(Self(base)),
        }
    }
}

impl FromStr for Base {
    type Err = RangeError;

    fn from_str(text: &str) -> Result<Self, RangeError> {
        whole_number::<u32>(text)?.try_into()
    }
}

impl Base {
    const MIN: u32 = 10;
    /// From here on, n would not fit in 128 bits.
    pub(super) const PAST_MAX: u32 = 98;

    pub fn all() -> impl Iterator<Item = Self> {
        (Self::MIN..Self::PAST_MAX).filter_map(|base| base.try_into().ok())
    }

    pub fn get(self) -> u32 {
        self.0
    }

    /// A near miss has more distinct digits than this.
    pub fn near_miss_cutoff(self) -> u32 {
        9 * self.0 / 10
    }

    /// The same for every n in the range.
    pub fn square_digits(self) -> usize {
        (2 * self.0 as usize + 2) / 5
    }

    pub fn cube_digits(self) -> usize {
        self.0 as usize - self.square_digits()
    }

    /// How many digits the range's numbers have.
    pub fn digits(self) -> u32 {
        self.range().start.ilog(self.0.into()) + 1
    }

    pub(crate) fn power(self, exponent: u32) -> u128 {
        u128::from(self.0).pow(exponent)
    }

    pub fn range(self) -> Range<u128> {
        static RANGES: [OnceLock<Range<u128>>; Base::PAST_MAX as usize] = [const { OnceLock::new() }; _];
        RANGES[self.0 as usize].get_or_init(|| self.work_out_range()).clone()
    }

    /// An error unless they all lie in the range.
    pub(super) fn numbers(self, start: u128, size: u128) -> Result<Range<u128>, RangeError> {
        let range = self.range();
        if !range.contains(&start) || size > range.end - start {
            return Err(RangeError::Outside { base: self, start, size, range: range.start..=range.end - 1 });
        }
        Ok(start..start + size)
    }

    fn work_out_range(self) -> Range<u128> {
        let (squares, cubes) = (self.square_digits(), self.cube_digits());
        let start =
            self.first_with_more_digits(2, squares - 1).max(self.first_with_more_digits(3, cubes - 1));
        let end = self.first_with_more_digits(2, squares).min(self.first_with_more_digits(3, cubes));
        start..end
    }

    /// The least n whose power has more than this many digits.
    fn first_with_more_digits(self, exponent: u32, digits: usize) -> u128 {
        let bound = U384::from(self.0).pow(U384::from(digits));
        let is_below = |n: u128| U384::from(n).saturating_pow(U384::from(exponent)) < bound;
        let greatest_below =
            (0..128).rev().fold(0, |n, bit| if is_below(n | 1 << bit) { n | 1 << bit } else { n });
        greatest_below.saturating_add(1)
    }
}

impl fmt::Display for Base {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reference::powers;

    #[test]
    fn ranges_match_the_published_ones() {
        for (base, start, end) in [
            (10, 47, 100),
            (12, 144, 330),
            (40, 1916284264916, 6553600000000),
            (43, 40948418181959, 76644654780099),
            (49, 11398895185373143, 21805302049254338),
            (50, 26507984537059635, 97656250000000000),
            (58, 96720216587923470200, 190292611382256487047),
            (62, 3226266762397899821056, 12769214149485414002626),
            (64, 37778931862957161709568, 75557863725914323419136),
        ] {
            assert_eq!(Base(base).range(), start..end, "base {base}");
        }
    }

    #[test]
    fn a_range_is_exactly_the_numbers_with_b_digits() {
        for base in Base::all() {
            let digits = |n| powers(base, n).map(|power| power.len()).iter().sum::<usize>() as u32;
            let Range { start, end } = base.range();
            assert!(digits(start - 1) < base.0, "base {base}");
            assert_eq!((digits(start), digits(end - 1)), (base.0, base.0));
            assert!(digits(end) > base.0, "base {base}");
        }
    }
}
