//! Every base that can be settled: those that the kernels take, those below 10, and those with no range.

use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::str::FromStr;

use lendwatt_input::{InputError, whole_number_within};
use lendwatt_nice::Base;
use ruint::aliases::U384;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct AnyBase(u32);

impl AnyBase {
    const ALL: RangeInclusive<u32> = 2..=97;

    pub fn all() -> impl Iterator<Item = Self> {
        Self::ALL.map(Self)
    }

    pub fn get(self) -> u32 {
        self.0
    }

    pub fn for_kernels(self) -> Option<Base> {
        self.0.try_into().ok()
    }

    /// The numbers whose square and cube have b digits between them.
    pub fn range(self) -> Range<u128> {
        match self.for_kernels() {
            Some(base) => base.range(),
            None if self.0 % 5 == 1 => 0..0,
            None => {
                let first_with = |digits: u32| {
                    let has_them = |n: &u128| self.powers(*n).concat().len() >= digits as usize;
                    (1..).find(has_them).expect("powers grow without end")
                };
                first_with(self.0)..first_with(self.0 + 1)
            }
        }
    }

    pub fn size(self) -> u128 {
        let Range { start, end } = self.range();
        end - start
    }

    /// The classes modulo b − 1 that a nice number can lie in.
    pub fn roots(self) -> Vec<u32> {
        let classes = self.0 - 1;
        (0..classes).filter(|n| (n * n + n * n * n) % classes == self.digit_sum() % classes).collect()
    }

    /// Why the base has no nice number, if that needs no search.
    pub fn proof(self) -> Option<String> {
        let b = self.0;
        if self.size() == 0 {
            let edge = if b % 5 == 1 { format!("{b}^{}", b / 5) } else { self.range().start.to_string() };
            return Some(format!(
                "n² and n³ have at most {} digits below n = {edge}, and at least {} from there on.",
                b - 1,
                b + 1
            ));
        }
        self.roots().is_empty().then(|| {
            let sum = self.digit_sum();
            format!("n² + n³ is even, so it is never {sum}, the sum of all the digits, modulo {}.", b - 1)
        })
    }

    /// The digits of n² and of n³, lowest first.
    pub fn powers(self, n: u128) -> [Vec<u8>; 2] {
        let n = U384::from(n);
        [n * n, n * n * n].map(|power| power.to_base_le(self.0.into()).map(|digit| digit as u8).collect())
    }

    pub fn num_uniques(self, n: u128) -> u32 {
        self.powers(n).iter().flatten().fold(0u128, |seen, digit| seen | 1 << digit).count_ones()
    }

    /// A near miss has more distinct digits than this.
    pub fn near_miss_cutoff(self) -> u32 {
        9 * self.0 / 10
    }

    fn digit_sum(self) -> u32 {
        self.0 * (self.0 - 1) / 2
    }
}

impl From<Base> for AnyBase {
    fn from(base: Base) -> Self {
        Self(base.get())
    }
}

impl FromStr for AnyBase {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        whole_number_within(text, Self::ALL).map(Self)
    }
}

impl fmt::Display for AnyBase {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_bases_have_their_ranges() {
        let ranges = Vec::from_iter(AnyBase::all().take(9).map(AnyBase::range));
        assert_eq!(ranges, [1..2, 2..2, 2..3, 3..5, 0..0, 7..14, 16..23, 27..39, 47..100]);
    }

    #[test]
    fn base_3_is_proved_by_its_empty_range() {
        let proof = "n² and n³ have at most 2 digits below n = 2, and at least 4 from there on.";
        assert_eq!(AnyBase(3).proof().as_deref(), Some(proof));
    }

    #[test]
    fn each_proof_holds() {
        for base in AnyBase::all() {
            let b = base.get();
            assert_eq!(base.proof().is_some(), b % 5 == 1 || b % 4 == 3, "base {b}");
            if b % 4 == 3 {
                assert_eq!(base.digit_sum() % 2, 1, "base {b}");
            }
            if b % 5 == 1 {
                let edge = u128::from(b).pow(b / 5);
                let digits = [edge - 1, edge].map(|n| base.powers(n).concat().len() as u32);
                assert_eq!(digits, [b - 1, b + 1]);
            }
        }
    }
}
