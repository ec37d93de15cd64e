//! All that the files of one base and mode show, and its form in JSON.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use jiff::Timestamp;
use lendwatt_nice::{Find, Mode};
use serde::Serialize;

use crate::file::{Collection, FileError, Searcher, Survey};
use crate::merge::{Merged, Place, Sums};
use crate::statistics::{expected_counts, expected_nice_numbers};
use crate::{AnyBase, Method, Subject};

/// The model is off by a fifth at times, and chance matters little among so many. No honest count is a tenth of it.
const FEWEST_TO_JUDGE: f64 = 1000.0;
const LEAST_RATIO: f64 = 0.1;

pub struct Outcome<'a> {
    pub files: &'a [Rc<Survey>],
    /// The search that has counts for the most.
    pub main: Merged,
    /// Those that cut the base in other ways.
    pub others: Vec<Merged>,
    /// Those that a search of the base in either mode has found, each with a file that lists it.
    pub nice_numbers: BTreeMap<u128, &'a Path>,
    /// A file that cannot be read may hide a find, or the failure of a device.
    pub has_unreadable_files: bool,
    pub histogram_files: Vec<PathBuf>,
}

pub struct Count {
    pub name: &'static str,
    pub found: u128,
    pub expected: f64,
}

/// Large numbers are text.
#[derive(Serialize)]
pub struct Summary {
    base: AnyBase,
    mode: Mode,
    complete: bool,
    size: String,
    searched: String,
    nice: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bins: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    near_misses: Option<Vec<NearMiss>>,
    expected_nice: f64,
    method: String,
    counts: Vec<CountSummary>,
    searched_twice: String,
    compared: String,
    without_counts: String,
    overlooked: Vec<String>,
    agreements: u64,
    differences: u64,
    first_differences: Vec<DifferenceSummary>,
    missing: Vec<MissingSummary>,
    damaged_lines: u64,
    withdrawn_pieces: u64,
    statement: String,
}

#[derive(Serialize)]
struct NearMiss {
    number: String,
    num_uniques: u32,
}

#[derive(Serialize)]
struct CountSummary {
    name: &'static str,
    found: String,
    expected: f64,
}

#[derive(Serialize)]
struct DifferenceSummary {
    first: String,
    size: String,
    files: [String; 2],
    /// `None` where the searches were cut differently, so that no two lines are at odds.
    lines: Option<[u64; 2]>,
}

#[derive(Serialize)]
struct MissingSummary {
    of: u32,
    parts: Vec<u32>,
}

impl<'a> Outcome<'a> {
    pub fn of(files: &'a [Rc<Survey>], collection: &'a Collection) -> Result<Self, FileError> {
        let nice_numbers = collection.nice_numbers_in(files[0].subject().base);
        let mut others = Merged::all_of(files, &Vec::from_iter(nice_numbers.keys().copied()))?;
        let main = others.remove(0);
        let has_unreadable_files = !collection.unreadable.is_empty();
        Ok(Self { files, main, others, nice_numbers, has_unreadable_files, histogram_files: Vec::new() })
    }

    pub fn subject(&self) -> Subject {
        self.main.subject()
    }

    pub fn sums(&self) -> &Sums {
        &self.main.methods[0].1
    }

    pub fn all_searches(&self) -> impl Iterator<Item = &Merged> {
        [&self.main].into_iter().chain(&self.others)
    }

    pub fn differences(&self) -> u64 {
        self.all_searches().map(|it| it.differences).sum()
    }

    pub fn agreements(&self) -> u64 {
        self.all_searches().flat_map(|it| it.agreements.values()).sum()
    }

    pub fn is_complete(&self) -> bool {
        // A histogram of pieces that partly overlap cannot be told.
        let has_all_counts = self.subject().mode() == Mode::NiceOnly || self.counted_share() == 1.0;
        self.main.with_counts.unsearched == 0
            && has_all_counts
            && self.differences() == 0
            && self.overlooked().is_empty()
            && self.implausible_counts().is_empty()
            && !self.has_unreadable_files
            && self.files.iter().all(|file| file.damaged == 0)
    }

    fn finds(&self) -> BTreeSet<Find> {
        self.all_searches().flat_map(|it| it.finds.iter().copied()).collect()
    }

    /// Nice numbers that a piece holds and does not list, each with such a piece.
    pub fn overlooked(&self) -> BTreeMap<u128, &Place> {
        self.all_searches().flat_map(|it| &it.overlooked).map(|(&number, place)| (number, place)).collect()
    }

