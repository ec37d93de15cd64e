//! What a file's pieces are pieces of: a base, and a method that says what is counted.
//!
//! A *position* is a slice under the mid-out method, and a number under the others.

use std::fmt;
use std::ops::Range;

use lendwatt_nice::{Base, Find, Mode, midout, only};

use crate::AnyBase;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// Counts the numbers that have each count of distinct digits.
    Histogram,
    MidOut(midout::Scheme),
    /// The stride or the join, whichever the base has.
    Witnesses(only::Inspected),
    /// Tests every number in a root class. It serves where there are few or none.
    Roots,
    /// Counts nothing, as with a result that a server got from another client.
    List,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Subject {
    pub base: AnyBase,
    pub method: Method,
}

/// The result of searching a run of positions.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    pub positions: Range<u128>,
    /// A checksum is last, and is left out if it is unknown.
    pub counts: Vec<u64>,
    /// Ascending: the near misses and nice numbers of a histogram, and otherwise the nice numbers.
    pub finds: Vec<Find>,
}

impl Piece {
    /// As far as both have counts.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.finds == other.finds && self.counts.iter().zip(&other.counts).all(|(left, right)| left == right)
    }
}

impl Method {
    /// Those of a nice-only search of consecutive numbers.
    pub fn witnesses(base: Base) -> Self {
        Self::Witnesses(only::Scheme::all(base)[0].inspected())
    }

    /// Which of a piece's counts is a checksum, and so is summed modulo 2^32.
    pub fn checksum_column(self) -> Option<usize> {
        match self {
            Self::MidOut(_) => Some(2),
            Self::Witnesses(_) => Some(1),
            Self::Histogram | Self::Roots | Self::List => None,
        }
    }

    /// `None` if positions are numbers.
    pub fn slices(self) -> Option<midout::Scheme> {
        match self {
            Self::MidOut(scheme) => Some(scheme),
            _ => None,
        }
    }

    pub fn position_name(self) -> &'static str {
        if self.slices().is_some() { "slice" } else { "number" }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Histogram => formatter.write_str("histogram"),
            Self::MidOut(scheme) => write!(formatter, "midout:{}", scheme.shape()),
            Self::Witnesses(only::Inspected { low, high_from: [square, cube] }) => {
                write!(formatter, "witnesses:{low},{square},{cube}")
            }
            Self::Roots => formatter.write_str("roots"),
            Self::List => formatter.write_str("list"),
        }
    }
}

impl Subject {
    /// By the quickest method.
    pub fn usual(base: AnyBase, mode: Mode) -> Self {
        let method = match base.for_kernels().filter(|_| base.proof().is_none()) {
            _ if mode == Mode::Detailed => Method::Histogram,
            Some(base) => mid_out_scheme(base).map_or_else(|| Method::witnesses(base), Method::MidOut),
            None => Method::Roots,
        };
        Self { base, method }
    }

    /// `None` unless this release can search the base by that method.
    pub fn named(base: AnyBase, method: &str) -> Option<Self> {
        let mid_out = || {
            let shape = method.strip_prefix("midout:")?.parse().ok()?;
            midout::Scheme::new(base.for_kernels()?, shape).ok().map(Method::MidOut)
        };
        let is_quick_by_roots = base.for_kernels().is_none() || base.roots().is_empty();
        let known = [
            Some(Method::Histogram),
            mid_out(),
            base.for_kernels().map(Method::witnesses),
            base.for_kernels().map(|_| Method::List),
            is_quick_by_roots.then_some(Method::Roots),
        ];
        known.into_iter().flatten().find(|it| it.to_string() == method).map(|method| Self { base, method })
    }

    /// A second search counts witnesses where the first counted nothing.
    pub fn with_counts(self) -> Self {
        match (self.method, self.base.for_kernels()) {
            (Method::List, Some(base)) => Self { method: Method::witnesses(base), ..self },
            _ => self,
        }
    }

    pub fn mode(self) -> Mode {
        if self.method == Method::Histogram { Mode::Detailed } else { Mode::NiceOnly }
    }

    /// All of the base's.
    pub fn positions(self) -> Range<u128> {
        self.method.slices().map_or_else(|| self.base.range(), |scheme| 0..scheme.slices().into())
    }

    /// How many of the base's numbers these positions stand for.
    pub fn numbers_in(self, positions: &Range<u128>) -> u128 {
        match self.method.slices() {
            Some(scheme) => midout::Layout::new(scheme.base(), scheme.slice_coordinate())
                .expect("a scheme's slices lie within its numbers")
                .range_size(positions),
            None => positions.end - positions.start,
        }
    }

    pub fn position_of(self, number: u128) -> u128 {
        self.method.slices().map_or(number, |scheme| scheme.slice_of(number).into())
    }

    /// How many counts a piece has.
    pub fn columns(self) -> usize {
        match self.method {
            Method::Histogram => self.base.get() as usize,
            Method::MidOut(_) => 3,
            Method::Witnesses(_) => 2,
            Method::Roots => 1,
            Method::List => 0,
        }
    }

