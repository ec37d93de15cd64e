//! Consecutive numbers within one base's range: a field, or any part of one.

use std::fmt;
use std::ops::Range;

use crate::{Flaw, RangeError};
use fearless_simd::Level;
use serde::{Deserialize, Serialize};

use super::{Base, Tally, reference, simd};
use lendwatt_engine::Work;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    base: Base,
    start: u128,
    size: u64,
    /// Numbers with more distinct digits than this are listed.
    cutoff: u32,
}

impl Span {
    /// Hours of work on the fastest GPU, and small enough that JavaScript holds any count exactly.
    pub const MAX_SIZE: u64 = 10u64.pow(15);
    const BENCH_BASE: u32 = 50;
    const BENCH_START: u128 = 62_000_000_000_000_000;

    pub fn new(base: Base, start: u128, size: u128) -> Result<Self, RangeError> {
        if size > Self::MAX_SIZE.into() {
            return Err(RangeError::TooLarge { size, most: Self::MAX_SIZE });
        }
        base.numbers(start, size)?;
        Ok(Self { base, start, size: size as u64, cutoff: base.near_miss_cutoff() })
    }

    /// Up to `size` numbers: fewer where the range ends first.
    pub fn up_to(base: Base, start: u128, size: u64) -> Result<Self, RangeError> {
        Self::new(base, start, base.range().end.saturating_sub(start).clamp(1, size.into()))
    }

    /// By default, a stretch from the middle of the base that the public search is working on.
    pub fn for_bench(base: Option<Base>, start: Option<u128>) -> Result<Self, RangeError> {
        let base = base.map_or_else(|| Self::BENCH_BASE.try_into(), Ok)?;
        let usual = if base.get() == Self::BENCH_BASE { Self::BENCH_START } else { base.range().start };
        Self::up_to(base, start.unwrap_or(usual), Self::MAX_SIZE)
    }

    /// Near misses are too rare to test a kernel's listing with, so tests lower the bar.
    pub fn with_cutoff(self, cutoff: u32) -> Self {
        Self { cutoff, ..self }
    }

    pub fn base(&self) -> Base {
        self.base
    }

    pub fn cutoff(&self) -> u32 {
        self.cutoff
    }

    pub fn numbers(&self) -> Range<u128> {
        self.start..self.start + u128::from(self.size)
    }
}

impl Work for Span {
    const NAME: &'static str = "nice-detailed";
    const HAS_COUNTS: bool = true;
    type Kind = Base;
    type Findings = Tally;
    type Flaw = Flaw;

    fn kind(&self) -> Base {
        self.base
    }

    fn size(&self) -> u64 {
        self.size
    }

    fn slice(&self, offsets: Range<u64>) -> Self {
        Self { start: self.start + u128::from(offsets.start), size: offsets.end - offsets.start, ..*self }
    }

    fn merge(total: &mut Tally, part: &Tally) {
        total.merge(part);
    }

    fn search_plainly(&self) -> Tally {
        reference::search(self)
    }

    fn search_with_simd(&self, level: Level) -> Tally {
        simd::search(level, self)
    }

    /// Both ends of the range, an ordinary stretch, and a round number, where every value that a kernel
    /// steps carries at once.
    fn known_answer_cases(base: Base) -> Vec<Self> {
        let (b, Range { start, end }) = (u128::from(base.get()), base.range());
        let size = (end - start).min(600);
        let round = (start + size / 2).next_multiple_of(b.pow((end - start).ilog(b) - 1));
        let case = |start: u128| {
            let start = start.min(end - size);
            // Just under the best of a few, so that the case lists some numbers and not too many.
            let few = (start..start + size).step_by(13).map(|n| reference::num_uniques(base, n));
            Self { base, start, size: size as u64, cutoff: few.max().unwrap_or(1) - 1 }
        };
        [start, start + (end - start) / 101 * 62, round - size / 2, end].map(case).into()
    }

    fn verify(&self, tally: &Tally, truncated: bool) -> Result<(), Flaw> {
        tally.verify(self, truncated)
    }

    fn agree(left: &Tally, right: &Tally) -> bool {
        (&left.bins, &left.listed) == (&right.bins, &right.listed)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} numbers from {} in base {}", self.size, self.start, self.base)
    }
}
