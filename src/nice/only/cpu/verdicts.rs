//! The final test, on every digit of the numbers that the filters have let through.

use fearless_simd::prelude::*;

use super::digit_sets::{DigitSets, Set};
use super::powers::{LANES, Powers};
use crate::Find;
use crate::only::method::Inspected;
use crate::only::{Field, Finds};

/// A number, counted from an origin.
#[derive(Clone, Copy, Default)]
pub struct Finalist {
    pub top: u32,
    pub low: u32,
}

pub struct Judge<'a> {
    field: &'a Field,
    inspected: Inspected,
    powers: Powers,
    pub finds: Finds,
}

impl<'a> Judge<'a> {
    pub fn new(field: &'a Field) -> Self {
        Self {
            field,
            inspected: field.scheme.inspected(),
            powers: Powers::whole(field.scheme),
            finds: Finds::default(),
        }
    }

    /// `origin` is the first number of the block at top 0.
    #[inline(always)]
    pub fn judge<S: Simd, T: Set>(
        &mut self,
        simd: S,
        sets: &DigitSets<T>,
        origin: u128,
        finalists: &[Finalist],
    ) {
        let (scheme, numbers, limbs) =
            (self.field.scheme, self.field.numbers(), self.powers.limbs_of(origin));
        let (Inspected { low, high_from }, digits, weight) =
            (self.inspected, scheme.digits(), scheme.top_weight());
        let inspected_count = (2 * low + digits[0] - high_from[0] + digits[1] - high_from[1]) as u32;
        for finalists in finalists.chunks(LANES) {
            self.powers.start_from(&limbs);
            self.powers.add_lows(finalists.iter().map(|finalist| finalist.low));
            self.powers.add_tops(finalists.iter().map(|finalist| finalist.top));
            self.powers.work_out(simd);

            let [mut inspected, mut others] = [[T::from(false); LANES]; 2];
            for (power, rows) in [&self.powers.square, &self.powers.cube].into_iter().enumerate() {
                sets.gather(simd, &mut inspected, rows, 0..low);
                sets.gather(simd, &mut others, rows, low..high_from[power]);
                sets.gather(simd, &mut inspected, rows, high_from[power]..digits[power]);
            }
            for (finalist, (inspected, others)) in finalists.iter().zip(inspected.into_iter().zip(others)) {
                let number =
                    origin + u128::from(finalist.top).wrapping_mul(weight) + u128::from(finalist.low);
                if inspected.count() == inspected_count && numbers.contains(&number) {
                    self.finds
                        .count(Find { number, num_uniques: (inspected | others).count() }, self.field.cutoff);
                }
            }
        }
    }
}
