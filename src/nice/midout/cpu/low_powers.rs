//! The lowest k + 2 digits of the numbers in a row's first piece, and of their powers.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use crate::midout::{Row, Scheme};
use crate::only::cpu::powers::{self, LANES, Powers};

/// One position's digit in every lane.
pub type Digits = [u8; LANES];

pub struct LowPowers {
    base: i32,
    powers: Powers,
    /// The limbs of the number whose low is 0.
    origin: Vec<i32>,
    /// Lowest first.
    pub n: [Digits; 4],
    pub square: Vec<Digits>,
    pub cube: Vec<Digits>,
}

impl LowPowers {
    pub fn new(scheme: Scheme, row: &Row) -> Self {
        let limbs = (scheme.shape().residue_digits as usize + 2).div_ceil(2);
        let powers = Powers::lowest(crate::only::Scheme::stride(scheme.base()), limbs);
        Self {
            base: scheme.base().get() as i32,
            origin: powers.limbs_of(scheme.number(row.digits.start, row.slice, 0)),
            powers,
            n: [[0; LANES]; _],
            square: vec![[0; LANES]; 2 * limbs],
            cube: vec![[0; LANES]; 2 * limbs],
        }
    }

    /// Each lane takes one of the lows.
    pub fn work_out(&mut self, level: Level, lows: &[u32]) {
        dispatch!(level, simd => self.work_out_with(simd, lows));
    }

    #[inline(always)]
    fn work_out_with<S: Simd>(&mut self, simd: S, lows: &[u32]) {
        let Self { base, powers, origin, n, square, cube } = self;
        powers.start_from(origin);
        powers.add_lows(lows.iter().copied());
        powers.work_out(simd);
        for (limbs, digits) in [(&powers.n, &mut n[..]), (&powers.square, square), (&powers.cube, cube)] {
            for (limb, both) in limbs.iter().zip(digits.as_chunks_mut().0) {
                spell(simd, *base, limb, both);
            }
        }
    }
}

#[inline(always)]
fn spell<S: Simd>(simd: S, base: i32, limb: &powers::Row, both: &mut [Digits; 2]) {
    for (bytes, digits) in both.iter_mut().zip(&powers::digits(simd, limb, base)) {
        for (bytes, digits) in bytes.chunks_exact_mut(S::u8s::LEN).zip(digits.chunks_exact(S::u8s::LEN)) {
            let quarter = |at: usize| S::i32s::from_slice(simd, &digits[at * S::i32s::LEN..][..S::i32s::LEN]);
            let lower = quarter(0).saturating_narrow(quarter(1));
            let upper = quarter(2).saturating_narrow(quarter(3));
            lower.saturating_narrow(upper).to_bytes().store_slice(bytes);
        }
    }
}
