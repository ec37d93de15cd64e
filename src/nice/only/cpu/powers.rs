//! Squares and cubes of many numbers at once, by schoolbook arithmetic on limbs of two digits.
//!
//! A limb is below 97², and a column sums at most ten products, so everything stays under 2^30.

use fearless_simd::prelude::*;

use crate::nice::only::Scheme;

/// Several vectors wide, so that one's chain of carries hides another's.
pub const LANES: usize = 64;

/// One limb of every lane's number.
pub type Row = [i32; LANES];

pub struct Powers {
    radix: i32,
    /// Lowest limb first. Callers add to it freely, and [`Self::work_out`] carries.
    pub n: Vec<Row>,
    pub square: Vec<Row>,
    pub cube: Vec<Row>,
}

impl Powers {
    /// With a digit to spare, for a block that reaches past the base's range.
    pub fn whole(scheme: Scheme) -> Self {
        let [square, cube] = scheme.digits().map(|digits| vec![[0; LANES]; digits / 2 + 1]);
        Self { radix: scheme.radix() as i32, n: vec![[0; LANES]; scheme.root_limbs()], square, cube }
    }

    /// Only the lowest limbs of each.
    pub fn lowest(scheme: Scheme, limbs: usize) -> Self {
        let rows = vec![[0; LANES]; limbs];
        Self { radix: scheme.radix() as i32, n: rows.clone(), square: rows.clone(), cube: rows }
    }

    /// Gives every lane this number.
    #[inline(always)]
    pub fn start_from(&mut self, limbs: &[i32]) {
        for (row, &limb) in self.n.iter_mut().zip(limbs) {
            *row = [limb; LANES];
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
        let mut carries = [0; LANES];
        for row in &mut self.n {
            for at in (0..LANES).step_by(S::i32s::LEN) {
                let column = load(simd, row, at) + load(simd, &carries, at);
                split::<S>(column, self.radix, row, &mut carries, at);
            }
        }
        multiply(simd, self.radix, &self.n, &self.n, &mut self.square);
        multiply(simd, self.radix, &self.n, &self.square, &mut self.cube);
    }
}

#[inline(always)]
fn multiply<S: Simd>(simd: S, radix: i32, left: &[Row], right: &[Row], product: &mut [Row]) {
    let mut carries = [0; LANES];
    for (limb, row) in product.iter_mut().enumerate() {
        let (first, end) = ((limb + 1).saturating_sub(right.len()), left.len().min(limb + 1));
        for (left, right) in
            left[first.min(end)..end].iter().zip(right[..(limb + 1).min(right.len())].iter().rev())
        {
            for at in (0..LANES).step_by(S::i32s::LEN) {
                let column = load(simd, &carries, at) + load(simd, left, at) * load(simd, right, at);
                column.store_slice(&mut carries[at..][..S::i32s::LEN]);
            }
        }
        for at in (0..LANES).step_by(S::i32s::LEN) {
            split::<S>(load(simd, &carries, at), radix, row, &mut carries, at);
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, row: &Row, at: usize) -> S::i32s {
    S::i32s::from_slice(simd, &row[at..][..S::i32s::LEN])
}

/// The inverse is low by more than three roundings can make up, and the quotient is under 2^20, so the
/// estimate is right or one too small.
#[inline(always)]
fn split<S: Simd>(column: S::i32s, radix: i32, limbs: &mut Row, carries: &mut Row, at: usize) {
    let inverse = (1.0 - 4.0 * f32::EPSILON) / radix as f32;
    let estimate: S::i32s = (column.to_float::<S::f32s>() * inverse).to_int();
    let rest = column - estimate * radix;
    // Minus one in the lanes where the estimate is too small.
    let short = (-rest + (radix - 1)) >> 31;
    (rest - (short & radix)).store_slice(&mut limbs[at..][..S::i32s::LEN]);
    (estimate - short).store_slice(&mut carries[at..][..S::i32s::LEN]);
}