    /// Those of a whole nice-only base that are so low that its search must have lost numbers.
    pub fn implausible_counts(&self) -> Vec<Count> {
        if self.subject().mode() == Mode::Detailed || self.counted_share() < 1.0 {
            return Vec::new();
        }
        let is_implausible = |count: &Count| {
            count.expected >= FEWEST_TO_JUDGE && (count.found as f64) < LEAST_RATIO * count.expected
        };
        self.counts().into_iter().filter(is_implausible).collect()
    }

    /// At least. Searches that cut the base in different ways are known to overlap only if one is whole.
    pub fn searched_twice(&self) -> u128 {
        let in_other_ways = self
            .others
            .iter()
            .filter(|_| self.main.with_counts.unsearched == 0)
            .map(Merged::searched_with_counts);
        in_other_ways.fold(self.main.with_counts.searched_twice, u128::max)
    }

    /// At least.
    pub fn compared(&self) -> u128 {
        self.all_searches().map(|it| it.compared).max().unwrap_or(0)
    }

    /// Of the base, by its positions. It is 1 only for all of them.
    pub fn counted_share(&self) -> f64 {
        let positions = self.subject().positions();
        match positions.end - positions.start {
            all if all == self.sums().positions => 1.0,
            all => (self.sums().positions as f64 / all as f64).min(1.0f64.next_down()),
        }
    }

    /// For each of the method's counts, over what was counted.
    pub fn expected(&self) -> Vec<f64> {
        expected_counts(self.subject()).iter().map(|count| count * self.counted_share()).collect()
    }

    pub fn counts(&self) -> Vec<Count> {
        let subject = self.subject();
        let found = &self.sums().counts;
        let expected = self.expected();
        let names: &[&str] = match subject.method {
            Method::Histogram => {
                let above = subject.base.near_miss_cutoff() as usize;
                return vec![Count {
                    name: "near misses",
                    found: found[above..].iter().sum(),
                    expected: expected[above..].iter().sum(),
                }];
            }
            Method::MidOut(_) => &["survivors", "checked numbers"],
            Method::Witnesses(_) => &["witnesses"],
            Method::Roots => &["numbers in a root class"],
            Method::List => &[],
        };
        let count = |(column, &name)| Count { name, found: found[column], expected: expected[column] };
        names.iter().enumerate().map(count).collect()
    }

    pub fn searchers(&self) -> impl Iterator<Item = &Searcher> {
        self.files.iter().flat_map(|file| file.sources.values()).flat_map(|source| source.iter())
    }

    /// When the first run began, and when a file was last written.
    pub fn times(&self) -> Option<[Timestamp; 2]> {
        let starts = || self.searchers().map(|searcher| searcher.since);
        let ends = self.files.iter().filter_map(|file| file.last_time);
        Some([starts().min()?, starts().chain(ends).max()?])
    }

    pub fn summary(&self) -> Summary {
        let Subject { base, method } = self.subject();
        let is_detailed = method == Method::Histogram;
        let near_miss = |Find { number, num_uniques }| NearMiss { number: number.to_string(), num_uniques };
        let count =
            |Count { name, found, expected }| CountSummary { name, found: found.to_string(), expected };
        let differences =
            self.all_searches().flat_map(|it| &it.first_differences).map(|it| DifferenceSummary {
                first: it.positions.start.to_string(),
                size: (it.positions.end - it.positions.start).to_string(),
                files: it.places.each_ref().map(|place| place.file.path.display().to_string()),
                lines: it.is_one_piece.then(|| it.places.each_ref().map(|place| place.line)),
            });
        let missing = self.main.with_counts.missing.iter().filter(|it| !it.indices.is_empty());
        Summary {
            base,
            mode: self.subject().mode(),
            complete: self.is_complete(),
            size: base.size().to_string(),
            searched: self.main.searched().to_string(),
            nice: self.nice_numbers.keys().map(u128::to_string).collect(),
            bins: is_detailed.then(|| self.sums().counts.iter().map(u128::to_string).collect()),
            near_misses: is_detailed.then(|| self.finds().into_iter().map(near_miss).collect()),
            expected_nice: expected_nice_numbers(base),
            method: method.to_string(),
            counts: self.counts().into_iter().map(count).collect(),
            searched_twice: self.searched_twice().to_string(),
            compared: self.compared().to_string(),
            without_counts: self.main.without_counts().to_string(),
            overlooked: self.overlooked().keys().map(u128::to_string).collect(),
            agreements: self.agreements(),
            differences: self.differences(),
            first_differences: differences.collect(),
            missing: missing
                .map(|it| MissingSummary { of: it.count(), parts: it.indices.iter().copied().collect() })
                .collect(),
            damaged_lines: self.files.iter().map(|file| file.damaged).sum(),
            withdrawn_pieces: self.files.iter().map(|file| file.withdrawn).sum(),
            statement: super::statement::paragraph(self),
        }
    }
}
