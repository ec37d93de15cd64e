//! The low-digit filter. It loses no solution because n modulo b^k fixes the lowest k digits of both powers.

use fearless_simd::prelude::*;

use super::digit_sets::{DigitSets, Set};
use super::powers::{LANES, Powers};
use crate::only::Scheme;

/// The part of n below its top, where the digits that it fixes have no repeat.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Residue<T> {
    pub low: u32,
    pub digits: T,
}

/// Takes `LIMBS`, the scheme's limbs below the top, as a constant so that its loop unrolls.
pub struct Sieve<const LIMBS: usize>(Powers);

impl<const LIMBS: usize> Sieve<LIMBS> {
    pub fn new(scheme: Scheme) -> Self {
        Self(Powers::lowest(scheme, LIMBS))
    }

    /// `origin` is the first number of any block with the wanted middle. `taken` holds digits that every
    /// number has elsewhere.
    #[inline(always)]
    pub fn sift<S: Simd, T: Set>(
        &mut self,
        simd: S,
        sets: &DigitSets<T>,
        origin: u128,
        taken: T,
        lows: &[u32],
        kept: &mut Vec<Residue<T>>,
    ) {
        let (powers, wanted, of_limb) = (&mut self.0, taken.count() + 4 * LIMBS as u32, sets.lookup());
        let origin = powers.limbs_of(origin);
        let mut passed = [Residue { low: 0, digits: taken }; LANES];
        for lows in lows.chunks(LANES) {
            powers.start_from(&origin);
            powers.add(0, lows.iter().copied());
            powers.work_out(simd);

            // Each is written, and only counted if it passes: a branch here would often be mispredicted.
            let (square, cube, mut count) = (&powers.square[..LIMBS], &powers.cube[..LIMBS], 0usize);
            for (lane, &low) in (0..LANES).zip(lows) {
                let mut digits = T::from(false);
                for limb in 0..LIMBS {
                    digits = digits | of_limb(square[limb][lane]) | of_limb(cube[limb][lane]);
                }
                passed[count % LANES] = Residue { low, digits };
                count = count.wrapping_add(usize::from((digits | taken).count() == wanted));
            }
            kept.extend(&passed[..count]);
        }
    }
}
