//! Merges the files of one base and mode.

mod coverage;
mod records;
mod totals;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use lendwatt_nice::Find;

use crate::file::{FileError, Survey};
use crate::{Method, Piece, Subject};
pub use coverage::Coverage;
pub use records::{Place, Record, Records};
pub use totals::Sums;
use totals::{Comparison, Totals};

const DIFFERENCES_KEPT: usize = 20;

/// What the files with one kind of position show together.
pub struct Merged {
    /// Each method, with its sums. The one that has counts for the most is first.
    pub methods: Vec<(Subject, Sums)>,
    pub coverage: Coverage,
    /// Of the pieces that have counts. Only those show that anything was searched.
    pub with_counts: Coverage,
    pub finds: BTreeSet<Find>,
    /// Nice numbers that a piece holds and does not list, each with the first such piece.
    pub overlooked: BTreeMap<u128, Place>,
    /// How many comparisons agreed, by the two files' folders.
    pub agreements: BTreeMap<[PathBuf; 2], u64>,
    pub differences: u64,
    pub first_differences: Vec<Difference>,
    /// At least so many numbers had their counts compared between two searches.
    pub compared: u128,
    compared_to: u128,
}

pub struct Difference {
    pub positions: Range<u128>,
    /// Of the last piece that each search has there.
    pub places: [Place; 2],
    /// Otherwise the fault may lie in any of their pieces there.
    pub is_one_piece: bool,
}

impl Merged {
    /// One for each kind of position, since slices say nothing of which consecutive numbers are covered, nor of
    /// another shape's slices. The one that has counts for the most is first. `nice` has the numbers that any search
    /// has found.
    pub fn all_of(files: &[Rc<Survey>], nice: &[u128]) -> Result<Vec<Self>, FileError> {
        let kinds = grouped(files, |file| file.subject().method.slices());
        let mut all = kinds.iter().map(|files| Self::of(files, nice)).collect::<Result<Vec<_>, _>>()?;
        all.sort_by_key(|merged| (merged.with_counts.unsearched, merged.coverage.unsearched));
        Ok(all)
    }

    pub fn subject(&self) -> Subject {
        self.methods[0].0
    }

    pub fn searched(&self) -> u128 {
        self.subject().base.size() - self.coverage.unsearched
    }

    pub fn searched_with_counts(&self) -> u128 {
        self.subject().base.size() - self.with_counts.unsearched
    }

    /// How many numbers only results with no counts cover.
    pub fn without_counts(&self) -> u128 {
        self.with_counts.unsearched - self.coverage.unsearched
    }

    fn of(files: &[Rc<Survey>], nice: &[u128]) -> Result<Self, FileError> {
        let assignments = files.iter().filter_map(|file| file.format.header.assignment.as_ref());
        let mut merged = Self {
            methods: Vec::new(),
            coverage: Coverage::new(files[0].subject(), []),
            with_counts: Coverage::new(files[0].subject(), assignments),
            finds: BTreeSet::new(),
            overlooked: BTreeMap::new(),
            agreements: BTreeMap::new(),
            differences: 0,
            first_differences: Vec::new(),
            compared: 0,
            compared_to: 0,
        };
        let subjects = grouped(files, Survey::subject).into_iter().map(|files| files[0].subject());
        let mut totals = Vec::from_iter(subjects.map(|subject| (subject, Totals::new(subject))));
        let mut records = Records::of(files)?;
        while let Some(Record { piece, place, .. }) = records.next_record()? {
            let subject = place.file.subject();
            merged.coverage.add(&piece.positions);
            let has_counts = subject.method != Method::List;
            if has_counts {
                merged.with_counts.add(&piece.positions);
            }
            merged.finds.extend(&piece.finds);
            merged.note_overlooked(&piece, &place, nice);
            let (_, totals) =
                totals.iter_mut().find(|(listed, _)| *listed == subject).expect("each file's is listed");
            let Some(comparison) = totals.add(&piece, place.clone()) else { continue };
            if has_counts {
                merged.note_compared(subject, comparison.apart_from..comparison.positions.end);
            }
            if !comparison.agree {
                merged.note_difference(comparison, place);
            } else if has_counts {
                merged.note_agreement(&comparison.other.file, &place.file);
            }
        }
        merged.coverage.finish();
        merged.with_counts.finish();
        merged.methods = totals.into_iter().map(|(subject, totals)| (subject, totals.finish())).collect();
        merged
            .methods
            .sort_by_key(|(subject, sums)| (subject.method == Method::List, Reverse(sums.positions)));
        Ok(merged)
    }

    fn note_overlooked(&mut self, piece: &Piece, place: &Place, nice: &[u128]) {
        for &number in nice {
            let is_held = piece.positions.contains(&place.file.subject().position_of(number));
            if is_held && piece.finds.iter().all(|find| find.number != number) {
                self.overlooked.entry(number).or_insert_with(|| place.clone());
            }
        }
    }

    /// Comparisons may overlap, and no list of them is kept. So one that reaches back may count for too little.
    fn note_compared(&mut self, subject: Subject, positions: Range<u128>) {
        let new = positions.start.max(self.compared_to)..positions.end;
        if !new.is_empty() {
            self.compared += subject.numbers_in(&new);
            self.compared_to = new.end;
        }
        self.compared = self.compared.max(subject.numbers_in(&positions));
    }

    fn note_agreement(&mut self, first: &Survey, second: &Survey) {
        let mut folders = [first, second].map(|file| file.path.parent().unwrap_or(Path::new("")).to_owned());
        folders.sort();
        *self.agreements.entry(folders).or_default() += 1;
    }

    fn note_difference(&mut self, comparison: Comparison<Place>, place: Place) {
        self.differences += 1;
        if self.first_differences.len() < DIFFERENCES_KEPT {
            let Comparison { positions, other, is_one_piece, .. } = comparison;
            self.first_differences.push(Difference { positions, places: [other, place], is_one_piece });
        }
    }
}

/// In the order in which each key first comes.
pub fn grouped<K: PartialEq>(files: &[Rc<Survey>], key: impl Fn(&Survey) -> K) -> Vec<Vec<Rc<Survey>>> {
    let mut groups: Vec<Vec<Rc<Survey>>> = Vec::new();
    for file in files {
        match groups.iter_mut().find(|group| key(&group[0]) == key(file)) {
            Some(group) => group.push(file.clone()),
            None => groups.push(vec![file.clone()]),
        }
    }
    groups
}
