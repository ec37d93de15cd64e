//! The coordinate v, which reorders a base's range so that numbers with the same middle digits are together.
//!
//! ```text
//! n = h × b^k1 + m × b^k0 + low
//! v = start + (m × H + h − h0) × b^k0 + low      h runs over H values from h0
//! ```
//!
//! A *step* t is all the n whose digits q0 to k1 − 1 spell t. A field is a run of steps.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::MidoutError;
use crate::Base;

/// `midout:k0,k1,q0`: three digit positions, with k0 ≤ q0 < k1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Coordinate {
    pub(super) k0: u32,
    pub(super) k1: u32,
    pub(super) q0: u32,
}

impl Coordinate {
    /// That of the public search, in bases 64 and 65.
    pub const PUBLIC: Self = Self { k0: 4, k1: 8, q0: 5 };
}

/// It comes from a server and is sent back as a field's name, so only one spelling is taken.
impl FromStr for Coordinate {
    type Err = MidoutError;

    fn from_str(text: &str) -> Result<Self, MidoutError> {
        let read = || {
            let mut positions = text.strip_prefix("midout:")?.split(',').map(str::parse::<u8>);
            let mut next = || positions.next()?.ok().map(u32::from);
            Some(Self { k0: next()?, k1: next()?, q0: next()? })
        };
        read()
            .filter(|it| it.k0 <= it.q0 && it.q0 < it.k1 && it.to_string() == text)
            .ok_or_else(|| MidoutError::Coordinate(text.chars().take(40).collect()))
    }
}

impl fmt::Display for Coordinate {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "midout:{},{},{}", self.k0, self.k1, self.q0)
    }
}

impl TryFrom<String> for Coordinate {
    type Error = MidoutError;

    fn try_from(text: String) -> Result<Self, MidoutError> {
        text.parse()
    }
}

impl From<Coordinate> for String {
    fn from(coordinate: Coordinate) -> Self {
        coordinate.to_string()
    }
}

/// A coordinate laid over a base's range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    base: Base,
    coordinate: Coordinate,
}

impl Layout {
    pub fn new(base: Base, coordinate: Coordinate) -> Result<Self, MidoutError> {
        if coordinate.k1 >= base.digits() {
            let what = format!("the coordinate {coordinate}");
            return Err(MidoutError::TooFewDigits { base, digits: base.digits(), what });
        }
        Ok(Self { base, coordinate })
    }

    pub fn base(self) -> Base {
        self.base
    }

    pub fn coordinate(self) -> Coordinate {
        self.coordinate
    }

    /// The values of h: H of them, from h0.
    pub fn highs(self) -> Range<u128> {
        let Range { start, end } = self.base.range();
        let weight = self.base.power(self.coordinate.k1);
        start / weight..(end - 1) / weight + 1
    }

    fn high_count(self) -> u128 {
        self.highs().end - self.highs().start
    }

    /// Q: how many v a step has, with its padding.
    pub fn step_size(self) -> u128 {
        self.high_count() * self.base.power(self.coordinate.q0)
    }

    /// How many steps the whole base has.
    pub fn steps(self) -> u128 {
        self.base.power(self.coordinate.k1 - self.coordinate.q0)
    }

    pub fn step_of(self, n: u128) -> u128 {
        n / self.base.power(self.coordinate.q0) % self.steps()
    }

    /// `None` if n is outside the base's range.
    pub fn v_of(self, n: u128) -> Option<u128> {
        let range = self.base.range();
        let lows = self.base.power(self.coordinate.k0);
        let weight = self.base.power(self.coordinate.k1);
        range.contains(&n).then(|| {
            let middle = n % weight / lows;
            range.start + (middle * self.high_count() + n / weight - self.highs().start) * lows + n % lows
        })
    }

    /// `None` if v is padding, or outside the base.
    pub fn n_of(self, v: u128) -> Option<u128> {
        let range = self.base.range();
        let lows = self.base.power(self.coordinate.k0);
        let weight = self.base.power(self.coordinate.k1);
        let offset = v.checked_sub(range.start).filter(|&offset| offset < self.steps() * self.step_size())?;
        let middle = offset / lows / self.high_count();
        let high = self.highs().start + offset / lows % self.high_count();
        Some(high * weight + middle * lows + offset % lows).filter(|n| range.contains(n))
    }

    pub fn v_range(self, steps: &Range<u128>) -> Range<u128> {
        let v = |step: u128| self.base.range().start + step * self.step_size();
        v(steps.start)..v(steps.end)
    }

    /// An error unless this is one or more whole steps of the base.
    pub fn steps_in(self, v: &Range<u128>) -> Result<Range<u128>, MidoutError> {
        let step = |v: u128| {
            let offset = v.checked_sub(self.base.range().start)?;
            (offset % self.step_size() == 0).then(|| offset / self.step_size())
        };
        match (step(v.start), step(v.end)) {
            (Some(first), Some(end)) if first < end && end <= self.steps() => Ok(first..end),
            _ => {
                let Self { base, coordinate } = self;
                Err(MidoutError::NotAField { base, coordinate, start: v.start, end: v.end })
            }
        }
    }

    /// How many n these steps hold, without padding.
    pub fn range_size(self, steps: &Range<u128>) -> u128 {
        let period = self.base.power(self.coordinate.k1);
        let weight = self.base.power(self.coordinate.q0);
        let in_each_period = (steps.end - steps.start) * weight;
        let below = |n: u128| {
            n / period * in_each_period
                + (n % period).saturating_sub(steps.start * weight).min(in_each_period)
        };
        let Range { start, end } = self.base.range();
        below(end) - below(start)
    }
}
