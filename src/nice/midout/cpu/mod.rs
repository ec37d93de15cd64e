//! The mid-out search on a CPU, a row at a time and one stage a file.
//!
//! A row's residues are listed once. Each of its pieces extends them by one digit, and pairs them with the
//! tops that end in that digit and complete a root class.
//!
//! Hot loops use wrapping arithmetic throughout, since native builds check for overflow.

mod certificates;
mod digit_tables;
mod extension;
mod fits;
mod low_powers;
mod lows;
mod middle;
mod residues;
mod screen;
#[cfg(test)]
mod tests;
mod tile;
mod top_cache;
mod verdicts;

use fearless_simd::Level;
use lendwatt_engine::Work;

use super::{Counts, Field, Findings, Row, reference};
use certificates::Certifier;
use digit_tables::DigitTables;
use middle::Middle;
use residues::Residues;
use tile::Table;
use top_cache::TopLists;

pub fn search(level: Level, field: &Field) -> Findings {
    // With smaller blocks, a certificate can reach down among the lowest k + 2 digits. No usual shape has them.
    if field.shape().block_digits < 2 {
        return reference::search(field);
    }
    let tables = DigitTables::new(field.base());
    let mut search = Search {
        level,
        field,
        tables: &tables,
        roots: field.kind().roots(),
        certifier: Certifier::new(field.kind(), &tables),
        table: Table::new(),
        findings: Findings::default(),
    };
    for row in field.rows() {
        search.search_row(&row);
        search.search_clipped_blocks(&row);
    }
    search.findings.listed.sort();
    search.findings
}

struct Search<'a> {
    level: Level,
    field: &'a Field,
    tables: &'a DigitTables,
    roots: Vec<u32>,
    certifier: Certifier<'a>,
    table: Table,
    findings: Findings,
}

impl Search<'_> {
    fn search_row(&mut self, row: &Row) {
        let scheme = self.field.kind();
        let classes = scheme.classes();
        // A number's class is the sum of its top's, its slice's and its low's.
        let below_top = ((row.slice + u64::from(row.class)) % u64::from(classes)) as u32;
        let top_classes = self.roots.iter().map(|root| (root + classes - below_top) % classes);
        let top_lists: Vec<_> = top_classes.map(|class| TopLists::of(scheme, row.slice, class)).collect();

        let (residues, mut extension) = Residues::of(self.level, scheme, row);
        let mut middle = Middle::new(scheme.base(), &residues, row.digits.start);
        let mut tops = Vec::new();
        for digit in row.digits.clone() {
            tops.clear();
            for lists in &top_lists {
                tops.extend_from_slice(lists.ending_in(digit, self.level, &self.certifier));
            }

            self.table.pair(self.level, scheme.base(), &tops, &extension.blocks, &mut middle);
            extension.go_to_next_piece(scheme.base());
            self.findings.pieces += 1;
        }

        let mut counts = Counts { survivors: middle.survivors, ..Counts::default() };
        verdicts::judge(self.level, scheme, row.slice, self.tables, &middle.checked, &mut |find| {
            counts.count_checked(find);
            if find.num_uniques > self.field.cutoff() {
                self.findings.listed.push(find);
            }
        });
        self.findings.add(row.part, counts);
    }

    fn search_clipped_blocks(&mut self, row: &Row) {
        let all = self.field.kind().tops(row.slice);
        let whole = self.field.kind().whole_tops(row.slice);
        for clipped in [all.start..whole.start, whole.end.max(whole.start)..all.end] {
            if !clipped.is_empty() {
                reference::search_tops(self.field, row, clipped, &mut self.findings);
            }
        }
    }
}
