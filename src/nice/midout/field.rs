//! A mid-out field, or some pieces of one.
//!
//! A *piece* is the numbers of one slice whose lows are of one class, and whose digit k − 1 has one value. A
//! *row* is the b pieces that share a slice and a class. Pieces are in order of slice, class and digit.

use std::fmt;
use std::ops::Range;

use fearless_simd::Level;
use lendwatt_engine::Work;
use serde::{Deserialize, Serialize};

use super::{Coordinate, Findings, Layout, MidoutError, Scheme, Shape, cpu, reference};
use crate::{Base, Find, Flaw};

/// Its size counts pieces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    scheme: Scheme,
    layout: Layout,
    steps: Range<u64>,
    /// Counted from the whole field's first.
    pieces: Range<u64>,
    /// Checked numbers with more distinct digits than this are listed.
    cutoff: u32,
}

/// The pieces that some work has in one row.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Digits f to k − 2 of its numbers.
    pub slice: u64,
    /// The remainder of its lows by b − 1.
    pub class: u32,
    /// The values of digit k − 1, which is a top's lowest.
    pub digits: Range<u32>,
    /// The part that its counts go to.
    pub part: u32,
}

impl Field {
    pub const MAX_PARTS: u32 = 1024;
    const FEWEST_ROWS_IN_A_PART: u64 = 8;

    /// As a server names it: by a range of v.
    pub fn new(base: Base, coordinate: Coordinate, v: &Range<u128>) -> Result<Self, MidoutError> {
        let steps = Layout::new(base, coordinate)?.steps_in(v)?;
        Self::of_steps(Scheme::new(base, Shape::for_coordinate(base, coordinate))?, coordinate, steps)
    }

    pub fn of_steps(scheme: Scheme, coordinate: Coordinate, steps: Range<u128>) -> Result<Self, MidoutError> {
        let base = scheme.base();
        let layout = Layout::new(base, coordinate)?;
        if !scheme.shape().fits(coordinate) {
            return Err(MidoutError::Misfit { shape: scheme.shape(), coordinate });
        }
        if steps.is_empty() || steps.end > layout.steps() {
            return Err(MidoutError::NotAField { base, coordinate, start: steps.start, end: steps.end });
        }
        // There are no more steps than slices.
        let steps = steps.start as u64..steps.end as u64;
        let field = Self { scheme, layout, steps, pieces: 0..0, cutoff: base.get() - 1 };
        Ok(Self { pieces: 0..field.all_pieces(), ..field })
    }

    pub fn of_slices(scheme: Scheme, first: u64, count: u64) -> Result<Self, MidoutError> {
        if count == 0 || first.saturating_add(count) > scheme.slices() {
            return Err(MidoutError::NoSuchSlices { first, count, last: scheme.slices() - 1 });
        }
        Self::of_steps(scheme, scheme.slice_coordinate(), first.into()..(first + count).into())
    }

    /// A run of slices from a random one, or from that of the number given.
    pub fn for_bench(base: Option<Base>, start: Option<u128>, seed: u64) -> Result<Self, MidoutError> {
        const USUAL_BASE: u32 = 64;
        const SLICES: u64 = 1 << 16;
        let base = base.map_or_else(|| USUAL_BASE.try_into(), Ok)?;
        let scheme = Scheme::usual(base)?;
        if scheme.roots().is_empty() {
            return Err(MidoutError::NoRoots(base));
        }
        let count = SLICES.min(scheme.slices() / 2);
        let last_first = scheme.slices() - count;
        let first = match start {
            Some(start) => scheme.slice_of(base.numbers(start, 1)?.start).min(last_first),
            None => fastrand::Rng::with_seed(seed).u64(..=last_first),
        };
        Self::of_slices(scheme, first, count)
    }

    /// Nice numbers are too rare to test a kernel's listing with, so tests lower the bar.
    pub fn with_cutoff(self, cutoff: u32) -> Self {
        Self { cutoff, ..self }
    }

