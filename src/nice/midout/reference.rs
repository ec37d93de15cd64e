//! The mid-out counts, straight from their definitions. It is the oracle of every kernel.

use std::ops::Range;

use lendwatt_engine::Work;

use super::{Counts, Field, Findings, Row, Scheme};
use crate::reference::{num_uniques, powers};
use crate::{Base, Find};

pub fn search(field: &Field) -> Findings {
    let mut findings = Findings { pieces: field.size(), ..Findings::default() };
    for row in field.rows() {
        search_tops(field, &row, field.kind().tops(row.slice), &mut findings);
    }
    findings
}

/// Adds what a row has under these tops. Kernels leave to this the blocks that the base's range clips.
pub fn search_tops(field: &Field, row: &Row, tops: Range<u32>, findings: &mut Findings) {
    let scheme = field.kind();
    let base = scheme.base();
    let k = scheme.shape().residue_digits;
    let range = base.range();
    let roots = scheme.roots();
    let classes = u128::from(scheme.classes());
    let mut counts = Counts::default();
    for digit in row.digits.clone() {
        let first = tops.start + (digit + base.get() - tops.start % base.get()) % base.get();
        let blocks: Vec<Block> = (first..tops.end)
            .step_by(base.get() as usize)
            .filter(|&top| roots.contains(&((scheme.number(top, row.slice, row.class) % classes) as u32)))
            .filter_map(|top| Block::certified(scheme, top, row.slice))
            .collect();
        if blocks.is_empty() {
            continue;
        }
        for low in (row.class..scheme.lows()).step_by(scheme.classes() as usize) {
            let Some(residue) = lowest_digits(base, scheme.number(digit, row.slice, low), k) else {
                continue;
            };
            for block in blocks.iter().filter(|block| block.certificate & residue == 0) {
                let number = scheme.number(block.top, row.slice, low);
                if !range.contains(&number) {
                    continue;
                }
                counts.survivors += 1;
                if is_checked(scheme, block, number) {
                    let find = Find { number, num_uniques: num_uniques(base, number) };
                    counts.count_checked(find);
                    if find.num_uniques > field.cutoff() {
                        findings.list(find);
                    }
                }
            }
        }
    }
    findings.add(row.part, counts);
}

/// One whose certificate has no repeat.
struct Block {
    top: u32,
    certificate: u128,
    /// The certificate's digits from position k + 2 up.
    upper_certificate: u128,
}

impl Block {
    fn certified(scheme: Scheme, top: u32, slice: u64) -> Option<Self> {
        let from = |position: u32| certificate(scheme, top, slice, position);
        let k = scheme.shape().residue_digits;
        Some(Self { top, certificate: from(k)?, upper_certificate: from(k + 2)? })
    }
}

fn is_checked(scheme: Scheme, block: &Block, survivor: u128) -> bool {
    let digits = scheme.shape().residue_digits + 2;
    survivor < scheme.base().power(digits.div_ceil(2))
        || lowest_digits(scheme.base(), survivor, digits)
            .is_some_and(|set| set & block.upper_certificate == 0)
}

/// The set of leading digits, from this position up, that both ends of a block share. Powers rise with n, so
/// every number between has them too. `None` if one repeats.
pub fn certificate(scheme: Scheme, top: u32, slice: u64, from: u32) -> Option<u128> {
    let range = scheme.base().range();
    let first = powers(scheme.base(), scheme.number(top, slice, 0).max(range.start));
    let last = powers(scheme.base(), scheme.number(top, slice, scheme.lows() - 1).min(range.end - 1));
    let shared = first.iter().zip(&last).flat_map(|(first, last)| {
        let pairs = first.iter().zip(last).skip(from as usize).rev();
        pairs.take_while(|(first, last)| first == last).map(|(&digit, _)| u32::from(digit))
    });
    distinct(shared)
}

/// The set of both powers' lowest digits, so many of each. `None` if one repeats.
pub fn lowest_digits(base: Base, n: u128, count: u32) -> Option<u128> {
    const ROOM: usize = 16;
    let b = base.get();
    let mut digits = [0; ROOM];
    let mut square = [0; ROOM];
    let mut rest = n;
    let mut square_carry = 0;
    let mut cube_carry = 0;
    // Long multiplication, a column at a time, so that it ends at the first repeat.
    distinct((0..count as usize).flat_map(|column| {
        digits[column] = (rest % u128::from(b)) as u32;
        rest /= u128::from(b);
        let sum = square_carry + (0..=column).map(|at| digits[at] * digits[column - at]).sum::<u32>();
        square[column] = sum % b;
        square_carry = sum / b;
        let sum = cube_carry + (0..=column).map(|at| digits[at] * square[column - at]).sum::<u32>();
        cube_carry = sum / b;
        [square[column], sum % b]
    }))
}

fn distinct(mut digits: impl Iterator<Item = u32>) -> Option<u128> {
    digits.try_fold(0u128, |set, digit| (set >> digit & 1 == 0).then_some(set | 1 << digit))
}
