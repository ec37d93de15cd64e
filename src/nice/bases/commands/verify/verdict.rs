//! What a sample showed, and what it could have shown.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

use lendwatt_engine::DeviceTag;
use lendwatt_nice::Mode;
use serde::Serialize;
use serde_with::{As, DisplayFromStr};

use super::sample::{Population, Searches};
use crate::commands::words::{exact, line_at, listed, mode_name, percent, so_many};
use crate::file::Searcher;
use crate::merge::Record;
use crate::statistics::{CONFIDENCE, fewest_errors_caught};
use crate::{AnyBase, Method, Piece, Subject};

const DIFFERENCES_KEPT: usize = 20;

#[derive(Serialize)]
pub struct Verdict {
    base: AnyBase,
    mode: Mode,
    method: String,
    pub passed: bool,
    seed: u32,
    pieces: u64,
    /// How many of the base's numbers those cover.
    #[serde(with = "As::<DisplayFromStr>")]
    searched: u128,
    sampled: u64,
    /// Each back end of the second search, with its kernel.
    backends: BTreeSet<String>,
    /// Pieces whose second search had a back end that the first had too, or may have had.
    on_same_backend: u64,
    differences: u64,
    first_differences: Vec<Difference>,
    /// An error in so many pieces would have shown, with the chance in `confidence`.
    catches_pieces: u64,
    confidence: f64,
    damage: Vec<String>,
    /// Where the files differ from each other, and no piece that was searched again shows which is wrong.
    open_disputes: Vec<String>,
    withdrawn_pieces: u64,
    #[serde(skip)]
    has_counts: bool,
    #[serde(skip)]
    sample_size: u64,
    #[serde(skip)]
    devices: BTreeSet<String>,
}

#[derive(Serialize)]
struct Difference {
    file: String,
    line: u64,
    first: String,
    size: String,
    /// The counts and finds, as a file has them.
    recorded: String,
    found: String,
    #[serde(skip)]
    positions: Range<u128>,
    #[serde(skip)]
    description: String,
}

impl Verdict {
    pub fn new(
        subject: Subject,
        seed: u32,
        population: &Population,
        sample_size: u64,
        damage: Vec<String>,
    ) -> Self {
        let pieces = population.pieces;
        Self {
            base: subject.base,
            mode: subject.mode(),
            method: subject.method.to_string(),
            passed: damage.is_empty() && (pieces > 0 || subject.base.proof().is_some()),
            seed,
            pieces,
            searched: population.numbers,
            sampled: 0,
            backends: BTreeSet::new(),
            on_same_backend: 0,
            differences: 0,
            first_differences: Vec::new(),
            catches_pieces: fewest_errors_caught(sample_size, pieces),
            confidence: if sample_size == pieces { 1.0 } else { CONFIDENCE },
            damage,
            open_disputes: Vec::new(),
            has_counts: subject.method != Method::List,
            withdrawn_pieces: population.withdrawn,
            sample_size,
            devices: BTreeSet::new(),
        }
    }

    pub fn compare(&mut self, Searches(earlier): &Searches, searchers: &[Searcher], second: &Piece) {
        self.sampled += 1;
        for Searcher { device, backend, kernel, .. } in searchers {
            self.devices.extend(device.clone());
            if let (Some(backend), Some(kernel)) = (backend, kernel) {
                self.backends.insert(if backend == kernel {
                    backend.clone()
                } else {
                    format!("{backend} ({kernel})")
                });
            }
        }
        let shares_backend = |record: &Record| {
            let is_shared = |it: &Searcher| record.source.iter().any(|first| first.backend == it.backend);
            searchers.iter().any(|it| it.backend.is_some() && is_shared(it))
        };
        self.on_same_backend += u64::from(earlier.iter().all(shares_backend));
        let wrong = Vec::from_iter(earlier.iter().filter(|record| !record.piece.agrees_with(second)));
        if wrong.is_empty() {
            return;
        }
        self.passed = false;
        self.differences += 1;
        let positions = &second.positions;
        for Record { piece, place, .. } in
            wrong.into_iter().take(DIFFERENCES_KEPT - self.first_differences.len())
        {
            let file = &place.file;
            let counts = second.counts[..file.subject().columns()].into();
            self.first_differences.push(Difference {
                file: file.path.display().to_string(),
                line: place.line,
                first: positions.start.to_string(),
                size: (positions.end - positions.start).to_string(),
                recorded: file.format.results(piece),
                found: file.format.results(&Piece { counts, ..second.clone() }),
                positions: positions.clone(),
                description: format!("{}, at {}", file.subject().describe(positions), line_at(place)),
            });
        }
    }

