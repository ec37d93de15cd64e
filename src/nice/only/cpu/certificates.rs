//! The leading-digit filter, a block at a time. It loses no solution because powers rise with n: the leading
//! digits that a block's first and last numbers share, its certificate, are those of every number in it.

use fearless_simd::prelude::*;

use super::digit_sets::{DigitSets, Set};
use super::powers::{LANES, Powers, Row};
use crate::nice::only::Scheme;

/// A block whose certificate has no repeat.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prefix<T> {
    /// Counted from the origin's.
    pub top: u32,
    pub certificate: T,
}

pub struct Certifier {
    scheme: Scheme,
    high_from: [usize; 2],
    ends: [Powers; 2],
}

impl Certifier {
    pub fn new(scheme: Scheme) -> Self {
        Self {
            scheme,
            high_from: scheme.inspected().high_from,
            ends: [(); 2].map(|()| Powers::whole(scheme)),
        }
    }

    /// `origin` is the first number of the block at top 0.
    #[inline(always)]
    pub fn sift<S: Simd, T: Set>(
        &mut self,
        simd: S,
        sets: &DigitSets<T>,
        origin: u128,
        tops: &[u32],
        kept: &mut Vec<Prefix<T>>,
    ) {
        let origins = [0, self.scheme.lows() - 1].map(|low| self.ends[0].limbs_of(origin + u128::from(low)));
        let digits = self.scheme.digits();
        for tops in tops.chunks(LANES) {
            for (end, origin) in self.ends.iter_mut().zip(&origins) {
                end.start_from(origin);
                // In the smallest bases, one block holds the whole range.
                if let Some(row) = end.n.get_mut(self.scheme.limbs_below_top()) {
                    row.iter_mut().zip(tops).for_each(|(limb, &top)| *limb = limb.wrapping_add(top as i32));
                }
                end.work_out(simd);
            }
            let [first, last] = &self.ends;
            for (lane, &top) in tops.iter().enumerate() {
                let square = shared_from(sets, &first.square, &last.square, lane, self.high_from[0])
                    .min(digits[0])..digits[0];
                let cube = shared_from(sets, &first.cube, &last.cube, lane, self.high_from[1]).min(digits[1])
                    ..digits[1];
                let length = square.len() + cube.len();
                let certificate = sets.of(&first.square, lane, square) | sets.of(&first.cube, lane, cube);
                if certificate.count() == length {
                    kept.push(Prefix { top, certificate });
                }
            }
        }
    }
}

/// The position, no lower than `lowest`, from which two numbers' digits agree all the way up.
#[inline(always)]
fn shared_from<T: Set>(
    sets: &DigitSets<T>,
    first: &[Row],
    last: &[Row],
    lane: usize,
    lowest: usize,
) -> usize {
    for limb in (lowest / 2..first.len()).rev() {
        let (first, last) = (first[limb][lane], last[limb][lane]);
        if first != last {
            return 2 * limb + 1 + usize::from(sets.high_digit(first) != sets.high_digit(last));
        }
    }
    lowest
}
