//! A field to search for nice numbers only, or some pieces of one.

use std::fmt;
use std::ops::Range;

use crate::{Flaw, RangeError};
use fearless_simd::Level;
use serde::{Deserialize, Serialize};

use super::roots::roots;
use super::stretch::Stretch;
use super::{Finds, Method, Scheme, cpu, leading, reference};
use crate::{Base, Find};
use lendwatt_engine::Work;

/// Its size counts pieces, and is 0 if it is ruled out at once.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Field {
    pub(super) scheme: Scheme,
    numbers: Range<u128>,
    /// Witnesses with more distinct digits than this are listed.
    pub(super) cutoff: u32,
    /// Its pieces' share of the numbers, skipped ones included.
    covered: u64,
    pub(super) stretches: Vec<Stretch>,
}

impl Field {
    /// Ten times the public search's largest.
    pub const MAX_SIZE: u64 = 10u64.pow(18);
    /// Upstream's window `b58_msd_weak`.
    const BENCH: (u32, u128, u128) = (58, 104_400_216_587_923_470_200, 10u128.pow(15));

    pub fn new(base: Base, start: u128, size: u128) -> Result<Self, RangeError> {
        Self::by(Scheme::for_size(base, size), start, size)
    }

    /// The method is normally chosen by the size.
    pub fn by(scheme: Scheme, start: u128, size: u128) -> Result<Self, RangeError> {
        if size > Self::MAX_SIZE.into() {
            return Err(RangeError::TooLarge { size, most: Self::MAX_SIZE });
        }
        let numbers = scheme.base.numbers(start, size)?;
        let is_empty = size == 0 || roots(scheme.base).is_empty();
        let stretches = if is_empty { Vec::new() } else { Stretch::all_of(scheme, &numbers) };
        Ok(Self { scheme, numbers, cutoff: scheme.base.get() - 1, covered: size as u64, stretches })
    }

    pub fn for_bench(base: Option<Base>, start: Option<u128>) -> Result<Self, RangeError> {
        let (usual_base, usual_start, size) = Self::BENCH;
        let base = base.map_or_else(|| usual_base.try_into(), Ok)?;
        let lively = || Self::lively_starts(Scheme::stride(base), size).next().unwrap_or(base.range().start);
        let start = start.or((base.get() == usual_base).then_some(usual_start)).unwrap_or_else(lively);
        let field = Self::new(base, start, base.range().end.saturating_sub(start).clamp(1, size))?;
        if field.size() == 0 {
            return Err(RangeError::NothingToMeasure(field.to_string()));
        }
        Ok(field)
    }

    /// Scattered places from which this many numbers share no repeat in their leading digits.
    fn lively_starts(scheme: Scheme, size: u128) -> impl Iterator<Item = u128> {
        let Range { start, end } = scheme.base.range();
        let room = (end - start).saturating_sub(size);
        let starts = (0..1009).map(move |turn| start + room / 1009 * ((turn * 623 + 500) % 1009));
        starts.filter(move |&first| leading::certificate(scheme, &(first..end.min(first + size))).is_some())
    }

    /// Nice numbers are too rare to test a kernel's listing with, so tests lower the bar.
    pub fn with_cutoff(self, cutoff: u32) -> Self {
        Self { cutoff, ..self }
    }

    pub fn base(&self) -> Base {
        self.scheme.base
    }

    /// Tallies of witnesses can be compared only if this is the same.
    pub fn witness_definition(&self) -> u32 {
        self.scheme.witness_definition()
    }

    /// Those of the whole field, even in a slice.
    pub fn numbers(&self) -> Range<u128> {
        self.numbers.clone()
    }
}

impl Work for Field {
    const NAME: &'static str = "nice-only";
    type Kind = Scheme;
    type Findings = Finds;
    type Flaw = Flaw;

    fn kind(&self) -> Scheme {
        self.scheme
    }

    fn size(&self) -> u64 {
        self.stretches.iter().map(Stretch::size).sum()
    }

    fn covered(&self) -> u128 {
        self.covered.into()
    }

    fn slice(&self, offsets: Range<u64>) -> Self {
        let mut passed = 0;
        let part = |stretch: &Stretch| {
            let within =
                |offset: u64| stretch.pieces.start + offset.saturating_sub(passed).min(stretch.size());
            let pieces = within(offsets.start)..within(offsets.end);
            passed += stretch.size();
            (!pieces.is_empty()).then(|| stretch.with_pieces(pieces))
        };
        let stretches = self.stretches.iter().filter_map(part).collect();
        let share =
            |offset: u64| u128::from(self.covered) * u128::from(offset) / u128::from(self.size().max(1));
        let covered = (share(offsets.end) - share(offsets.start)) as u64;
        Self { stretches, covered, numbers: self.numbers(), ..*self }
    }

    /// A batch lies in one stretch.
    fn longest_batch(&self, offset: u64) -> u64 {
        self.slice(offset..self.size()).stretches.first().map_or(1, Stretch::size)
    }

    fn merge(total: &mut Finds, part: &Finds) {
        total.merge(part);
    }

    fn search_plainly(&self) -> Finds {
        reference::search(self)
    }

    fn search_with_simd(&self, level: Level) -> Finds {
        cpu::search(level, self)
    }

    /// A few pieces that hold witnesses, with the best of them listed. Neither edge is that of a top.
    fn known_answer_cases(scheme: Scheme) -> Vec<Self> {
        let range = scheme.base.range();
        let (tops, pieces) = if scheme.method == Method::Join { (1201, 3) } else { (131, 2) };
        let size = (tops * scheme.top_weight()).min(range.end - range.start);
        let case = |start| {
            let field = Self::by(scheme, start, size).ok().filter(|field| field.size() > 0)?;
            let first = (field.size() / 7 * 3).min(field.size().saturating_sub(pieces));
            let case = field.slice(first..first + field.longest_batch(first).min(pieces)).with_cutoff(0);
            let best =
                case.search_with_simd(Level::new()).listed.iter().map(|find| find.num_uniques).max()?;
            Some(case.with_cutoff(best - 1))
        };
        Vec::from_iter(Self::lively_starts(scheme, size).find_map(case))
    }

    fn verify(&self, finds: &Finds, _truncated: bool) -> Result<(), Flaw> {
        if finds.pieces != self.size() {
            return Err(Flaw::Pieces { searched: finds.pieces, size: self.size() });
        }
        if !finds.listed.is_sorted_by(|left, right| left.number < right.number) {
            return Err(Flaw::ListedTwice);
        }
        let is_real =
            |find: &Find| find.num_uniques > self.cutoff && find.verify(self.base(), &self.numbers).is_ok();
        match finds.listed.iter().find(|find| !is_real(find)) {
            Some(Find { number, .. }) => Err(Flaw::NotNice(*number)),
            None => Ok(()),
        }
    }

    fn agree(left: &Finds, right: &Finds) -> bool {
        left == right
    }
}

impl fmt::Display for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Range { start, end } = self.numbers;
        write!(formatter, "{} numbers from {start} in base {}", end - start, self.base())
    }
}
