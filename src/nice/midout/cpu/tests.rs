//! Each stage against the reference, so that a number which is dropped is missed where it was dropped.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u64x2, u64x4, u64x8};
use lendwatt_devices::cpu::simd_levels;

use super::certificates::Top;
use super::digit_tables::{join, split};
use super::extension::{BLOCK, Extended, MAX_GROUPS};
use super::fits::{Fits, RUN};
use super::residues::Rise;
use super::screen::{BATCH, Screen};
use super::*;
use crate::Base;
use crate::midout::tests::{piece_of, scheme, usual_schemes};
use crate::midout::{Scheme, Shape};
use crate::reference::powers;

fn certified(scheme: Scheme, level: Level, slice: u64, class: u32, digit: u32) -> Vec<(u32, u128)> {
    let tables = DigitTables::new(scheme.base());
    let tops = Certifier::new(scheme, &tables).list(level, slice, class, digit);
    let mut tops = Vec::from_iter(tops.iter().map(|top| (top.top, join(top.low_digits, top.high_digits))));
    tops.sort();
    tops
}

/// The lows that are alive in a row's first piece, with their sets.
fn extended(scheme: Scheme, level: Level, row: &Row) -> Vec<(u32, u128)> {
    let (residues, extension) = Residues::of(level, scheme, row);
    let mut alive = Vec::new();
    let mut sets = Extended::new();
    for (block, lows) in extension.blocks.iter().zip(residues.lows.chunks(BLOCK)) {
        let lanes = dispatch!(level, simd => block.extend::<_, MAX_GROUPS>(simd, &mut sets));
        for lane in (0..BLOCK).filter(|lane| lanes >> lane & 1 == 1) {
            let bytes = (0..MAX_GROUPS).map(|group| sets.subset_start(group, lane) >> 8);
            alive.push((lows[lane], bytes.rev().fold(0, |set, byte| set << 8 | u128::from(byte))));
        }
    }
    alive
}

fn extended_plainly(scheme: Scheme, row: &Row) -> Vec<(u32, u128)> {
    let lows = (row.class..scheme.lows()).step_by(scheme.classes() as usize);
    Vec::from_iter(lows.filter_map(|low| {
        let n = scheme.number(row.digits.start, row.slice, low);
        Some((low, reference::lowest_digits(scheme.base(), n, scheme.shape().residue_digits)?))
    }))
}

/// A word in which each bit is set with this chance.
fn random_bits(random: &mut fastrand::Rng, chance: f64) -> u64 {
    (0..64).fold(0, |bits, _| bits << 1 | u64::from(random.f64() < chance))
}

