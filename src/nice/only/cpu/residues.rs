//! The low-digit filter. It loses no solution because n modulo b^k fixes the lowest k digits of both powers.

use super::digit_sets::{DigitSets, Set};
use crate::only::Scheme;

/// The part of n below its top, where the digits that it fixes have no repeat.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Residue<T> {
    pub low: u32,
    pub digits: T,
}

/// The stride's, whose lows are one limb.
pub fn of_one_limb<T: Set>(scheme: Scheme, sets: &DigitSets<T>) -> impl Iterator<Item = Residue<T>> {
    let (radix, of_limb) = (scheme.radix(), sets.lookup());
    let residue = move |low: u32| {
        let square = low * low % radix;
        Residue { low, digits: of_limb(square as i32) | of_limb((square * low % radix) as i32) }
    };
    (0..radix).map(residue).filter(|residue| residue.digits.count() == 4)
}
