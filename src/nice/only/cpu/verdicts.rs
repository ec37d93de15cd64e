//! The final test, on every digit of the numbers that the filters have let through.

use fearless_simd::prelude::*;

use super::digit_sets::{DigitSets, Set};
use super::powers::{LANES, Powers};
use crate::nice::Find;
use crate::nice::only::method::Inspected;
use crate::nice::only::{Field, Finds};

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
        let inspected_count = 2 * low + digits[0] - high_from[0] + digits[1] - high_from[1];
        for finalists in finalists.chunks(LANES) {
            self.powers.start_from(&limbs);
            for (lane, finalist) in finalists.iter().enumerate() {
                self.powers.n[0][lane] += finalist.low as i32;
                if let Some(row) = self.powers.n.get_mut(scheme.limbs_below_top()) {
                    row[lane] += finalist.top as i32;
                }
            }
            self.powers.work_out(simd);

            for (lane, finalist) in finalists.iter().enumerate() {
                let (mut inspected, mut others) = (T::from(0), T::from(0));
                for (power, rows) in [&self.powers.square, &self.powers.cube].into_iter().enumerate() {
                    inspected = inspected
                        | sets.of(rows, lane, 0..low)
                        | sets.of(rows, lane, high_from[power]..digits[power]);
                    others = others | sets.of(rows, lane, low..high_from[power]);
                }
                let number =
                    origin + u128::from(finalist.top).wrapping_mul(weight) + u128::from(finalist.low);
                if inspected.count() == inspected_count && numbers.contains(&number) {
                    self.finds.count(
                        Find { number, num_uniques: (inspected | others).count() as u32 },
                        self.field.cutoff,
                    );
                }
            }
        }
    }
}
