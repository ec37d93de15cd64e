//! The cross-end test, that a certificate and a residue share no digit. It loses no solution because the two come
//! from different positions. A whole tile of prefixes takes it at once, with one OR for each digit of the residue.
//!
//! What passes is too irregular for a branch predictor, so it is first listed with hardly a branch.

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::certificates::Prefix;
use super::digit_sets::{DigitSets, Set, places_where};
use super::middle::{Lines, Middle};
use super::residues::Residue;
use super::verdicts::Finalist;

const WORDS: usize = 8;
pub const TILE: usize = 64 * WORDS;
/// Residues whose pairs are listed together.
const GROUP: usize = 32;
/// This many pairs are written for each word, whether it has them or not. Few words have more.
const USUAL_PAIRS: usize = 6;

pub struct Tile<T> {
    words: usize,
    /// For each digit, a bit for each prefix that has it. Places with no prefix have every digit.
    holders: [[u64; WORDS]; 128],
    certificates: [T; TILE],
    tops: [u32; TILE],
    /// Each is the residue's place in its group, times [`TILE`], plus the prefix's.
    pairs: Box<[u16; GROUP * TILE + 64]>,
}

/// A residue's digits and lines, of a size that one shift finds.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Entry<T>(T, Lines);

impl<T: Set> Tile<T> {
    pub fn new() -> Self {
        let (certificates, pairs) = ([T::from(false); TILE], Box::new([0; _]));
        Self { words: 0, holders: [[0; WORDS]; _], certificates, tops: [0; TILE], pairs }
    }

    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, prefixes: &[Prefix<T>]) {
        self.words = prefixes.len().div_ceil(64);
        for (place, prefix) in (0..TILE).zip(prefixes) {
            (self.certificates[place], self.tops[place]) = (prefix.certificate, prefix.top);
        }
        for (half, rows) in self.holders.as_chunks_mut().0[..T::BITS as usize / 64].iter_mut().enumerate() {
            *rows = [[u64::MAX; WORDS]; 64];
            for (place, prefix) in (0..TILE).zip(prefixes) {
                rows[place % 64][place / 64] = prefix.certificate.half(half);
            }
            transpose(simd, rows);
        }
    }

    /// Keeps the pairs that pass the cross-end test and then the middle digits.
    #[inline(always)]
    pub fn pair<S: Simd>(
        &mut self,
        simd: S,
        sets: &DigitSets<T>,
        middle: &Middle,
        residues: &[Residue<T>],
        lines: &[Lines],
        finalists: &mut Vec<Finalist>,
    ) {
        let (of_limb, mut group) = (sets.lookup(), [Entry(T::from(false), Lines::default()); GROUP]);
        for (residues, lines) in residues.chunks(GROUP).zip(lines.chunks(GROUP)) {
            for (entry, (residue, &lines)) in group.iter_mut().zip(residues.iter().zip(lines)) {
                *entry = Entry(residue.digits, lines);
            }
            let listed = self.list(simd, residues, 2 * middle.scheme.digits_below_top());
            for pairs in self.pairs[..listed].chunks(64) {
                let places =
                    |at: usize| (usize::from(pairs[at]) / TILE % GROUP, usize::from(pairs[at]) % TILE);
                let passed = places_where(
                    pairs.len(),
                    #[inline(always)]
                    |at| {
                        let (residue, prefix) = places(at);
                        let Entry(digits, lines) = group[residue];
                        let [square, cube] = middle.limbs::<T>(lines, self.tops[prefix]);
                        ((of_limb(square) | of_limb(cube)) & !(digits | self.certificates[prefix])).count()
                            & 4
                            != 0
                    },
                );
                for (residue, prefix) in passed.map(places) {
                    finalists.push(Finalist { top: self.tops[prefix], low: residues[residue].low });
                }
            }
        }
    }

    /// Returns how many pairs pass the cross-end test. A residue has `length` digits.
    #[inline(always)]
    fn list<S: Simd>(&mut self, simd: S, residues: &[Residue<T>], length: usize) -> usize {
        let mut fitting = [[0; WORDS]; GROUP];
        for (words, residue) in fitting.iter_mut().zip(residues) {
            let (mut clashes, mut digits) = (u64x8::splat(simd, 0), residue.digits);
            for _ in 0..length {
                clashes |= u64x8::from_slice(simd, &self.holders[digits.take_lowest()]);
            }
            (!clashes).store_slice(words);
        }
        let mut listed = 0usize;
        for (residue, words) in fitting[..residues.len()].iter().enumerate() {
            for (word, &bits) in words[..self.words].iter().enumerate() {
                let (first, mut left) = ((residue * TILE + 64 * word) as u16, bits);
                let mut room = self.pairs[listed % (GROUP * TILE)..][..64].iter_mut();
                for pair in room.by_ref().take(USUAL_PAIRS) {
                    *pair = first.wrapping_add(left.trailing_zeros() as u16);
                    left &= left.wrapping_sub(1);
                }
                while left != 0
                    && let Some(pair) = room.next()
                {
                    *pair = first | left.take_lowest() as u16;
                }
                listed = listed.wrapping_add(bits.count_ones() as usize);
            }
        }
        listed
    }
}

/// Of each word's square of bits, by swapping ever smaller blocks.
#[inline(always)]
fn transpose<S: Simd>(simd: S, rows: &mut [[u64; WORDS]; 64]) {
    for width in [32, 16, 8, 4, 2, 1] {
        let low_blocks = u64::MAX / ((1 << width) + 1);
        for both in rows.chunks_exact_mut(2 * width as usize) {
            let (upper, lower) = both.split_at_mut(width as usize);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let (above, below) = (u64x8::from_slice(simd, upper), u64x8::from_slice(simd, lower));
                let swapped = ((above >> width) ^ below) & low_blocks;
                (above ^ (swapped << width)).store_slice(upper);
                (below ^ swapped).store_slice(lower);
            }
        }
    }
}
