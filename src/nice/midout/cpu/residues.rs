//! Lists a row's lows that have no repeat among both powers' lowest k − 1 digits, which no top changes.
//!
//! Each lane holds a number's digits as bytes, and steps through the class by finite differences. So there is
//! no multiplication or division, and repeats are found by comparing every two digits in all lanes at once.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::digit_tables::{ONLY, split};
use super::extension::Extension;
use crate::midout::{Row, Scheme};
use crate::only::cpu::powers::{self, LANES, Powers};

/// k + 2 at the most.
const MAX_DIGITS: usize = 16;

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
    /// Each power's three digits, as a fraction. It is too high by under 2^-20, and 70^-3 is three times that.
    #[inline(always)]
    pub fn middle_digits(&self, rise: Rise) -> [u32; 2] {
        [(self.lines[0].wrapping_mul(rise.0) >> 32) as u32, (self.lines[1].wrapping_mul(rise.0) >> 32) as u32]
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

/// What is seldom needed of a residue.
#[derive(Clone, Copy)]
pub struct Details {
    pub low: u32,
    pub high_digits: u8,
}

#[derive(Default)]
pub struct Residues {
    pub residues: Vec<Residue>,
    pub details: Vec<Details>,
}

impl Residues {
    /// Also readies the extension for the row's first digit.
    pub fn list(&mut self, level: Level, scheme: Scheme, row: &Row, extension: &mut Extension) {
        self.residues.clear();
        self.details.clear();
        extension.clear();
        dispatch!(level, simd => self.list_with(simd, scheme, row, extension));
    }

    #[inline(always)]
    fn list_with<S: Simd>(&mut self, simd: S, scheme: Scheme, row: &Row, extension: &mut Extension) {
        let b = scheme.base().get();
        let fixed = scheme.shape().residue_digits as usize - 1;
        let classes = scheme.classes();
        let lows = scheme.lows();
        let stride = LANES as u32 * classes;
        let middle = Lines { unit: u64::MAX / u64::from(b).pow(3) + 1 };
        let remainders: [u8; 256] = std::array::from_fn(|value| (value as u32 % b) as u8);
        let [numbers, squares, cubes] = first_values(simd, scheme, row);

        for first_lane in (0..LANES).step_by(S::u8s::LEN) {
            let mut n = Stepper::<S, 2>::new(simd, b, &numbers, first_lane, 3);
            let mut square = Stepper::<S, 3>::new(simd, b, &squares, first_lane, fixed + 3);
            let mut cube = Stepper::<S, 4>::new(simd, b, &cubes, first_lane, fixed + 3);
            for first_low in (row.class + first_lane as u32 * classes..lows).step_by(stride as usize) {
                let mut lanes = lanes_without_repeat(&square.digits[..fixed], &cube.digits[..fixed]);
                while lanes != 0 {
                    let lane = lanes.trailing_zeros() as usize % S::u8s::LEN;
                    lanes &= lanes.wrapping_sub(1);
                    let low = first_low.wrapping_add(classes.wrapping_mul(lane as u32));
                    if low >= lows {
                        break;
                    }
                    let mut set = 0;
                    for position in 0..fixed {
                        set |=
                            ONLY[square.digit(position, lane) % 128] | ONLY[cube.digit(position, lane) % 128];
                    }
                    let (low_digits, high_digits) = split(set);
                    let starts = [square.three_digits(fixed, lane), cube.three_digits(fixed, lane)];
                    // The derivatives, 2n and 3n².
                    let slopes = [n.three_digits(0, lane) << 1, square.three_digits(0, lane).wrapping_mul(3)];
                    let lines = [middle.line(starts[0], slopes[0]), middle.line(starts[1], slopes[1])];
                    self.residues.push(Residue { low_digits, lines });
                    self.details.push(Details { low, high_digits });
                    let digits = [square.digit(fixed, lane) as u8, cube.digit(fixed, lane) as u8];
                    let steps = [n.digit(0, lane) << 1, square.digit(0, lane).wrapping_mul(3)];
                    extension.push(set, digits, steps.map(|step| remainders[step % 256]));
                }
                n.step();
                square.step();
                cube.step();
            }
        }
    }
}

/// For n, its square and its cube: the lowest digits in every lane, at each of the first four steps.
#[inline(always)]
fn first_values<S: Simd>(simd: S, scheme: Scheme, row: &Row) -> [[Vec<powers::Row>; 4]; 3] {
    let base = scheme.base();
    let limbs = (scheme.shape().residue_digits as usize + 2).div_ceil(2);
    let mut powers = Powers::lowest(crate::only::Scheme::stride(base), limbs);
    let origin = powers.limbs_of(scheme.number(row.digits.start, row.slice, row.class));
    let mut values: [[Vec<powers::Row>; 4]; 3] = Default::default();
    for step in 0..4 {
        powers.start_from(&origin);
        powers.add_lows((step * LANES..).map(|place| place as u32 * scheme.classes()));
        powers.work_out(simd);
        for (values, limbs) in values.iter_mut().zip([&powers.n, &powers.square, &powers.cube]) {
            powers::spell(simd, limbs, base.get() as i32, &mut values[step]);
        }
    }
    values
}

#[inline(always)]
fn lanes_without_repeat<S: Simd, V: SimdInt<S, Element = u8>, const M: usize, const N: usize>(
    square: &[[V; M]],
    cube: &[[V; N]],
) -> u64 {
    let mut repeats = square[0][0].simd_eq(cube[0][0]);
    for position in 1..square.len() {
        let ours = [square[position][0], cube[position][0]];
        repeats |= ours[0].simd_eq(ours[1]);
        for (square, cube) in square[..position].iter().zip(cube) {
            let with_square = ours[0].simd_eq(square[0]) | ours[1].simd_eq(square[0]);
            let with_cube = ours[0].simd_eq(cube[0]) | ours[1].simd_eq(cube[0]);
            repeats |= with_square | with_cube;
        }
    }
    (!repeats).to_bitmask()
}

/// The lowest digits of a polynomial of degree N − 1, in each lane.
struct Stepper<S: Simd, const N: usize> {
    /// At each position: the value's digit, and then those of its differences.
    digits: [[S::u8s; N]; MAX_DIGITS],
    length: usize,
    base: u32,
    simd: S,
}

impl<S: Simd, const N: usize> Stepper<S, N> {
    #[inline(always)]
    fn new(simd: S, base: u32, values: &[Vec<powers::Row>; 4], first_lane: usize, length: usize) -> Self {
        let mut digits = [[S::u8s::splat(simd, 0); N]; MAX_DIGITS];
        for lane in 0..S::u8s::LEN {
            let differences = differences::<N>(base as i32, values, first_lane + lane, length);
            for (vectors, differences) in digits.iter_mut().zip(&differences[..length]) {
                for (vector, &digit) in vectors.iter_mut().zip(differences) {
                    vector[lane] = digit as u8;
                }
            }
        }
        Self { digits, length, base, simd }
    }

    #[inline(always)]
    fn step(&mut self) {
        let base = S::u8s::splat(self.simd, self.base as u8);
        // All ones where there is a carry.
        let mut carries = [S::u8s::splat(self.simd, 0); N];
        for digits in &mut self.digits[..self.length] {
            for order in 1..N {
                let sum = digits[order - 1] + digits[order] - carries[order];
                let reduced = sum - base;
                digits[order - 1] = sum.min(reduced);
                carries[order] = digits[order - 1].simd_eq(reduced).to_vector().bitcast();
            }
        }
    }

    #[inline(always)]
    fn digit(&self, position: usize, lane: usize) -> usize {
        self.digits[position % MAX_DIGITS][0][lane].into()
    }

    #[inline(always)]
    fn three_digits(&self, from: usize, lane: usize) -> u64 {
        let digit = |above: usize| self.digit(from.wrapping_add(above), lane) as u64;
        let base = u64::from(self.base);
        digit(2).wrapping_mul(base).wrapping_add(digit(1)).wrapping_mul(base).wrapping_add(digit(0))
    }
}

/// One lane's first value and its finite differences, digit by digit.
fn differences<const N: usize>(
    base: i32,
    values: &[Vec<powers::Row>; 4],
    lane: usize,
    length: usize,
) -> [[i32; N]; MAX_DIGITS] {
    let mut digits = [[0; N]; MAX_DIGITS];
    for (position, digits) in digits[..length].iter_mut().enumerate() {
        *digits = std::array::from_fn(|step| values[step][position][lane]);
    }
    for order in 1..N {
        for at in (order..N).rev() {
            let mut borrow = 0;
            for digits in &mut digits[..length] {
                let difference = digits[at] - digits[at - 1] - borrow;
                borrow = i32::from(difference < 0);
                digits[at] = difference + borrow * base;
            }
        }
    }
    digits
}

/// Makes lines modulo b³.
struct Lines {
    /// 2^64 over b³, rounded up.
    unit: u64,
}

impl Lines {
    /// Each is rounded up: the slope by under 2^24 with the start's bits, which a rise makes 2^43, and the start
    /// by up to 2^43, which also makes up for the low half of the product being dropped.
    #[inline(always)]
    fn line(&self, start: u64, slope: u64) -> u64 {
        let start = (start.wrapping_mul(self.unit) >> (64 - START_BITS)).wrapping_add(2);
        let slope = (slope.wrapping_mul(self.unit) >> START_BITS).wrapping_add(1);
        slope << START_BITS | start
    }
}