    pub fn cutoff(&self) -> u32 {
        self.cutoff
    }

    pub fn base(&self) -> Base {
        self.scheme.base()
    }

    pub fn shape(&self) -> Shape {
        self.scheme.shape()
    }

    pub fn coordinate(&self) -> Coordinate {
        self.layout.coordinate()
    }

    /// This and the next four describe the whole field, even when asked of some of its pieces.
    pub fn steps(&self) -> Range<u128> {
        self.steps.start.into()..self.steps.end.into()
    }

    pub fn v_range(&self) -> Range<u128> {
        self.layout.v_range(&self.steps())
    }

    /// How many n there are, without padding.
    pub fn range_size(&self) -> u128 {
        self.layout.range_size(&self.steps())
    }

    pub fn slices(&self) -> u64 {
        (self.steps.end - self.steps.start) * self.slices_per_step()
    }

    pub fn contains(&self, n: u128) -> bool {
        self.base().range().contains(&n) && self.steps().contains(&self.layout.step_of(n))
    }

    /// How many slices' worth of pieces these findings have searched to the end.
    pub fn slices_ended(&self, findings: &Findings) -> u64 {
        findings.pieces / self.scheme.pieces_per_slice()
    }

    /// The whole field is cut into this many parts, whose counts are kept apart so that one can be checked.
    pub fn parts(&self) -> u32 {
        self.all_pieces().div_ceil(self.pieces_per_part()) as u32
    }

    /// The work of one part. Its findings have counts under this index alone.
    pub fn part(&self, index: u32) -> Self {
        let edge = |index: u64| (index * self.pieces_per_part()).min(self.all_pieces());
        Self { pieces: edge(index.into())..edge(u64::from(index) + 1), ..self.clone() }
    }

    /// Only the first and the last can lack some digits.
    pub fn rows(&self) -> impl Iterator<Item = Row> + use<> {
        let field = self.clone();
        let b = u64::from(self.base().get());
        let classes = u64::from(self.scheme.classes());
        let pieces_per_part = self.pieces_per_part();
        let Range { start, end } = self.pieces;
        let rows = if start < end { start / b..end.div_ceil(b) } else { 0..0 };
        rows.map(move |row| Row {
            slice: field.slice_at(row / classes),
            class: (row % classes) as u32,
            digits: start.saturating_sub(row * b) as u32..(end - row * b).min(b) as u32,
            part: (row * b / pieces_per_part) as u32,
        })
    }

    /// The fewest pieces on each side of this place in a slice that hold a checked number, with the best of
    /// those listed. In a usual shape, a kernel that finds none is broken.
    fn case_around(scheme: Scheme, place: u64) -> Option<Self> {
        const MOST_DOUBLINGS: u32 = 10;
        let whole_base = Self::of_slices(scheme, 0, scheme.slices()).ok()?;
        let edge = scheme.slices() * 618 / 1000 * scheme.pieces_per_slice() + place;
        let around = |reach: u64| whole_base.slice(edge.saturating_sub(reach)..edge + reach);
        if scheme.roots().is_empty() {
            return Some(around(1));
        }
        let with_finds = (0..=MOST_DOUBLINGS).find_map(|doublings| {
            let case = around(1 << doublings).with_cutoff(0);
            let listed = case.search_with_simd(Level::new()).listed;
            Some(case.with_cutoff(listed.iter().map(|find| find.num_uniques).max()? - 1))
        });
        with_finds.or_else(|| (Scheme::usual(scheme.base()) != Ok(scheme)).then(|| around(1)))
    }

    /// Within a step, slices ascend. So neighbours mostly differ in digit f alone.
    fn slice_at(&self, index: u64) -> u64 {
        let step = self.steps.start + index / self.slices_per_step();
        let within = index % self.slices_per_step();
        let below = self.base().power(self.coordinate().q0 - self.shape().block_digits) as u64;
        (within / below * self.layout.steps() as u64 + step) * below + within % below
    }

