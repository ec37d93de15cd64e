//! Merges the files of one base and mode.

mod coverage;
mod records;
mod totals;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use lendwatt_nice::Find;

use crate::Subject;
use crate::file::{FileError, Survey};
pub use coverage::Coverage;
pub use records::{Record, Records};
pub use totals::Sums;
use totals::Totals;

const DIFFERENCES_KEPT: usize = 20;

/// What the files with one kind of position show together.
pub struct Merged {
    /// Each method, with its sums. The one that covers the most is first.
    pub methods: Vec<(Subject, Sums)>,
    pub coverage: Coverage,
    pub finds: BTreeSet<Find>,
    /// How many comparisons agreed, by the two files' folders.
    pub agreements: BTreeMap<[PathBuf; 2], u64>,
    pub differences: u64,
    pub first_differences: Vec<Difference>,
}

pub struct Difference {
    pub positions: Range<u128>,
    pub files: [PathBuf; 2],
}

impl Merged {
    /// One for each kind of position, since slices say nothing of which consecutive numbers are covered, nor of
    /// another shape's slices. The one that covers the most is first.
    pub fn all_of(files: &[Rc<Survey>]) -> Result<Vec<Self>, FileError> {
        let kinds = grouped(files, |file| file.subject().method.slices());
        let mut all = kinds.iter().map(|files| Self::of(files)).collect::<Result<Vec<_>, _>>()?;
        all.sort_by_key(|merged| merged.coverage.unsearched);
        Ok(all)
    }

    pub fn subject(&self) -> Subject {
        self.methods[0].0
    }

    pub fn searched(&self) -> u128 {
        self.subject().base.size() - self.coverage.unsearched
    }

    fn of(files: &[Rc<Survey>]) -> Result<Self, FileError> {
        let assignments = files.iter().filter_map(|file| file.format.header.assignment.as_ref());
        let mut merged = Self {
            methods: Vec::new(),
            coverage: Coverage::new(files[0].subject(), assignments),
            finds: BTreeSet::new(),
            agreements: BTreeMap::new(),
            differences: 0,
            first_differences: Vec::new(),
        };
        let subjects = grouped(files, Survey::subject).into_iter().map(|files| files[0].subject());
        let mut totals = Vec::from_iter(subjects.map(|subject| (subject, Totals::new(subject))));
        let mut records = Records::of(files)?;
        while let Some(Record { piece, file, .. }) = records.next_record()? {
            merged.coverage.add(&piece.positions);
            merged.finds.extend(&piece.finds);
            let (_, totals) = totals
                .iter_mut()
                .find(|(subject, _)| *subject == file.subject())
                .expect("each file's is listed");
            match totals.add(&piece, file.clone()) {
                Some(comparison) if comparison.agree => merged.note_agreement(&comparison.other, &file),
                Some(comparison) => merged.note_difference(comparison.positions, &comparison.other, &file),
                None => {}
            }
        }
        merged.coverage.finish();
        merged.methods = totals.into_iter().map(|(subject, totals)| (subject, totals.finish())).collect();
        merged.methods.sort_by_key(|(_, sums)| std::cmp::Reverse(sums.positions));
        Ok(merged)
    }

    fn note_agreement(&mut self, first: &Survey, second: &Survey) {
        let mut folders = [first, second].map(|file| file.path.parent().unwrap_or(Path::new("")).to_owned());
        folders.sort();
        *self.agreements.entry(folders).or_default() += 1;
    }

    fn note_difference(&mut self, positions: Range<u128>, first: &Survey, second: &Survey) {
        self.differences += 1;
        if self.first_differences.len() < DIFFERENCES_KEPT {
            self.first_differences
                .push(Difference { positions, files: [first.path.clone(), second.path.clone()] });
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
