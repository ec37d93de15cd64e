//! The two ways of searching, and which digits their filters may look at.

use std::sync::OnceLock;

use ruint::aliases::U384;
use serde::{Deserialize, Serialize};

use crate::Base;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// n = top × b² + low. A piece is [`Scheme::TOPS_PER_STRIDE`] tops, with every low.
    Stride,
    /// n = top × b⁶ + middle × b³ + low. A piece is one middle and one class of lows, with a stretch of tops.
    Join,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scheme {
    pub base: Base,
    pub method: Method,
}

/// The positions in n² and n³ that the filters may look at. The two ends never overlap: if they did, a digit
/// would seem to repeat itself.
#[derive(Clone, Copy, Debug)]
pub(super) struct Inspected {
    /// This many from the bottom of each.
    pub low: usize,
    /// From here up, in the square and in the cube.
    pub high_from: [usize; 2],
}

impl Scheme {
    pub(super) const TOPS_PER_STRIDE: u64 = 128;
    /// With fewer tops, listing the residues costs more than the join saves.
    const FEWEST_TOPS_TO_JOIN: u128 = 128;

    pub(super) fn for_size(base: Base, size: u128) -> Self {
        let join = Self { base, method: Method::Join };
        let is_worth_it = join.is_possible() && size >= Self::FEWEST_TOPS_TO_JOIN * join.top_weight();
        if is_worth_it { join } else { Self { base, method: Method::Stride } }
    }

    /// Below 40 a base has too few digits to join on. Above 64 a set of digits outgrows a word.
    pub fn is_possible(self) -> bool {
        self.method == Method::Stride || (40..=64).contains(&self.base.get())
    }

    /// Names the digits that the filters inspect. A release that inspects others must give them a new number.
    pub(crate) fn witness_definition(self) -> u32 {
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

    pub(super) fn limbs_below_top(self) -> usize {
        if self.method == Method::Join { 3 } else { 1 }
    }

    pub(super) fn top_weight(self) -> u128 {
        u128::from(self.radix()).pow(self.limbs_below_top() as u32)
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

    pub(super) fn inspected(self) -> Inspected {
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