#[test]
fn the_published_slices_have_the_published_blocks_and_residues() {
    const SLICE: u64 = 712012851;
    for (b, expected) in [(64, (238_813, 33_705_647)), (65, (1_703_541, 42_200_269))] {
        let scheme = scheme(b, 4, 10);
        let tables = DigitTables::new(scheme.base());
        let certifier = Certifier::new(scheme, &tables);
        let mut blocks = 0;
        let mut alive = 0;
        let mut sets = Extended::new();
        for row in Field::of_slices(scheme, SLICE, 1).unwrap().rows() {
            let (_, mut extension) = Residues::of(Level::new(), scheme, &row);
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
        let expected = extended_plainly(scheme, &row);
        for (name, level) in simd_levels() {
            assert_eq!(extended(scheme, level, &row), expected, "{scheme}, {name}");
        }
    }
}

/// These shapes have odd and even k, and from two lows in a row to thousands.
#[test]
fn random_rows_have_the_references_residues_and_middle_digits() {
    let mut random = fastrand::Rng::with_seed(64);
    let mut rows_with_residues = 0;
    while rows_with_residues < 100 {
        let Ok(base) = Base::try_from(random.u32(17..=70)) else { continue };
        let shape = Shape::new(random.u32(2..=3), random.u32(4..=base.digits()));
        let Ok(scheme) = Scheme::new(base, shape) else { continue };
        let b = base.get();
        let digit = random.u32(..b);
        let slice = random.u64(..scheme.slices());
        let row = Row { slice, class: random.u32(..b - 1), digits: digit..b, part: 0 };
        let expected = extended_plainly(scheme, &row);
        for (name, level) in simd_levels() {
            assert_eq!(extended(scheme, level, &row), expected, "{scheme}, {row:?}, {name}");
        }
        rows_with_residues += usize::from(!expected.is_empty());

        let (residues, _) = Residues::of(Level::new(), scheme, &row);
        let modulus = b.pow(3);
        for (residue, &low) in residues.residues.iter().zip(&residues.lows).rev().take(8) {
            for rise in [0, random.u32(..modulus), modulus - 1] {
                let whole = powers(base, scheme.number(digit + rise, slice, low));
                for (fraction, digits) in residue.middle_digits(Rise::new(rise)).into_iter().zip(whole) {
                    let three = digits.iter().skip(shape.residue_digits as usize - 1).take(3);
                    let value = three.rev().fold(0, |value, &digit| value * b + u32::from(digit));
                    let excess = fraction.wrapping_sub(fraction_of(value, modulus));
                    assert!(
                        (LEAST_EXCESS..=MOST_EXCESS).contains(&excess),
                        "{scheme}, {row:?}, {low}, {rise}"
                    );
                }
            }
        }
    }
}

/// How far a fraction of middle digits can be too high, in units of 2^-64.
const LEAST_EXCESS: u64 = 1 << 42;
const MOST_EXCESS: u64 = 1 << 44;

fn fraction_of(value: u32, modulus: u32) -> u64 {
    ((u128::from(value) << 64) / u128::from(modulus)) as u64
}

/// The digits are often 0 or b − 1, where an error in a fraction would carry.
#[test]
fn the_screen_drops_just_the_survivors_that_hold_a_middle_digit() {
    let mut random = fastrand::Rng::with_seed(25);
    for b in (10..=Scheme::MAX_BASE).flat_map(|b| [b; 16]) {
        let mut screen = Screen::new();
        let mut expected = 0;
        for place in 0..BATCH {
            let set = random_bits(&mut random, 0.2);
            let mut has_repeat = false;
            let fractions = [(); 2].map(|()| {
                let digits =
                    [(); 3].map(|()| [0, b - 1, random.u32(..b), random.u32(..b)][random.usize(..4)]);
                has_repeat |= digits[..2].iter().any(|&digit| digit < 64 && set >> digit & 1 == 1);
                let value = digits.iter().fold(0, |value, digit| value * b + digit);
                fraction_of(value, b.pow(3)) + if random.bool() { LEAST_EXCESS } else { MOST_EXCESS }
            });
            screen.put(place, set, fractions);
            expected |= u64::from(!has_repeat) << place;
        }
        for (name, level) in simd_levels() {
            assert_eq!(dispatch!(level, simd => screen.passed(simd, b)), expected, "base {b}, {name}");
        }
    }
}

/// A residue that is no hit, and the words past a narrow tile, hold stale bits.
fn assert_drains_every_bit<S: Simd, V: SimdInt<S, Element = u64>>(simd: S, chance: f64) {
    const FIRST_RESIDUE: usize = (1 << 21) - RUN;
    let mut random = fastrand::Rng::with_seed(512);
    let mut fits = Box::new(Fits::new());
    let mut expected = Vec::new();
    for (residue, words) in fits.blocks.as_flattened_mut().iter_mut().enumerate() {
        words.fill(u64::MAX);
        let bits = Vec::from_iter((0..V::LEN).map(|_| random_bits(&mut random, chance)));
        if bits.iter().any(|&word| word != 0) {
            words[..V::LEN].copy_from_slice(&bits);
            fits.hits[residue / BLOCK] |= 1 << (residue % BLOCK);
            let tops = (0..64 * V::LEN).filter(|top| bits[top / 64] >> (top % 64) & 1 == 1);
            expected.extend(tops.map(|top| (FIRST_RESIDUE + residue, top)));
        }
    }
    let mut pairs = Vec::new();
    // The second time, there is nothing left.
    fits.drain::<S, V>(simd, FIRST_RESIDUE, &mut pairs);
    fits.drain::<S, V>(simd, FIRST_RESIDUE, &mut pairs);
    let mut pairs = Vec::from_iter(pairs.iter().map(|pair| (pair.residue(), pair.top())));
    pairs.sort();
    assert!(pairs == expected, "{} words, with a chance of {chance}, {:?}", V::LEN, simd.level());
}

#[test]
fn every_bit_of_a_run_is_listed_once_from_none_to_all() {
    for (_, level) in simd_levels() {
        for chance in [0.0, 0.0007, 0.03, 1.0] {
            dispatch!(level, simd => assert_drains_every_bit::<_, u64x2<_>>(simd, chance));
            dispatch!(level, simd => assert_drains_every_bit::<_, u64x4<_>>(simd, chance));
            dispatch!(level, simd => assert_drains_every_bit::<_, u64x8<_>>(simd, chance));
        }
    }
}

/// The tops' sets are made up, and small, so that many pairs are checked. Base 54's residues fill more than one run.
#[test]
fn tiles_of_every_width_pair_as_the_definitions_say() {
    let mut random = fastrand::Rng::with_seed(128);
    for scheme in [scheme(64, 3, 10), scheme(70, 3, 11), scheme(54, 3, 7)] {
        let base = scheme.base();
        let b = base.get();
        let row = Row { slice: random.u64(..scheme.slices()), class: 1, digits: 5..6, part: 0 };
        let alive = extended_plainly(scheme, &row);
        assert!(b != 54 || Residues::of(Level::new(), scheme, &row).0.lows.len() > RUN);
        for count in [0, 1, 64, 128, 129, 256, 257, 512, 513] {
            let tops = Vec::from_iter((0..count).map(|at| {
                let (low_digits, high_digits) = split((0..6).fold(0, |set, _| set | 1 << random.u32(..b)));
                Top { low_digits, high_digits, top: row.digits.start + 101 * at * b }
            }));
            let mut survivors = 0;
            let mut checked = Vec::new();
            for top in &tops {
                let certificate = join(top.low_digits, top.high_digits);
                for &(low, _) in alive.iter().filter(|(_, set)| set & certificate == 0) {
                    survivors += 1;
                    let n = scheme.number(top.top, row.slice, low);
                    let longer = reference::lowest_digits(base, n, scheme.shape().residue_digits + 2);
                    if longer.is_some_and(|set| set & certificate == 0) {
                        checked.push((top.top, low));
                    }
                }
            }
            assert!(count < 64 || !checked.is_empty());
            for (name, level) in simd_levels() {
                let (residues, extension) = Residues::of(level, scheme, &row);
                let mut middle = Middle::new(base, &residues, row.digits.start);
                Table::new().pair(level, base, &tops, &extension.blocks, &mut middle);
                let mut found = Vec::from_iter(middle.checked.iter().map(|it| (it.top, it.low)));
                found.sort();
                assert_eq!(
                    (middle.survivors, &found),
                    (survivors, &checked),
                    "{scheme}, {count} tops, {name}"
                );
            }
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
