//! How much of a base some ascending, possibly overlapping pieces cover, and which parts hold the rest.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::Subject;
use crate::parts::Assignment;

const GAPS_KEPT: usize = 5;

pub struct Coverage {
    subject: Subject,
    reached: u128,
    reached_twice: u128,
    /// In numbers, whatever the positions are.
    pub unsearched: u128,
    pub searched_twice: u128,
    pub gaps: u64,
    pub first_gaps: Vec<Range<u128>>,
    /// One for each way in which the files cut the base. Any one of them would fill the gaps.
    pub missing: Vec<MissingParts>,
}

pub struct MissingParts {
    /// Of any part that was cut this way.
    like: Assignment,
    pub indices: BTreeSet<u32>,
}

impl MissingParts {
    pub fn count(&self) -> u32 {
        self.like.part.count()
    }

    /// Such as `3,7-9`, which Slurm's `--array` takes.
    pub fn list(&self) -> String {
        let indices = Vec::from_iter(self.indices.iter().copied());
        let runs = indices.chunk_by(|left, right| left + 1 == *right).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
        Vec::from_iter(runs).join(",")
    }
}

impl Coverage {
    pub fn new<'a>(subject: Subject, assignments: impl IntoIterator<Item = &'a Assignment>) -> Self {
        let mut missing: Vec<MissingParts> = Vec::new();
        for assignment in assignments {
            let cut = |it: &Assignment| (it.part.count(), it.piece_size);
            if !missing.iter().any(|known| cut(&known.like) == cut(assignment)) {
                missing.push(MissingParts { like: assignment.clone(), indices: BTreeSet::new() });
            }
        }
        let start = subject.positions().start;
        Self {
            subject,
            reached: start,
            reached_twice: start,
            unsearched: 0,
            searched_twice: 0,
            gaps: 0,
            first_gaps: Vec::new(),
            missing,
        }
    }

    /// In order of their starts.
    pub fn add(&mut self, positions: &Range<u128>) {
        self.note_gap_below(positions.start);
        let again = positions.start.max(self.reached_twice)..positions.end.min(self.reached);
        if !again.is_empty() {
            self.searched_twice += self.subject.numbers_in(&again);
            self.reached_twice = again.end;
        }
        self.reached = self.reached.max(positions.end);
    }

    pub fn finish(&mut self) {
        self.note_gap_below(self.subject.positions().end);
    }

    fn note_gap_below(&mut self, position: u128) {
        let gap = self.reached..position;
        if gap.is_empty() {
            return;
        }
        self.reached = position;
        self.unsearched += self.subject.numbers_in(&gap);
        self.gaps += 1;
        for MissingParts { like, indices } in &mut self.missing {
            if indices.len() < like.part.count() as usize {
                indices.extend(like.parts_holding(&gap));
            }
        }
        if self.first_gaps.len() < GAPS_KEPT {
            self.first_gaps.push(gap);
        }
    }
}

#[cfg(test)]
mod tests {
    use lendwatt_nice::Mode;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::header;

    proptest! {
        #[test]
        fn it_agrees_with_counting_each_number(pieces in prop::collection::vec((47..100u128, 1..15u128), 0..12)) {
            let header = header(10, Mode::Detailed, "1/3");
            let assignment = header.assignment.unwrap();
            let mut pieces = Vec::from_iter(pieces.iter().map(|(start, size)| *start..(start + size).min(100)));
            pieces.sort_by_key(|piece| piece.start);
            let mut coverage = Coverage::new(header.subject, [&assignment, &assignment]);
            pieces.iter().for_each(|piece| coverage.add(piece));
            coverage.finish();

            let times = |n: &u128| pieces.iter().filter(|piece| piece.contains(n)).count();
            let unsearched = Vec::from_iter((47..100).filter(|n| times(n) == 0));
            prop_assert_eq!(coverage.unsearched, unsearched.len() as u128);
            prop_assert_eq!(coverage.searched_twice, (47..100).filter(|n| times(n) > 1).count() as u128);
            let parts = unsearched.iter().map(|n| ((n - 47) / assignment.piece_size % 3) as u32 + 1);
            prop_assert_eq!(coverage.missing.len(), 1);
            prop_assert_eq!(&coverage.missing[0].indices, &BTreeSet::from_iter(parts));
        }
    }

    #[test]
    fn parts_are_listed_in_runs() {
        let like = header(10, Mode::Detailed, "1/20").assignment.unwrap();
        assert_eq!(MissingParts { like, indices: [1, 2, 5, 7, 8, 9].into() }.list(), "1-2,5,7-9");
    }
}
