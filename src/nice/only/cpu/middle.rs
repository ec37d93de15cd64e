//! The middle-digit filter. It loses no solution because it is exact: for n = r + t × b^k, digits k and k + 1 of
//! n² are those of r² plus 2rt, and of n³ those of r³ plus 3r²t, all modulo b².
//!
//! A value modulo b² is held as a fraction of 2^32, so that a wrapping product takes the remainder. A slope is short by
//! under 2 and a top is under 2^17, so the error is under 270,000. So is what one half of a word carries into the
//! other, with the other sign. Half a step is over 430,000.

use fearless_simd::prelude::*;

use super::digit_sets::Set;
use super::powers::{LANES, Powers, Row, digits};
use super::residues::Residue;
use crate::only::Scheme;

/// The square's in the low half of each word, and the cube's in the high half.
#[derive(Clone, Copy, Default)]
pub struct Lines {
    starts: u64,
    slopes: u64,
}

pub struct Middle {
    pub scheme: Scheme,
    radix: u32,
    powers: Powers,
}

impl Middle {
    pub fn new(scheme: Scheme) -> Self {
        let powers = Powers::lowest(scheme, scheme.digits_below_top().div_ceil(2) + 1);
        Self { scheme, radix: scheme.radix(), powers }
    }

    /// `origin` is the first number of the block at top 0.
    #[inline(always)]
    pub fn lines<S: Simd, T: Set>(
        &mut self,
        simd: S,
        origin: u128,
        residues: &[Residue<T>],
        lines: &mut Vec<Lines>,
    ) {
        let (origin, step, fine_step) =
            (self.powers.limbs_of(origin), u32::MAX / self.radix, (1 << 48) / u64::from(self.radix));
        let start = |limb: i32| u64::from((limb as u32).wrapping_mul(step).wrapping_add(step / 2));
        let slope =
            |times: u64, limb: i32| (times * u64::from(limb as u32)).wrapping_mul(fine_step) << 16 >> 32;
        for residues in residues.chunks(LANES) {
            self.powers.start_from(&origin);
            self.powers.add_lows(residues.iter().map(|residue| residue.low));
            self.powers.work_out(simd);
            let Powers { n, square, cube, .. } = &self.powers;
            let starts = [self.above_residue(simd, square), self.above_residue(simd, cube)];
            let (n, square) = (&n[0], &square[0]);
            for lane in 0..residues.len().min(LANES) {
                lines.push(Lines {
                    starts: start(starts[0][lane]) | start(starts[1][lane]) << 32,
                    slopes: slope(2, n[lane]) | slope(3, square[lane]) << 32,
                });
            }
        }
    }

    /// Digits k and k + 1, as a limb.
    #[inline(always)]
    fn above_residue<S: Simd>(&self, simd: S, limbs: &[Row]) -> Row {
        let (k, base) = (self.scheme.digits_below_top(), self.scheme.base.get() as i32);
        if k.is_multiple_of(2) {
            return limbs[k / 2];
        }
        let ([_, low], [high, _]) =
            (digits(simd, &limbs[k / 2], base), digits(simd, &limbs[k / 2 + 1], base));
        std::array::from_fn(|lane| high[lane].wrapping_mul(base).wrapping_add(low[lane]))
    }

    /// The limbs that hold those digits, of the square and of the cube. The top is counted from the origin's.
    #[inline(always)]
    pub fn limbs<T: Set>(&self, Lines { starts, slopes }: Lines, top: u32) -> [i32; 2] {
        let fractions = starts.wrapping_add(slopes.wrapping_mul(top.into()));
        // The bound lets a lookup go unchecked.
        let radix = u64::from(self.radix).min(T::LIMBS as u64);
        let limb = |fraction: u64| ((u64::from(fraction as u32) * radix) >> 32) as i32;
        [limb(fractions), limb(fractions >> 32)]
    }
}
