//! Squares and cubes of many numbers at once, by schoolbook arithmetic on limbs of two digits.
//!
//! A limb is below 97², and a column sums at most ten products, so everything stays under 2^30.

use fearless_simd::prelude::*;

use crate::only::Scheme;

pub const LANES: usize = 64;
/// Vectors that are worked on together, so that one's chain of carries hides another's.
const ABREAST: usize = 4;

/// One limb of every lane's number.
pub type Row = [i32; LANES];

pub struct Powers {
    scheme: Scheme,
    radix: i32,
    /// Lowest limb first. [`Self::work_out`] carries whatever has been added.
    pub n: Vec<Row>,
    pub square: Vec<Row>,
    pub cube: Vec<Row>,
}

impl Powers {
    pub fn whole(scheme: Scheme) -> Self {
        let [square, cube] = scheme.digits().map(|digits| vec![[0; LANES]; digits.div_ceil(2)]);
        Self { scheme, radix: scheme.radix() as i32, n: vec![[0; LANES]; scheme.root_limbs()], square, cube }
    }

    /// Only the lowest limbs of each.
    pub fn lowest(scheme: Scheme, limbs: usize) -> Self {
        let rows = vec![[0; LANES]; limbs];
        Self { scheme, radix: scheme.radix() as i32, n: rows.clone(), square: rows.clone(), cube: rows }
    }

    /// Gives every lane this number.
    #[inline(always)]
    pub fn start_from(&mut self, limbs: &[i32]) {
        for (row, &limb) in self.n.iter_mut().zip(limbs) {
            *row = [limb; LANES];
        }
    }

    #[inline(always)]
    pub fn add_lows(&mut self, lows: impl Iterator<Item = u32>) {
        self.add(0, lows);
    }

    #[inline(always)]
    pub fn add_tops(&mut self, tops: impl Iterator<Item = u32>) {
        let position = self.scheme.digits_below_top();
        let weight = self.scheme.base.get().pow(position as u32 % 2);
        self.add(position / 2, tops.map(|top| top.wrapping_mul(weight)));
    }

    /// Adds to one limb, lane by lane. In the smallest bases n has no limb for a top, and every top is 0.
    #[inline(always)]
    fn add(&mut self, limb: usize, values: impl Iterator<Item = u32>) {
        if let Some(row) = self.n.get_mut(limb) {
            row.iter_mut().zip(values).for_each(|(limb, value)| *limb = limb.wrapping_add(value as i32));
        }
    }

    pub fn limbs_of(&self, mut number: u128) -> Vec<i32> {
        let next = |_| {
            let limb = number % self.radix as u128;
            number /= self.radix as u128;
            limb as i32
        };
        self.n.iter().map(next).collect()
    }

    #[inline(always)]
    pub fn work_out<S: Simd>(&mut self, simd: S) {
        for at in (0..LANES).step_by(ABREAST * S::i32s::LEN) {
            let mut carries = [S::i32s::splat(simd, 0); ABREAST];
            for row in &mut self.n {
                for (vector, carry) in carries.iter_mut().enumerate() {
                    *carry = split::<S>(*carry + load(simd, row, at, vector), self.radix, row, at, vector);
                }
            }
            multiply(simd, self.radix, &self.n, &self.n, &mut self.square, at);
            multiply(simd, self.radix, &self.n, &self.square, &mut self.cube, at);
        }
    }
}

/// A row for each digit of these limbs.
#[inline(always)]
pub fn spell<S: Simd>(simd: S, limbs: &[Row], base: i32, rows: &mut Vec<Row>) {
    rows.clear();
    for limb in limbs {
        rows.extend(digits(simd, limb, base));
    }
}

/// Each lane's low digit and high digit.
#[inline(always)]
pub fn digits<S: Simd>(simd: S, limbs: &Row, base: i32) -> [Row; 2] {
    let [mut low, mut high] = [[0; LANES]; 2];
    for vector in 0..LANES / S::i32s::LEN {
        let quotient = split::<S>(load(simd, limbs, 0, vector), base, &mut low, 0, vector);
        quotient.store_slice(&mut high[vector * S::i32s::LEN..][..S::i32s::LEN]);
    }
    [low, high]
}

#[inline(always)]
fn multiply<S: Simd>(simd: S, radix: i32, left: &[Row], right: &[Row], product: &mut [Row], at: usize) {
    let mut columns = [S::i32s::splat(simd, 0); ABREAST];
    for (limb, row) in product.iter_mut().enumerate() {
        let first = (limb + 1).saturating_sub(right.len());
        for (left, right) in left.iter().skip(first).zip(right[..=limb - first].iter().rev()) {
            for (vector, column) in columns.iter_mut().enumerate() {
                *column += load(simd, left, at, vector) * load(simd, right, at, vector);
            }
        }
        for (vector, column) in columns.iter_mut().enumerate() {
            *column = split::<S>(*column, radix, row, at, vector);
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, row: &Row, at: usize, vector: usize) -> S::i32s {
    S::i32s::from_slice(simd, &row[at + vector * S::i32s::LEN..][..S::i32s::LEN])
}

/// Stores the remainder and returns the quotient.
/// The inverse is low by more than three roundings can make up, and the quotient is under 2^20, so the
/// estimate is right or one too small.
#[inline(always)]
fn split<S: Simd>(column: S::i32s, radix: i32, row: &mut Row, at: usize, vector: usize) -> S::i32s {
    let inverse = (1.0 - 4.0 * f32::EPSILON) / radix as f32;
    let estimate: S::i32s = (column.to_float::<S::f32s>() * inverse).to_int();
    let rest = column - estimate * radix;
    // Minus one in the lanes where the estimate is too small.
    let short = (-rest + (radix - 1)) >> 31;
    (rest - (short & radix)).store_slice(&mut row[at + vector * S::i32s::LEN..][..S::i32s::LEN]);
    estimate - short
}
