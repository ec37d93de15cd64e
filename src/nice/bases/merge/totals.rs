//! Sums the counts of one method so that no position counts twice, and compares searches where they overlap.
//!
//! A *chain* is pieces that follow one another. Two chains that begin and end together must have the same sums,
//! however each was cut. So a server's fields can be compared with a part's pieces wherever their edges meet.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::{Piece, Subject};

/// `T` says where a piece is from.
pub struct Totals<T> {
    subject: Subject,
    /// By their ends, the chains that a piece may still continue or end with.
    open: BTreeMap<u128, Chain<T>>,
    /// Of the chains that have ended, the sums that cover the most.
    best: Sums,
    /// The pieces that start where the last one did.
    at_this_start: Vec<(Piece, T)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sums {
    pub positions: u128,
    pub pieces: u64,
    pub counts: Vec<u128>,
    /// The wrapping sum of the finds.
    finds: u128,
}

impl Sums {
    /// One piece with no checksum leaves a chain with none.
    fn agree_with(&self, other: &Self) -> bool {
        self.finds == other.finds && self.counts.iter().zip(&other.counts).all(|(left, right)| left == right)
    }
}

struct Chain<T> {
    start: u128,
    /// Up to here, it has been compared with another.
    compared_to: u128,
    /// Below here, it may be made of the same pieces as another.
    parted_at: u128,
    /// With the best sums from before its start.
    sums: Sums,
    last_origin: T,
}

#[derive(Debug, PartialEq)]
pub struct Comparison<T> {
    /// Any difference lies within these.
    pub positions: Range<u128>,
    /// From here to their end, the two searches surely have no piece in common.
    pub apart_from: u128,
    /// Each search has those positions as one piece.
    pub is_one_piece: bool,
    pub agree: bool,
    /// Where the earlier search's last piece is from.
    pub other: T,
}

impl<T: Clone> Totals<T> {
    pub fn new(subject: Subject) -> Self {
        let best = Sums { positions: 0, pieces: 0, counts: vec![0; subject.columns()], finds: 0 };
        Self { subject, open: BTreeMap::new(), best, at_this_start: Vec::new() }
    }

    /// In order of their starts.
    pub fn add(&mut self, piece: &Piece, origin: T) -> Option<Comparison<T>> {
        let with_same_piece = self.compare_with_same_piece(piece, origin.clone());
        let with_chain = self.add_to_chain(piece, origin);
        with_same_piece.or(with_chain)
    }

    /// Chains alone would miss two searches of a piece that ends where a longer one does.
    fn compare_with_same_piece(&mut self, piece: &Piece, origin: T) -> Option<Comparison<T>> {
        self.at_this_start.retain(|(earlier, _)| earlier.positions.start == piece.positions.start);
        let same = self.at_this_start.iter().filter(|(earlier, _)| earlier.positions == piece.positions);
        let comparisons = same.map(|(earlier, other)| Comparison {
            positions: piece.positions.clone(),
            apart_from: piece.positions.start,
            is_one_piece: true,
            agree: earlier.agrees_with(piece),
            other: other.clone(),
        });
        let worst = comparisons.min_by_key(|comparison| comparison.agree);
        self.at_this_start.push((piece.clone(), origin));
        worst
    }

    fn add_to_chain(&mut self, piece: &Piece, origin: T) -> Option<Comparison<T>> {
        let Range { start, end } = piece.positions;
        self.close_below(start);
        let (chain_start, compared_to, parted_at, before) = match self.open.get(&start) {
            Some(chain) => (chain.start, chain.compared_to, chain.parted_at, &chain.sums),
            None => (start, start, start, &self.best),
        };
        let parted_at = if self.at_this_start.len() > 1 { start } else { parted_at };
        let sums = self.plus(before, piece);
        let chain = Chain { start: chain_start, compared_to, parted_at, sums, last_origin: origin };
        match self.open.get_mut(&end) {
            Some(other) if other.start == chain.start => {
                let from = other.compared_to.min(chain.compared_to);
                other.compared_to = end;
                Some(Comparison {
                    positions: from..end,
                    apart_from: other.parted_at.max(chain.parted_at),
                    is_one_piece: false,
                    agree: other.sums.agree_with(&chain.sums),
                    other: other.last_origin.clone(),
                })
            }
            Some(other) if other.sums.positions >= chain.sums.positions => None,
            _ => {
                self.open.insert(end, chain);
                None
            }
        }
    }

    /// They leave out only pieces that partly overlap others.
    pub fn finish(mut self) -> Sums {
        self.close_below(u128::MAX);
        self.best
    }

    fn close_below(&mut self, position: u128) {
        while let Some(entry) = self.open.first_entry().filter(|entry| *entry.key() < position) {
            let sums = entry.remove().sums;
            if sums.positions > self.best.positions {
                self.best = sums;
            }
        }
    }

