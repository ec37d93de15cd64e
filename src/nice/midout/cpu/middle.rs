//! Counts the survivors, and keeps those whose powers' digits k and k + 1 repeat nothing.

use super::certificates::Top;
use super::digit_tables::{DigitTables, LIMBS, ONLY, join};
use super::residues::{Residues, Rise};
use super::tile::MAX_TILE;
use crate::Base;

/// A survivor, by its places in the row's residues and in the tile.
#[derive(Clone, Copy, Default)]
pub struct Pair(u32);

impl Pair {
    /// A row has under 2^21 residues.
    #[inline(always)]
    pub fn new(residue: u32, top: u32) -> Self {
        Self(residue.wrapping_mul(MAX_TILE as u32) | top)
    }

    #[inline(always)]
    fn residue(self) -> usize {
        self.0 as usize / MAX_TILE
    }

    #[inline(always)]
    fn top(self) -> usize {
        self.0 as usize % MAX_TILE
    }
}

#[derive(Clone, Copy)]
pub struct Checked {
    pub top: u32,
    pub low: u32,
}

pub struct Middle<'a> {
    base: u64,
    tables: &'a DigitTables,
    residues: &'a Residues,
    /// The top at which the residues' lines start.
    first_digit: u32,
    tile: [Top; MAX_TILE],
    rises: [Rise; MAX_TILE],
    pub survivors: u64,
    pub checked: Vec<Checked>,
}

impl<'a> Middle<'a> {
    pub fn new(base: Base, tables: &'a DigitTables, residues: &'a Residues, first_digit: u32) -> Self {
        let tile = [Top { low_digits: 0, high_digits: 0, top: 0 }; MAX_TILE];
        Self {
            base: base.get().into(),
            tables,
            residues,
            first_digit,
            tile,
            rises: [Rise::default(); _],
            survivors: 0,
            checked: Vec::new(),
        }
    }

    pub fn load(&mut self, tops: &[Top]) {
        let modulus = self.base.pow(3) as u32;
        self.tile[..tops.len()].copy_from_slice(tops);
        for (rise, top) in self.rises.iter_mut().zip(tops) {
            *rise = Rise::new(top.top.wrapping_sub(self.first_digit) % modulus);
        }
    }

    /// A quick test comes first, which sees only most of the repeats. It takes under 256 pairs.
    #[inline(always)]
    pub fn test(&mut self, pairs: &[Pair]) {
        let radix = self.base * self.base;
        let residues = &self.residues.residues[..];
        let sets = &*self.tables.low;
        let mut likely = [Pair::default(); 256];
        let mut count = 0u8;
        for &pair in pairs {
            let residue = &residues[pair.residue()];
            let top = &self.tile[pair.top()];
            let limb = |fraction: u32| (u64::from(fraction).wrapping_mul(radix) >> 32) as usize % LIMBS;
            let [square, cube] = residue.middle_digits(self.rises[pair.top()]);
            let repeated = (sets[limb(square)] | sets[limb(cube)]) & (residue.low_digits | top.low_digits);
            likely[usize::from(count)] = pair;
            count = count.wrapping_add(u8::from(repeated == 0));
        }
        self.survivors += pairs.len() as u64;
        for &pair in &likely[..count.into()] {
            self.test_exactly(pair);
        }
    }

    #[inline(always)]
    fn test_exactly(&mut self, pair: Pair) {
        let residue = &self.residues.residues[pair.residue()];
        let details = self.residues.details[pair.residue()];
        let top = self.tile[pair.top()];
        let mut added = 0;
        for mut fraction in residue.middle_digits(self.rises[pair.top()]) {
            for _ in 0..3 {
                let product = u64::from(fraction).wrapping_mul(self.base);
                added |= ONLY[(product >> 32) as usize % 128];
                fraction = product as u32;
            }
        }
        let seen = join(residue.low_digits | top.low_digits, details.high_digits | top.high_digits);
        self.checked.push(Checked { top: top.top, low: details.low });
        self.checked.truncate(self.checked.len() - usize::from((added & !seen).count_ones() != 6));
    }
}
