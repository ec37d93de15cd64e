//! Each stage against the reference, so that a number which is dropped is missed where it was dropped.

use fearless_simd::dispatch;
use lendwatt_devices::cpu::simd_levels;

use super::digit_tables::join;
use super::extension::{BLOCK, Extended, MAX_GROUPS};
use super::*;
use crate::midout::Scheme;
use crate::midout::tests::{piece_of, scheme, usual_schemes};

fn certified(scheme: Scheme, level: Level, slice: u64, class: u32, digit: u32) -> Vec<(u32, u128)> {
    let tables = DigitTables::new(scheme.base());
    let tops = Certifier::new(scheme, &tables).list(level, slice, class, digit);
    let mut tops = Vec::from_iter(tops.iter().map(|top| (top.top, join(top.low_digits, top.high_digits))));
    tops.sort();
    tops
}

/// The lows that are alive in a row's first piece, with their sets.
fn extended(scheme: Scheme, level: Level, row: &Row) -> Vec<(u32, u128)> {
    let mut residues = Residues::default();
    let mut extension = Extension::default();
    residues.list(level, scheme, row, &mut extension);
    let mut alive = Vec::new();
    let mut sets = Extended([[0; BLOCK]; MAX_GROUPS]);
    for (block, details) in extension.blocks.iter().zip(residues.details.chunks(BLOCK)) {
        let lanes = dispatch!(level, simd => block.extend::<_, MAX_GROUPS>(simd, &mut sets));
        for lane in (0..BLOCK).filter(|lane| lanes >> lane & 1 == 1) {
            let set = sets.0.iter().rev().fold(0, |set, group| set << 8 | u128::from(group[lane] >> 8));
            alive.push((details[lane].low, set));
        }
    }
    alive.sort();
    alive
}

#[test]
fn the_published_slices_have_the_published_blocks_and_residues() {
    const SLICE: u64 = 712012851;
    for (b, expected) in [(64, (238_813, 33_705_647)), (65, (1_703_541, 42_200_269))] {
        let scheme = scheme(b, 4, 10);
        let tables = DigitTables::new(scheme.base());
        let certifier = Certifier::new(scheme, &tables);
        let mut residues = Residues::default();
        let mut extension = Extension::default();
        let mut blocks = 0;
        let mut alive = 0;
        let mut sets = Extended([[0; BLOCK]; MAX_GROUPS]);
        for row in Field::of_slices(scheme, SLICE, 1).unwrap().rows() {
            residues.list(Level::new(), scheme, &row, &mut extension);
            for digit in row.digits {
                blocks += certifier.list(Level::new(), SLICE, row.class, digit).len();
                for block in &extension.blocks {
                    alive += dispatch!(Level::new(), simd => block.extend::<_, MAX_GROUPS>(simd, &mut sets))
                        .count_ones();
                }
                extension.go_to_next_piece(scheme.base());
            }
        }
        assert_eq!((blocks, alive), expected, "base {b}");
    }
}

/// In round slices and the last one, powers come closest to a digit's edge.
#[test]
fn certificates_are_the_references() {
    for scheme in usual_schemes().chain([scheme(24, 2, 4), scheme(64, 2, 10), scheme(70, 3, 11)]) {
        let b = scheme.base().get();
        let k = scheme.shape().residue_digits;
        for (slice, class, digit) in
            [(0, 0, 0), (scheme.slices() / u64::from(b), 1, 1), (scheme.slices() - 1, b - 2, b - 1)]
        {
            let tops = scheme.whole_tops(slice);
            let first =
                tops.clone().find(|top| top % b == digit && top % (b - 1) == class).unwrap_or(tops.end);
            let expected = (first..tops.end)
                .step_by((b * (b - 1)) as usize)
                .filter_map(|top| Some((top, reference::certificate(scheme, top, slice, k)?)));
            assert_eq!(
                certified(scheme, Level::new(), slice, class, digit),
                Vec::from_iter(expected),
                "{scheme}"
            );
        }
    }
}

#[test]
fn residues_are_the_references_at_every_level() {
    for scheme in
        [scheme(24, 2, 5), scheme(45, 3, 7), scheme(64, 3, 10), scheme(70, 3, 11), scheme(70, 4, 11)]
    {
        let b = scheme.base().get();
        let row = Row { slice: scheme.slices() - 1, class: 0, digits: b - 1..b, part: 0 };
        let expected = Vec::from_iter((0..scheme.lows()).step_by(b as usize - 1).filter_map(|low| {
            let n = scheme.number(b - 1, row.slice, low);
            Some((low, reference::lowest_digits(scheme.base(), n, scheme.shape().residue_digits)?))
        }));
        for (name, level) in simd_levels() {
            assert_eq!(extended(scheme, level, &row), expected, "{scheme}, {name}");
        }
    }
}

/// Each witness is one that the reference found, and is followed through the stages.
#[test]
fn a_planted_witness_passes_every_stage() {
    for scheme in
        [scheme(40, 3, 6), scheme(58, 4, 9), scheme(64, 4, 10), scheme(65, 4, 10), scheme(70, 4, 11)]
    {
        let b = scheme.base().get();
        let range = scheme.base().range();
        let piece = piece_of(scheme, range.start + (range.end - range.start) / 11 * 7);
        let expected = piece.search_plainly();
        let witness = *expected.listed.iter().max_by_key(|find| find.num_uniques).unwrap();
        let top = (witness.number / scheme.top_weight()) as u32;
        let low = (witness.number % u128::from(scheme.lows())) as u32;
        let row = piece.rows().next().unwrap();
        for (name, level) in simd_levels() {
            let tops = certified(scheme, level, row.slice, top % (b - 1), top % b);
            assert!(tops.iter().any(|it| it.0 == top), "{scheme}, {name}: the top was dropped");
            let lows = extended(scheme, level, &row);
            assert!(lows.iter().any(|it| it.0 == low), "{scheme}, {name}: the low was dropped");
            assert_eq!(search(level, &piece), expected, "{scheme}, {name}");
            let listed = search(level, &piece.clone().with_cutoff(witness.num_uniques - 1)).listed;
            assert!(listed.contains(&witness), "{scheme}, {name}: it was not listed");
        }
    }
}
