//! The two ways of searching, and which digits their filters may look at.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use ruint::aliases::U384;
use serde::{Deserialize, Serialize};

use super::roots::roots;
use crate::Base;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// n = top × b² + low. A piece is [`Scheme::TOPS_PER_STRIDE`] tops, with every low.
    Stride,
    /// n = top × b^k + middle × b³ + low. A piece is one middle and one class of lows, with a stretch of tops.
    Join,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scheme {
    pub base: Base,
    pub method: Method,
    /// Of the join. Format version 1 has none, and means the most.
    #[serde(default = "most_middle_digits")]
    pub middle_digits: u32,
}

fn most_middle_digits() -> u32 {
    Scheme::TOPS_TO_GROW.len() as u32
}

/// The positions in n² and n³ that the filters may look at. The two ends never overlap: if they did, a digit
/// would seem to repeat itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inspected {
    /// This many from the bottom of each.
    pub low: usize,
    /// From here up, in the square and in the cube.
    pub high_from: [usize; 2],
}

impl Scheme {
    pub(super) const TOPS_PER_STRIDE: u64 = 128;
    /// Below 40 a base has too few digits to join on. Above 70 a block's place outgrows a kernel's words.
    const JOINED: RangeInclusive<u32> = 40..=70;
    /// Each digit of the middle makes b times as many pieces, and lets fewer pairs through. It is used once a piece
    /// would keep this many tops: a little before it pays, so that no field is quicker than a smaller one.
    const TOPS_TO_GROW: [u128; 3] = [15, 50, 150];

    pub fn stride(base: Base) -> Self {
        Self { base, method: Method::Stride, middle_digits: 0 }
    }

    /// Those that fields of this base are searched by, from the smallest fields up.
    pub fn all(base: Base) -> Vec<Self> {
        let join = |middle_digits| Self { base, method: Method::Join, middle_digits };
        match Self::JOINED.contains(&base.get()) {
            true => (0..=most_middle_digits()).map(join).collect(),
            false => vec![Self::stride(base)],
        }
    }

    pub fn for_size(base: Base, size: u128) -> Self {
        let (all, roots) = (Self::all(base), roots(base).len() as u128);
        let is_worth_it = |&(scheme, fewest): &(&Self, u128)| {
            size / scheme.top_weight() * roots >= fewest * u128::from(scheme.classes())
        };
        all[all[1..].iter().zip(Self::TOPS_TO_GROW).take_while(is_worth_it).count()]
    }

    /// Names the digits that the filters inspect. A release that inspects others must give them a new number.
    pub fn witness_definition(self) -> u32 {
        self.method as u32 + 1
    }

    /// A limb is two digits.
    pub(super) fn radix(self) -> u32 {
        self.base.get().pow(2)
    }

    /// Residues modulo b - 1.
    pub(super) fn classes(self) -> u32 {
        self.base.get() - 1
    }

    /// k, the length of a residue.
    pub(super) fn digits_below_top(self) -> usize {
        if self.method == Method::Join { 3 + self.middle_digits as usize } else { 2 }
    }

    pub fn top_weight(self) -> u128 {
        u128::from(self.base.get()).pow(self.digits_below_top() as u32)
    }

    /// How many the join has.
    pub fn middles(self) -> u32 {
        self.base.get().pow(self.middle_digits)
    }

    /// How many lows there are. The numbers that differ only in their low are a block.
    pub(super) fn lows(self) -> u32 {
        self.base.get().pow(if self.method == Method::Join { 3 } else { 2 })
    }

    /// Of the square and of the cube.
    pub(super) fn digits(self) -> [usize; 2] {
        [self.base.square_digits(), self.base.cube_digits()]
    }

    /// Limbs that hold n.
    pub(super) fn root_limbs(self) -> usize {
        self.base.square_digits().div_ceil(4)
    }

    pub fn inspected(self) -> Inspected {
        static KNOWN: [[OnceLock<Inspected>; 2]; Base::PAST_MAX as usize] =
            [const { [const { OnceLock::new() }; _] }; _];
        *KNOWN[self.base.get() as usize][self.method as usize].get_or_init(|| self.work_out_inspected())
    }

    /// The high positions are those that can stay the same across a block.
    fn work_out_inspected(self) -> Inspected {
        let low = if self.method == Method::Join { 8 } else { 2 };
        let growths = self.growths(self.base.range().start);
        let moving = growths.map(|growth| growth.to_base_le(self.base.get().into()).count());
        Inspected { low, high_from: [0, 1].map(|power| moving[power].clamp(low, self.digits()[power])) }
    }

    /// How far any block that begins below `end` can carry each power, in units of the second position below its
    /// inspected digits. Rounding it up allows for the digits below that.
    pub(super) fn reaches(self, end: u128) -> [u32; 2] {
        let (growths, from) = (self.growths(end), self.inspected().high_from);
        let unit = |power: usize| U384::from(self.base.get()).pow(U384::from(from[power] - 2));
        [0, 1].map(|power| growths[power].div_ceil(unit(power)).saturating_to())
    }

    /// Of the square and of the cube, across a block that begins here.
    fn growths(self, first: u128) -> [U384; 2] {
        let (n, last) = (U384::from(first), U384::from(first) + U384::from(self.lows() - 1));
        [last * last - n * n, last * last * last - n * n * n]
    }
}
