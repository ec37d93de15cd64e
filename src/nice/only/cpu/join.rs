//! The overlap join. A block's certificate depends on its top and middle, and a residue on its middle and low.
//! So for one middle both are listed once, and every pair from the two lists is a number.
//!
//! The cross-end test, that a pair shares no digit, loses no solution because the two sets come from different
//! positions. It is done for a whole tile of prefixes at once, with one OR for each digit of the residue.

use fearless_simd::prelude::*;

use super::certificates::{Certifier, Prefix};
use super::digit_sets::DigitSets;
use super::middle::{Lines, Middle};
use super::residues::{Residue, Sieve};
use super::verdicts::{Finalist, Judge};
use crate::nice::only::roots::roots;
use crate::nice::only::stretch::join_piece;
use crate::nice::only::{Field, Finds, leading};

const TILE_WORDS: usize = 4;
const TILE: usize = 64 * TILE_WORDS;
const RESIDUE_DIGITS: usize = 12;

#[inline(always)]
pub fn search<S: Simd>(simd: S, field: &Field) -> Finds {
    let (scheme, classes) = (field.scheme, field.scheme.classes());
    let (sets, roots) = (DigitSets::<u64>::new(scheme.base), roots(scheme.base));
    let (mut certifier, mut sieve) = (Certifier::new(scheme), Sieve::<3>::new(scheme));
    let (mut middle_digits, mut judge) = (Middle::new(scheme), Judge::new(field));
    let in_class = |class: u32, end: u32| Vec::from_iter((class..end).step_by(classes as usize));
    let (mut residues, mut lines, mut prefixes, mut finalists) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());

    for stretch in &field.stretches {
        let Some(taken) = leading::certificate(scheme, &stretch.numbers(scheme, &field.numbers())) else {
            continue;
        };
        // By the class of the top. Each list serves one piece for every root.
        let mut listed: Vec<Option<Vec<Prefix<u64>>>> = vec![None; classes as usize];
        for piece in stretch.pieces.clone() {
            let (middle, class) = join_piece(scheme, piece);
            if class == 0 {
                listed.fill(None);
            }
            let origin =
                stretch.first_top * scheme.top_weight() + u128::from(middle) * u128::from(scheme.lows());
            let class_at_top_0 = ((origin + u128::from(class)) % u128::from(classes)) as u32;

            prefixes.clear();
            for root in &roots {
                let top_class = (root + classes - class_at_top_0) % classes;
                let list = &mut listed[top_class as usize];
                if list.is_none() {
                    let tops = in_class(top_class, stretch.tops as u32);
                    certifier.sift(simd, &sets, origin, &tops, list.insert(Vec::new()));
                }
                prefixes.extend(list.iter().flatten());
            }
            if prefixes.is_empty() {
                continue;
            }

            residues.clear();
            lines.clear();
            sieve.sift(simd, &sets, origin, taken as u64, &in_class(class, scheme.lows()), &mut residues);
            middle_digits.lines(simd, origin, &residues, &mut lines);
            for tile in prefixes.chunks(TILE) {
                pair(&sets, &middle_digits, tile, &residues, &lines, &mut finalists);
            }
            judge.judge(simd, &sets, origin, &finalists);
            finalists.clear();
        }
    }
    judge.finds
}

/// Keeps the pairs that pass the cross-end test and then the middle digits.
#[inline(always)]
pub fn pair(
    sets: &DigitSets<u64>,
    middle: &Middle,
    tile: &[Prefix<u64>],
    residues: &[Residue<u64>],
    lines: &[Lines],
    finalists: &mut Vec<Finalist>,
) {
    // For each digit, a bit for each prefix that has it. Empty places in the tile clash with everything.
    let mut holders = [[0u64; TILE_WORDS]; 64];
    let (mut empty, mut certificates, mut fractions) = ([u64::MAX; TILE_WORDS], [0; TILE], [0; TILE]);
    for (place, prefix) in (0..TILE).zip(tile) {
        (certificates[place], fractions[place]) = (prefix.certificate, middle.fraction(prefix.top));
        empty[place / 64] ^= 1 << (place % 64);
        let mut digits = prefix.certificate;
        while digits != 0 {
            holders[take_lowest(&mut digits)][place / 64] |= 1 << (place % 64);
        }
    }

    for (residue, lines) in residues.iter().zip(lines) {
        let (mut clashes, mut digits) = (empty, residue.digits);
        for _ in 0..RESIDUE_DIGITS {
            let holders = holders[take_lowest(&mut digits)];
            clashes = std::array::from_fn(|word| clashes[word] | holders[word]);
        }
        for (word, clashes) in clashes.into_iter().enumerate() {
            let mut fitting = !clashes;
            while fitting != 0 {
                let place = 64 * word + take_lowest(&mut fitting);
                let fresh =
                    middle.digits(sets, lines, fractions[place]) & !(certificates[place] | residue.digits);
                if fresh.count_ones() == 4 {
                    finalists.push(Finalist { top: tile[place].top, low: residue.low });
                }
            }
        }
    }
}

#[inline(always)]
fn take_lowest(bits: &mut u64) -> usize {
    let lowest = bits.trailing_zeros() as usize % 64;
    *bits &= bits.wrapping_sub(1);
    lowest
}
