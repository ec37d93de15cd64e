//! Counts the survivors, and keeps those whose powers' digits k and k + 1 repeat nothing.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::certificates::Top;
use super::digit_tables::{ONLY, join};
use super::residues::{Residues, Rise};
use super::screen::{BATCH, Screen};
use super::tile::MAX_TILE;
use crate::Base;

/// A survivor, by its places in the row's residues and in the tile.
#[derive(Clone, Copy)]
pub struct Pair(u32);

impl Pair {
    /// A residue with the tile's first top. A row has under 2^21 residues.
    #[inline(always)]
    pub fn first_of(residue: usize) -> Self {
        Self((residue * MAX_TILE) as u32)
    }

    /// So many pairs on, at `MAX_TILE` to a residue.
    #[inline(always)]
    pub fn plus(self, pairs: u32) -> Self {
        Self(self.0.wrapping_add(pairs))
    }

    #[inline(always)]
    pub fn residue(self) -> usize {
        self.0 as usize / MAX_TILE
    }

    #[inline(always)]
    pub fn top(self) -> usize {
        self.0 as usize % MAX_TILE
    }
}

#[derive(Clone, Copy)]
pub struct Checked {
    pub top: u32,
    pub low: u32,
}

pub struct Middle<'a> {
    base: u32,
    residues: &'a Residues,
    /// The top at which the residues' lines start.
    first_digit: u32,
    tile: [Top; MAX_TILE],
    rises: [Rise; MAX_TILE],
    pub survivors: u64,
    pub checked: Vec<Checked>,
}

impl<'a> Middle<'a> {
    pub fn new(base: Base, residues: &'a Residues, first_digit: u32) -> Self {
        let tile = [Top { low_digits: 0, high_digits: 0, top: 0 }; MAX_TILE];
        Self {
            base: base.get(),
            residues,
            first_digit,
            tile,
            rises: [Rise::default(); _],
            survivors: 0,
            checked: Vec::new(),
        }
    }

    pub fn load(&mut self, tops: &[Top]) {
        let modulus = self.base.pow(3);
        self.tile[..tops.len()].copy_from_slice(tops);
        for (rise, top) in self.rises.iter_mut().zip(tops) {
            *rise = Rise::new(top.top.wrapping_sub(self.first_digit) % modulus);
        }
    }

    /// It is not inlined, so that all kinds of tile share one copy.
    #[inline(never)]
    pub fn test(&mut self, level: Level, pairs: &[Pair]) {
        self.survivors += pairs.len() as u64;
        dispatch!(level, simd => self.test_with(simd, pairs));
    }

    #[inline(always)]
    fn test_with<S: Simd>(&mut self, simd: S, pairs: &[Pair]) {
        let residues = &self.residues.residues[..];
        let mut screen = Screen::new();
        for pairs in pairs.chunks(BATCH) {
            for (place, pair) in (0..BATCH).zip(pairs) {
                let residue = &residues[pair.residue()];
                let set = residue.low_digits | self.tile[pair.top()].low_digits;
                screen.put(place, set, residue.middle_digits(self.rises[pair.top()]));
            }
            let mut passed = screen.passed(simd, self.base) & (u64::MAX >> (BATCH - pairs.len()));
            while passed != 0 {
                self.test_exactly(pairs[passed.trailing_zeros() as usize]);
                passed &= passed.wrapping_sub(1);
            }
        }
    }

    #[inline(always)]
    fn test_exactly(&mut self, pair: Pair) {
        let residue = &self.residues.residues[pair.residue()];
        let top = self.tile[pair.top()];
        let mut added = 0;
        for fraction in residue.middle_digits(self.rises[pair.top()]) {
            let mut fraction = (fraction >> 32) as u32;
            for _ in 0..3 {
                let product = u64::from(fraction).wrapping_mul(self.base.into());
                added |= ONLY[(product >> 32) as usize % 128];
                fraction = product as u32;
            }
        }
        let high_digits = self.residues.high_digits[pair.residue()] | top.high_digits;
        let seen = join(residue.low_digits | top.low_digits, high_digits);
        self.checked.push(Checked { top: top.top, low: self.residues.lows[pair.residue()] });
        self.checked.truncate(self.checked.len() - usize::from((added & !seen).count_ones() != 6));
    }
}
