//! Sets of digits by table. The values below 64 are one word, and the few above are a byte.

use crate::Base;

/// More than any base's square, and a power of two, so that a lookup needs no check.
pub const LIMBS: usize = 1 << 13;
/// A value that stands for no digit.
pub const NO_DIGIT: usize = 127;

/// The set that holds one digit. A load is quicker than a 128-bit shift.
pub static ONLY: [u128; 128] = {
    let mut sets = [0; 128];
    let mut digit = 0;
    while digit < NO_DIGIT {
        sets[digit] = 1 << digit;
        digit += 1;
    }
    sets
};

/// For each limb of two digits, their set.
pub struct DigitTables {
    pub low: Box<[u64; LIMBS]>,
    pub high: Box<[u8; LIMBS]>,
}

impl DigitTables {
    pub fn new(base: Base) -> Self {
        let digits = &ONLY[..base.get() as usize];
        let mut tables = Self { low: Box::new([0; _]), high: Box::new([0; _]) };
        let sets = digits.iter().flat_map(|upper| digits.iter().map(move |lower| upper | lower));
        for (limb, set) in sets.enumerate() {
            (tables.low[limb], tables.high[limb]) = split(set);
        }
        tables
    }
}

#[inline(always)]
pub fn split(set: u128) -> (u64, u8) {
    (set as u64, (set >> 64) as u8)
}

#[inline(always)]
pub fn join(low: u64, high: u8) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}
