//! Cuts a batch into dispatches, and writes and reads their words.

use std::ops::Range;

use kernels_u32::nice::midout::buffers::{input, output};
use kernels_u32::nice::midout::{Plan, workgroups};
use lendwatt_devices::gpu::Dispatch;
use lendwatt_engine::{Batch, Work};

use super::plan::{Sizes, sizes};
use crate::Find;
use crate::midout::{Counts, Field, Findings, Row, Scheme};

type Output = [u32; output::WORDS];

/// What one dispatch searches: some rows of one slice, under some of its tops.
pub struct Search {
    scheme: Scheme,
    plan: Plan,
    rows: Vec<Row>,
    tops: Range<u32>,
    /// The batch's sampled piece, if it is among these.
    sample: Option<Row>,
}

impl Search {
    pub fn all_of(batch: &Batch<Field>) -> Vec<Self> {
        let scheme = batch.work.kind();
        let Sizes { plan, tops_per_dispatch } = sizes(scheme).expect("a kernel was compiled from it");
        let sample = batch.work.slice(batch.sample(1)).rows().next();
        let rows = Vec::from_iter(batch.work.rows());
        let mut searches = Vec::new();
        for rows in rows.chunk_by(|row, next| row.slice == next.slice) {
            let tops = scheme.whole_tops(rows[0].slice);
            // A slice with no tops still has a dispatch, so that every batch has an output.
            for first in (tops.start..tops.end.max(tops.start + 1)).step_by(tops_per_dispatch as usize) {
                searches.push(Self {
                    scheme,
                    plan,
                    rows: rows.to_vec(),
                    tops: first..tops.end.min(first + tops_per_dispatch),
                    sample: sample.clone().filter(|sample| sample.slice == rows[0].slice),
                });
            }
        }
        searches
    }

    fn slice(&self) -> u64 {
        self.rows[0].slice
    }

    /// Counted from the slice's first.
    fn pieces_of(&self, row: &Row) -> Range<u32> {
        let first = row.class * self.plan.base;
        first + row.digits.start..first + row.digits.end
    }

    fn pieces(&self) -> Range<u32> {
        self.pieces_of(&self.rows[0]).start..self.pieces_of(&self.rows[self.rows.len() - 1]).end
    }

    fn sampled_piece(&self) -> u32 {
        self.sample.as_ref().map_or(u32::MAX, |row| self.pieces_of(row).start)
    }

    pub fn dispatch(&self, field: &Field) -> Dispatch {
        let pieces = self.pieces();
        let mut words = vec![0; input::ROOTS];
        words[input::FIRST_PIECE] = pieces.start;
        words[input::END_PIECE] = pieces.end;
        words[input::FIRST_TOP] = self.tops.start;
        words[input::END_TOP] = self.tops.end;
        words[input::CUTOFF] = field.cutoff();
        words[input::SAMPLE] = self.sampled_piece();
        words[input::SLICE_CLASS] = (self.slice() % u64::from(self.scheme.classes())) as u32;
        let middle = self.scheme.number(0, self.slice(), 0);
        crate::gpu::write_limbs(field.base(), middle, &mut words[input::SLICE..][..input::SLICE_LIMBS]);
        words.extend(self.scheme.roots());
        Dispatch { input: words, table: None, workgroups: workgroups(self.plan, &pieces).into() }
    }

    pub fn has_ended(&self, words: &Output) -> bool {
        words[output::ENDED] == workgroups(self.plan, &self.pieces()).iter().sum::<u32>()
    }

    pub fn has_overflowed(words: &Output) -> bool {
        words[output::OVERFLOWED] != 0 || words[output::LISTED] as usize > output::LIST_CAPACITY
    }

    /// Adds the counts and the listed numbers, but not the pieces.
    pub fn read(&self, words: &Output, findings: &mut Findings, sample_findings: &mut Findings) {
        let counts = |at: usize| Counts {
            survivors: words[at].into(),
            checked: words[at + 1].into(),
            checksum: words[at + 2],
        };
        for row in &self.rows {
            findings.add(row.part, counts(output::COUNTS + output::COUNT_WORDS * row.class as usize));
        }
        if let Some(row) = &self.sample {
            sample_findings.add(row.part, counts(output::SAMPLE_COUNTS));
        }
        let entries = words[output::LIST..].as_chunks::<{ output::ENTRY_WORDS }>().0;
        for &[top, low, piece, num_uniques] in entries.iter().take(words[output::LISTED] as usize) {
            let find = Find { number: self.scheme.number(top, self.slice(), low), num_uniques };
            findings.list(find);
            if piece == self.sampled_piece() {
                sample_findings.list(find);
            }
        }
    }
}
