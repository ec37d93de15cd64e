//! The leading-digit filter, for whole intervals. It loses no solution because powers rise with n: the
//! leading digits that an interval's two ends share are those of every number between.

use std::ops::Range;

use super::Scheme;
use crate::reference::powers;

/// How many intervals are looked at before a stretch is given the benefit of the doubt.
const STEP_TIMEOUT: usize = 4000;

/// The set of inspected digits that all these numbers share. `None` if one of them repeats.
/// The numbers must lie in the base's range.
pub fn certificate(scheme: Scheme, numbers: &Range<u128>) -> Option<u128> {
    let [first, last] = [numbers.start, numbers.end - 1].map(|n| powers(scheme.base, n));
    let from = scheme.inspected().high_from;
    let mut shared = (0..2).flat_map(|power| {
        let ends = first[power][from[power]..].iter().zip(&last[power][from[power]..]);
        ends.rev().take_while(|(first, last)| first == last).map(|(digit, _)| 1 << digit)
    });
    shared.try_fold(0, |set, digit| (set & digit == 0).then_some(set | digit))
}

/// Halves the interval until every part has a repeat, or one as small as a block has none.
pub fn rules_out(scheme: Scheme, numbers: Range<u128>) -> bool {
    let mut open = vec![numbers];
    for _ in 0..STEP_TIMEOUT {
        let Some(part) = open.pop() else { return true };
        if certificate(scheme, &part).is_some() {
            if part.end - part.start <= scheme.lows().into() {
                return false;
            }
            let half = part.start.midpoint(part.end);
            open.extend([half..part.end, part.start..half]);
        }
    }
    false
}