    /// For a difference between the files, once the sample has been searched.
    pub fn note_dispute(&mut self, disputed: &Range<u128>, description: String) {
        let explains = |wrong: &Difference| disputed.contains(&wrong.positions.start);
        let may_be_unlisted = self.first_differences.len() == DIFFERENCES_KEPT;
        if !may_be_unlisted && !self.first_differences.iter().any(explains) {
            self.passed = false;
            self.open_disputes.push(description);
        }
    }

    /// Whether any of these devices has had a hand in the second search.
    pub fn relies_on(&self, devices: &[DeviceTag]) -> bool {
        devices.iter().any(|failed| self.devices.iter().any(|it| failed.covers(&it.clone().into())))
    }

    pub fn progress(&self) -> String {
        let Self { base, sampled, sample_size, differences, .. } = self;
        format!(
            "Base {base}: {sampled} of {sample_size} pieces searched again, with {}.",
            so_many(*differences, "difference")
        )
    }

    fn strength(&self) -> String {
        if !self.has_counts {
            return "They have no counts, so only a nice number that was left out could have shown. With --out, \
                    the counts of this search are kept."
                .into();
        }
        if self.sampled == self.pieces {
            return "That is all of them, so any wrong count would have shown, unless both searches made it."
                .into();
        }
        format!(
            "An error in {} or more ({} of them) would have shown with a chance of at least {:.0}%. One in a single \
             piece would have shown with a chance of {}. To draw this sample again, add --seed {}.",
            so_many(self.catches_pieces, "piece"),
            percent(self.catches_pieces.into(), self.pieces.into()),
            100.0 * self.confidence,
            percent(self.sample_size.into(), self.pieces.into()),
            self.seed
        )
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let result = match (self.differences, self.passed) {
            (0, true) => "no difference".into(),
            (0, false) if self.damage.is_empty() => "NOT VERIFIED".into(),
            (0, false) => "DAMAGED".into(),
            (differences, _) => so_many(differences, "DIFFERENT piece"),
        };
        let kind = if self.has_counts { "" } else { " with no counts" };
        let mut lines = vec![format!("Base {}, {}{kind}: {result}", self.base, mode_name(self.mode))];
        if self.pieces == 0 {
            lines.push("There is no piece to search again.".into());
        } else {
            let on = if self.backends.is_empty() {
                String::new()
            } else {
                format!(", on {}", listed(&self.backends))
            };
            lines.push(format!(
                "Searched again: {} of {}{on}.",
                exact(self.sampled),
                so_many(self.pieces, "piece")
            ));
            lines.push(self.strength());
            if self.searched < self.base.size() {
                let share = percent(self.searched, self.base.size());
                lines.push(format!("The pieces in these files cover only {share} of the base."));
            }
        }
        if self.withdrawn_pieces > 0 {
            let pieces = so_many(self.withdrawn_pieces, "piece");
            lines.push(format!("Left out: {pieces}, whose device later failed a check."));
        }
        if self.on_same_backend > 0 {
            lines.push(format!(
                "The first search of {} had the same back end, so a fault that both share would not show.",
                so_many(self.on_same_backend, "piece")
            ));
        }
        for Difference { description, recorded, found, .. } in &self.first_differences {
            lines.push(format!("DIFFERENT: {description}. It has “{recorded}”, and this search “{found}”."));
        }
        if !self.open_disputes.is_empty() {
            lines.extend(self.open_disputes.iter().cloned());
            lines.push(
                "This sample does not show which line is wrong. Take a larger one, or --sample all.".into(),
            );
        }
        lines.extend(self.damage.iter().cloned());
        formatter.write_str(&lines.join("\n"))
    }
}