    fn slices_per_step(&self) -> u64 {
        self.scheme.slices() / self.layout.steps() as u64
    }

    fn all_pieces(&self) -> u64 {
        self.slices() * self.scheme.pieces_per_slice()
    }

    /// Stored results depend on this rule.
    fn pieces_per_part(&self) -> u64 {
        let rows = self.slices() * u64::from(self.scheme.classes());
        rows.div_ceil(Self::MAX_PARTS.into()).max(Self::FEWEST_ROWS_IN_A_PART) * u64::from(self.base().get())
    }
}

impl Work for Field {
    const NAME: &'static str = "nice-midout";
    type Kind = Scheme;
    type Findings = Findings;
    type Flaw = Flaw;

    fn kind(&self) -> Scheme {
        self.scheme
    }

    fn size(&self) -> u64 {
        self.pieces.end - self.pieces.start
    }

    /// Each piece stands for an equal share of the field.
    fn covered(&self) -> u128 {
        let all = u128::from(self.all_pieces());
        let each = self.range_size() / all;
        let rest = self.range_size() % all;
        let before = |piece: u64| each * u128::from(piece) + rest * u128::from(piece) / all;
        before(self.pieces.end) - before(self.pieces.start)
    }

    fn slice(&self, offsets: Range<u64>) -> Self {
        let piece = |offset: u64| self.pieces.start + offset.min(self.size());
        Self { pieces: piece(offsets.start)..piece(offsets.end), ..self.clone() }
    }

    /// A row, whose pieces share their residues. With more tops than base 64 has, it is less, to take about as long.
    fn cpu_unit(scheme: Scheme) -> u64 {
        const BASE_64_VISITS: u64 = 1 << 24;
        let row = u64::from(scheme.base().get());
        let visits = scheme.tops(0).len() as u64 * scheme.roots().len() as u64;
        (row * BASE_64_VISITS / visits.max(1)).clamp(4, row)
    }

    fn merge(total: &mut Findings, part: &Findings) {
        total.merge(part);
    }

    fn search_plainly(&self) -> Findings {
        reference::search(self)
    }

    fn search_with_simd(&self, level: Level) -> Findings {
        cpu::search(level, self)
    }

    /// One that crosses from a row to the next, and one that crosses slices.
    fn known_answer_cases(scheme: Scheme) -> Vec<Self> {
        let b = u64::from(scheme.base().get());
        [b * (b / 3), 0].into_iter().filter_map(|edge| Self::case_around(scheme, edge)).collect()
    }

    fn verify(&self, findings: &Findings, _truncated: bool) -> Result<(), Flaw> {
        if findings.pieces != self.size() {
            return Err(Flaw::Pieces { searched: findings.pieces, size: self.size() });
        }
        if !findings.listed.is_sorted_by(|left, right| left.number < right.number) {
            return Err(Flaw::ListedTwice);
        }
        let is_real = |find: &Find| {
            find.num_uniques > self.cutoff
                && self.contains(find.number)
                && find.num_uniques == crate::reference::num_uniques(self.base(), find.number)
        };
        if let Some(find) = findings.listed.iter().find(|find| !is_real(find)) {
            return Err(Flaw::NotNice(find.number));
        }
        let is_ordered = findings.parts.iter().all(|part| part.counts.checked <= part.counts.survivors);
        if !is_ordered || findings.listed.len() as u64 > findings.total().checked {
            return Err(Flaw::HugeCount);
        }
        Ok(())
    }

    fn agree(left: &Findings, right: &Findings) -> bool {
        left == right
    }
}

impl fmt::Display for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Range { start, end } = self.steps;
        write!(formatter, "{} numbers of base {}", self.range_size(), self.base())?;
        match end - start {
            1 => write!(formatter, " ({}, step {start})", self.coordinate()),
            _ => write!(formatter, " ({}, steps {start} to {})", self.coordinate(), end - 1),
        }
    }
}