    /// Checks all that can be checked without searching the piece again.
    pub fn admits(self, piece: &Piece) -> bool {
        let Piece { positions, counts, finds } = piece;
        let all = self.positions();
        let is_inside = all.start <= positions.start && positions.end <= all.end && !positions.is_empty();
        is_inside
            && (counts.len() == self.columns() || Some(counts.len()) == self.method.checksum_column())
            && finds.is_sorted_by(|left, right| left.number < right.number)
            && finds.iter().all(|find| self.is_find_of(positions, find))
            && (self.method != Method::Histogram || self.is_histogram(piece))
    }

    /// For bases that the kernels do not take, and those with no roots. `None` if the work needs a kernel.
    pub fn search_at_once(self, positions: Range<u128>) -> Option<Piece> {
        if self.needs_kernel() {
            return None;
        }
        let roots = self.base.roots();
        let is_in_root_class = |n: &u128| roots.contains(&((n % u128::from(self.base.get() - 1)) as u32));
        let numbers: Vec<u128> = match self.method {
            Method::Histogram => positions.clone().collect(),
            _ if roots.is_empty() => Vec::new(),
            _ => positions.clone().filter(is_in_root_class).collect(),
        };
        let mut piece = Piece { positions, counts: vec![0; self.columns()], finds: Vec::new() };
        for number in numbers {
            let num_uniques = self.base.num_uniques(number);
            let column = if self.method == Method::Histogram { num_uniques - 1 } else { 0 };
            piece.counts[column as usize] += 1;
            if num_uniques > self.cutoff() {
                piece.finds.push(Find { number, num_uniques });
            }
        }
        Some(piece)
    }

    pub fn needs_kernel(self) -> bool {
        self.method != Method::Roots && self.base.for_kernels().is_some()
    }

    pub fn has_gpu_kernel(self) -> bool {
        self.method.slices().is_none_or(|scheme| midout::Shape::usual(scheme.base()).is_some())
    }

    /// Such as `slices 64 to 127`.
    pub fn describe(self, positions: &Range<u128>) -> String {
        let name = self.method.position_name();
        match positions.end - positions.start {
            1 => format!("{name} {}", positions.start),
            _ => format!("{name}s {} to {}", positions.start, positions.end - 1),
        }
    }

    /// Numbers with more distinct digits than this are listed.
    fn cutoff(self) -> u32 {
        if self.method == Method::Histogram { self.base.near_miss_cutoff() } else { self.base.get() - 1 }
    }

    fn is_find_of(self, positions: &Range<u128>, find: &Find) -> bool {
        self.base.range().contains(&find.number)
            && positions.contains(&self.position_of(find.number))
            && find.num_uniques > self.cutoff()
            && find.num_uniques == self.base.num_uniques(find.number)
    }

    fn is_histogram(self, Piece { positions, counts, finds }: &Piece) -> bool {
        let listed = |uniques: u32| finds.iter().filter(|find| find.num_uniques == uniques).count() as u64;
        counts.iter().copied().map(u128::from).sum::<u128>() == positions.end - positions.start
            && (1..)
                .zip(counts)
                .skip(self.cutoff() as usize)
                .all(|(uniques, &count)| listed(uniques) == count)
    }
}

/// `None` where consecutive numbers are as quick, or mid-out cannot go.
fn mid_out_scheme(base: Base) -> Option<midout::Scheme> {
    match base.get() {
        // These have no usual shape, as no GPU takes them. One thread still does each in seconds, and not minutes.
        37 | 38 => midout::Scheme::new(base, midout::Shape::new(3, 6)).ok(),
        _ => midout::Scheme::usual(base).ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{subject, whole_of_base_10};

    #[test]
    fn every_usual_method_is_read_back_and_covers_its_base() {
        for base in AnyBase::all() {
            for mode in [Mode::Detailed, Mode::NiceOnly] {
                let subject = Subject::usual(base, mode);
                assert_eq!(Subject::named(base, &subject.method.to_string()), Some(subject));
                assert_eq!(subject.mode(), mode);
                assert_eq!(subject.numbers_in(&subject.positions()), base.size(), "base {base}");
            }
        }
    }

    #[test]
    fn a_piece_that_cannot_be_true_is_not_admitted() {
        let detailed = subject(10, Mode::Detailed);
        assert!(detailed.admits(&whole_of_base_10()));
        let edits: [fn(&mut Piece); 6] = [
            |piece| piece.finds.clear(),
            |piece| piece.finds[0].number = 70,
            |piece| piece.finds.push(piece.finds[0]),
            |piece| piece.counts[5] += 1,
            |piece| piece.counts.push(0),
            |piece| piece.positions = 48..101,
        ];
        for edit in edits {
            let mut piece = whole_of_base_10();
            edit(&mut piece);
            assert!(!detailed.admits(&piece), "{piece:?}");
        }
    }

    #[test]
    fn bases_below_10_are_searched_at_once() {
        // In base 5, 3 has 14 and 102, and 4 has 31 and 224.
        let piece = subject(5, Mode::Detailed).search_at_once(3..5).unwrap();
        assert_eq!((piece.counts, piece.finds), (vec![0, 0, 0, 2, 0], vec![]));
        // Base 9's roots are 2, 3 and 6, of which 27, 30, 34, 35 and 38 lie in its range.
        assert_eq!(subject(9, Mode::NiceOnly).base.roots(), [2, 3, 6]);
        assert_eq!(subject(9, Mode::NiceOnly).search_at_once(27..39).unwrap().counts, [5]);
        assert_eq!(subject(10, Mode::NiceOnly).search_at_once(47..100), None);
    }
}
