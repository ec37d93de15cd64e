//! What the later stages need to know of each of a row's lows.

use fearless_simd::{Level, dispatch};

use super::extension::{BLOCK, Block, Extension};
use super::low_powers::{Digits, LowPowers};
use super::lows;
use crate::midout::{Row, Scheme};

/// A line's start has this many bits, below those of its slope.
const START_BITS: u32 = 22;

/// The three digits of a power from position k − 1 are linear in the top, modulo b³. A line's slope and start
/// are fractions of b³, so that the modulus is a word's own, and they share that word.
#[derive(Clone, Copy)]
pub struct Residue {
    pub low_digits: u64,
    lines: [u64; 2],
}

impl Residue {
    /// Each power's three digits, as a fraction. It is too high by 2^-22 to 2^-20, and 70^-3 is three times the latter.
    #[inline(always)]
    pub fn middle_digits(&self, rise: Rise) -> [u64; 2] {
        [self.lines[0].wrapping_mul(rise.0), self.lines[1].wrapping_mul(rise.0)]
    }
}

/// How far a top is above the row's first digit, modulo b³. One more bit brings a line's start to the top of
/// the product.
#[derive(Clone, Copy, Default)]
pub struct Rise(u64);

impl Rise {
    #[inline(always)]
    pub fn new(rise: u32) -> Self {
        Self(1 << (64 - START_BITS) | u64::from(rise))
    }
}

pub struct Residues {
    pub residues: Vec<Residue>,
    /// These two are seldom needed, so they are kept out of the way.
    pub lows: Vec<u32>,
    pub high_digits: Vec<u8>,
}

impl Residues {
    /// The extension is ready for the row's first digit.
    pub fn of(level: Level, scheme: Scheme, row: &Row) -> (Self, Extension) {
        let mut powers = LowPowers::new(scheme, row);
        let lows = lows::list(level, scheme, row, &mut powers);
        let mut residues = Vec::with_capacity(lows.len());
        let mut high_digits = Vec::with_capacity(lows.len());
        let mut blocks = Vec::with_capacity(lows.len().div_ceil(BLOCK));
        for lows in lows.chunks(BLOCK) {
            powers.work_out(level, lows);
            let block = dispatch!(level, simd => Block::new(simd, scheme, &powers, lows.len()));
            dispatch!(level, _ => add_residues(scheme, &powers, &block.low_digits()[..lows.len()], &mut residues));
            high_digits.extend_from_slice(&block.high_digits()[..lows.len()]);
            blocks.push(block);
        }
        (Self { residues, lows, high_digits }, Extension { blocks })
    }
}

#[inline(always)]
fn add_residues(scheme: Scheme, powers: &LowPowers, low_digits: &[u64], residues: &mut Vec<Residue>) {
    let b = scheme.base().get();
    let fixed = scheme.shape().residue_digits as usize - 1;
    let middle = Lines { unit: u64::MAX / u64::from(b).pow(3) + 1 };
    let starts = [three_digits(b, &powers.square[fixed..]), three_digits(b, &powers.cube[fixed..])];
    let n = three_digits(b, &powers.n);
    let square = three_digits(b, &powers.square);
    residues.extend((0..BLOCK).zip(low_digits).map(|(lane, &low_digits)| {
        // The derivatives, 2n and 3n².
        let slopes = [n[lane] << 1, square[lane].wrapping_mul(3)];
        let line = |power: usize| middle.line(starts[power][lane].into(), slopes[power].into());
        Residue { low_digits, lines: [line(0), line(1)] }
    }));
}

/// The number that the first three spell, in each lane.
#[inline(always)]
fn three_digits(base: u32, digits: &[Digits]) -> [u32; BLOCK] {
    let mut numbers = [0u32; BLOCK];
    for digits in digits[..3].iter().rev() {
        for (number, &digit) in numbers.iter_mut().zip(digits) {
            *number = number.wrapping_mul(base).wrapping_add(digit.into());
        }
    }
    numbers
}

/// Makes lines modulo b³.
struct Lines {
    /// 2^64 over b³, rounded up.
    unit: u64,
}

impl Lines {
    /// Each is rounded up: the slope by under 2^24 with the start's bits, which a rise makes 2^43, and the start
    /// by 2^42 to 2^43, which also makes up for the low bits of the product being dropped.
    #[inline(always)]
    fn line(&self, start: u64, slope: u64) -> u64 {
        let start = (start.wrapping_mul(self.unit) >> (64 - START_BITS)).wrapping_add(2);
        let slope = (slope.wrapping_mul(self.unit) >> START_BITS).wrapping_add(1);
        slope << START_BITS | start
    }
}
