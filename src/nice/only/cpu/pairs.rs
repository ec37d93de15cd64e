//! The cross-end test, that a certificate and a residue share no digit. It loses no solution because the two come
//! from different positions. A whole tile of prefixes takes it at once, with one OR for each digit of the residue.
//!
//! What passes is too irregular for a branch predictor, so each entry of a list is written, and then counted if
//! it belongs there.

use fearless_simd::prelude::*;
use fearless_simd::u64x4;

use super::certificates::Prefix;
use super::digit_sets::DigitSets;
use super::middle::{Lines, Middle};
use super::residues::Residue;
use super::verdicts::Finalist;

const WORDS: usize = 4;
pub const TILE: usize = 64 * WORDS;
const RESIDUE_DIGITS: usize = 12;
/// Residues whose pairs are listed together.
const GROUP: usize = 64;
const ROOM: usize = GROUP * WORDS;

pub struct Tile<'a> {
    prefixes: &'a [Prefix<u64>],
    /// For each digit, a bit for each prefix that has it.
    holders: [[u64; WORDS]; 64],
    /// Places with no prefix clash with everything.
    empty: [u64; WORDS],
    certificates: [u64; TILE],
    fractions: [u32; TILE],
}

/// Some of a residue's pairs.
#[derive(Clone, Copy, Default)]
struct Word {
    /// The residue's place in its group, times [`TILE`], plus the place of the lowest bit's prefix.
    first_pair: usize,
    bits: u64,
}

impl<'a> Tile<'a> {
    #[inline(always)]
    pub fn new(prefixes: &'a [Prefix<u64>], middle: &Middle) -> Self {
        let mut tile = Self {
            prefixes,
            holders: [[0; WORDS]; 64],
            empty: [u64::MAX; WORDS],
            certificates: [0; TILE],
            fractions: [0; TILE],
        };
        for (place, prefix) in (0..TILE).zip(prefixes) {
            (tile.certificates[place], tile.fractions[place]) =
                (prefix.certificate, middle.fraction(prefix.top));
            tile.empty[place / 64] ^= 1 << (place % 64);
            let mut digits = prefix.certificate;
            while digits != 0 {
                tile.holders[take_lowest(&mut digits)][place / 64] |= 1 << (place % 64);
            }
        }
        tile
    }

    /// Keeps the pairs that pass the cross-end test and then the middle digits.
    #[inline(always)]
    pub fn pair<S: Simd>(
        &self,
        simd: S,
        sets: &DigitSets<u64>,
        middle: &Middle,
        residues: &[Residue<u64>],
        lines: &[Lines],
        finalists: &mut Vec<Finalist>,
    ) {
        let (of_limb, mut words, mut passed) = (sets.lookup(), [Word::default(); ROOM], [0; ROOM]);
        for (residues, lines) in residues.chunks(GROUP).zip(lines.chunks(GROUP)) {
            let mut open = self.list(simd, residues, &mut words);
            // Each turn takes one pair from every word, and keeps the words that have more.
            while open > 0 {
                let (mut still_open, mut kept) = (0usize, 0usize);
                for at in 0..open.min(ROOM) {
                    let mut word = words[at];
                    let pair = word.first_pair | take_lowest(&mut word.bits);
                    words[still_open % ROOM] = word;
                    still_open = still_open.wrapping_add(usize::from(word.bits != 0));

                    let (residue, place) = (pair / TILE, pair % TILE);
                    let [square, cube] = middle.limbs(&lines[residue], self.fractions[place]);
                    let seen = self.certificates[place] | residues[residue].digits;
                    passed[kept % ROOM] = pair;
                    kept = kept.wrapping_add(usize::from(
                        ((of_limb(square) | of_limb(cube)) & !seen).count_ones() == 4,
                    ));
                }
                let finalist = |&pair: &usize| Finalist {
                    top: self.prefixes[pair % TILE].top,
                    low: residues[pair / TILE].low,
                };
                finalists.extend(passed[..kept].iter().map(finalist));
                open = still_open;
            }
        }
    }

    /// Returns how many words have a pair that passes the cross-end test.
    #[inline(always)]
    fn list<S: Simd>(&self, simd: S, residues: &[Residue<u64>], words: &mut [Word; ROOM]) -> usize {
        let mut listed = 0usize;
        for (place, residue) in (0..GROUP).zip(residues) {
            let (mut clashes, mut digits) = (u64x4::from_slice(simd, &self.empty), residue.digits);
            for _ in 0..RESIDUE_DIGITS {
                clashes |= u64x4::from_slice(simd, &self.holders[take_lowest(&mut digits)]);
            }
            for word in 0..WORDS {
                words[listed % ROOM] = Word { first_pair: place * TILE + 64 * word, bits: !clashes[word] };
                listed = listed.wrapping_add(usize::from(clashes[word] != u64::MAX));
            }
        }
        listed
    }
}

#[inline(always)]
fn take_lowest(bits: &mut u64) -> usize {
    let lowest = bits.trailing_zeros() as usize % 64;
    *bits &= bits.wrapping_sub(1);
    lowest
}