    fn plus(&self, sums: &Sums, piece: &Piece) -> Sums {
        let mut counts =
            Vec::from_iter(sums.counts.iter().zip(&piece.counts).map(|(sum, &it)| sum + u128::from(it)));
        if let Some(checksum) =
            self.subject.method.checksum_column().and_then(|column| counts.get_mut(column))
        {
            *checksum %= 1 << 32;
        }
        Sums {
            positions: sums.positions + (piece.positions.end - piece.positions.start),
            pieces: sums.pieces + 1,
            counts,
            finds: piece.finds.iter().fold(sums.finds, |sum, find| sum.wrapping_add(find.number)),
        }
    }
}

#[cfg(test)]
mod tests {
    use lendwatt_nice::Mode;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::subject;

    /// As if every number were a witness, with a checksum that soon wraps.
    fn piece(positions: Range<u128>) -> Piece {
        let size = (positions.end - positions.start) as u64;
        Piece { positions, counts: vec![size, size * 0x9000_0001 % (1 << 32)], finds: Vec::new() }
    }

    fn of_one_piece(positions: Range<u128>, agree: bool) -> Comparison<()> {
        Comparison { apart_from: positions.start, positions, is_one_piece: true, agree, other: () }
    }

    fn cut(size: u128) -> Vec<Piece> {
        (47..100).step_by(size as usize).map(|start| piece(start..(start + size).min(100))).collect()
    }

    fn merged(mut pieces: Vec<Piece>) -> (Sums, Vec<Comparison<()>>) {
        pieces.sort_by_key(|piece| piece.positions.start);
        let mut totals = Totals::new(subject(10, Mode::NiceOnly));
        let comparisons = pieces.iter().filter_map(|piece| totals.add(piece, ())).collect();
        (totals.finish(), comparisons)
    }

    proptest! {
        #[test]
        fn one_whole_search_gives_the_sums_whatever_overlaps_it(
            size in 1..20u128,
            others in prop::collection::vec((47..100u128, 1..15u128), 0..20),
        ) {
            let others = others.iter().map(|(start, size)| piece(*start..(start + size).min(100)));
            let (sums, comparisons) = merged(others.chain(cut(size)).collect());
            prop_assert_eq!(sums.positions, 53);
            prop_assert_eq!(sums.counts, Vec::from_iter(piece(47..100).counts.into_iter().map(u128::from)));
            prop_assert!(comparisons.iter().all(|it| it.agree));
        }

        #[test]
        fn one_wrong_count_is_placed_however_the_searches_were_cut(
            sizes in (1..20u128, 1..20u128),
            wrong in any::<prop::sample::Index>(),
        ) {
            let mut first = cut(sizes.0);
            let wrong = wrong.get_mut(&mut first);
            wrong.counts[0] += 1;
            let wrong = wrong.positions.clone();
            let (_, comparisons) = merged([first, cut(sizes.1)].concat());
            let differences = Vec::from_iter(comparisons.iter().filter(|it| !it.agree));
            prop_assert_eq!(differences.len(), 1);
            let Range { start, end } = differences[0].positions;
            prop_assert!(start <= wrong.start && wrong.end <= end);
            prop_assert!(end - start <= sizes.0 * sizes.1);
        }
    }

    #[test]
    fn two_searches_of_a_piece_are_compared_whatever_else_covers_it() {
        let mut wrong = piece(55..60);
        wrong.counts[1] += 1;
        let (_, comparisons) = merged(vec![piece(47..60), piece(55..60), wrong.clone()]);
        assert_eq!(comparisons, [of_one_piece(55..60, false)]);

        let mut with_no_checksum = piece(55..60);
        with_no_checksum.counts.pop();
        let (_, comparisons) = merged(vec![with_no_checksum, piece(55..60), wrong]);
        assert_eq!(Vec::from_iter(comparisons.iter().map(|it| it.agree)), [true, false]);
    }

    #[test]
    fn what_only_one_search_covers_is_not_taken_for_compared() {
        for is_long_piece_first in [false, true] {
            let mut pieces = [cut(5), vec![piece(57..67)]];
            pieces.rotate_left(is_long_piece_first.into());
            let (_, comparisons) = merged(pieces.concat());
            assert_eq!(
                Vec::from_iter(comparisons.iter().map(|it| (it.apart_from, it.positions.end))),
                [(57, 67)]
            );
        }
    }

    #[test]
    fn pieces_with_gaps_between_them_are_summed() {
        let (sums, comparisons) = merged(vec![piece(47..50), piece(60..62), piece(60..62), piece(90..100)]);
        assert_eq!((sums.positions, sums.pieces, sums.counts[0]), (15, 3, 15));
        assert_eq!(comparisons, [of_one_piece(60..62, true)]);
    }
}
