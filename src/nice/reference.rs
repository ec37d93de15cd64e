//! The search written as plainly as it can be. It is the tests' oracle, and it verifies every find.

use ruint::aliases::U384;

use super::{Base, Find, Span, Tally};

/// The digits of n² and of n³, lowest first. 384 bits hold the cube of any n in a base's range.
pub fn powers(base: Base, n: u128) -> [Vec<u8>; 2] {
    let n = U384::from(n);
    [n * n, n * n * n].map(|power| power.to_base_le(base.get().into()).map(|digit| digit as u8).collect())
}

pub fn num_uniques(base: Base, n: u128) -> u32 {
    powers(base, n).iter().flatten().fold(0u128, |seen, digit| seen | 1 << digit).count_ones()
}

pub fn search(span: &Span) -> Tally {
    let mut tally = Tally::empty(span.base());
    for number in span.numbers() {
        let find = Find { number, num_uniques: num_uniques(span.base(), number) };
        tally.bins[find.num_uniques as usize - 1] += 1;
        tally.consider(find, span.cutoff());
    }
    tally
}
