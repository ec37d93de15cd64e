//! The middle-digit filter. It loses no solution because it is exact: for n = r + t × b⁶, digits 6 and 7 of
//! n² are those of r² plus 2rt, and of n³ those of r³ plus 3r²t, all modulo b².
//!
//! A value modulo b² is held as a fraction of 2^32, so that a wrapping product takes the remainder. Errors
//! stay under 8b², which is at most 2^15, and half a step is at least 2^19.

use fearless_simd::prelude::*;

use super::powers::{LANES, Powers};
use super::residues::Residue;
use crate::only::Scheme;

/// For the square and for the cube.
#[derive(Clone, Copy)]
pub struct Lines {
    starts: [u32; 2],
    slopes: [u32; 2],
}

pub struct Middle {
    radix: u32,
    /// One step, as a fraction of 2^48.
    fine_step: u64,
    powers: Powers,
}

impl Middle {
    pub fn new(scheme: Scheme) -> Self {
        Self {
            radix: scheme.radix(),
            fine_step: (1 << 48) / u64::from(scheme.radix()),
            powers: Powers::lowest(scheme, 4),
        }
    }

    /// `origin` is the first number of the block at top 0.
    #[inline(always)]
    pub fn lines<S: Simd>(
        &mut self,
        simd: S,
        origin: u128,
        residues: &[Residue<u64>],
        lines: &mut Vec<Lines>,
    ) {
        let (origin, step) = (self.powers.limbs_of(origin), u32::MAX / self.radix);
        for residues in residues.chunks(LANES) {
            self.powers.start_from(&origin);
            self.powers.add(0, residues.iter().map(|residue| residue.low));
            self.powers.work_out(simd);
            let Powers { n, square, cube, .. } = &self.powers;
            lines.extend((0..residues.len()).map(|lane| Lines {
                starts: [square[3][lane], cube[3][lane]].map(|limb| limb as u32 * step + step / 2),
                slopes: [2 * n[0][lane] as u32, 3 * square[0][lane] as u32],
            }));
        }
    }

    /// Of a top, which is counted from the origin's and is under 2^15.
    #[inline(always)]
    pub fn fraction(&self, top: u32) -> u32 {
        ((u64::from(top) * self.fine_step) >> 16) as u32
    }

    /// The limbs that hold digits 6 and 7, of the square and of the cube.
    #[inline(always)]
    pub fn limbs(&self, Lines { starts, slopes }: &Lines, top_fraction: u32) -> [i32; 2] {
        let limb = |power: usize| {
            let fraction = starts[power].wrapping_add(slopes[power].wrapping_mul(top_fraction));
            ((u64::from(fraction) * u64::from(self.radix)) >> 32) as i32
        };
        [limb(0), limb(1)]
    }
}
