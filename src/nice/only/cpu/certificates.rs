//! The leading-digit filter, a block at a time. It loses no solution because a block's powers exceed those of
//! its first number by no more than a known reach. The leading digits that adding so much would not carry into,
//! its certificate, are those of every number in the block.

use fearless_simd::prelude::*;

use super::digit_sets::Set;
use super::powers::{LANES, Powers, Row, digits, spell};
use crate::only::Scheme;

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
    reaches: [u32; 2],
    powers: Powers,
    digits: Vec<Row>,
}

impl Certifier {
    pub fn new(scheme: Scheme, reaches: [u32; 2]) -> Self {
        let high_from = scheme.inspected().high_from;
        Self { scheme, high_from, reaches, powers: Powers::whole(scheme), digits: Vec::new() }
    }

    /// `origin` is the first number of the block at top 0.
    #[inline(always)]
    pub fn sift<S: Simd, T: Set>(&mut self, simd: S, origin: u128, tops: &[u32], kept: &mut Vec<Prefix<T>>) {
        let origin = self.powers.limbs_of(origin);
        for tops in tops.chunks(LANES) {
            self.powers.start_from(&origin);
            self.powers.add_tops(tops.iter().copied());
            self.powers.work_out(simd);
            let (mut certificates, mut lengths) = ([T::from(false); LANES], [0; LANES]);
            for power in 0..2 {
                self.gather(simd, power, &mut certificates, &mut lengths);
            }
            for (&top, (certificate, length)) in tops.iter().zip(certificates.into_iter().zip(lengths)) {
                if certificate.count() == length {
                    kept.push(Prefix { top, certificate });
                }
            }
        }
    }

    /// No reach comes near b³.
    #[inline(always)]
    fn gather<S: Simd, T: Set>(
        &mut self,
        simd: S,
        power: usize,
        sets: &mut [T; LANES],
        lengths: &mut [u32; LANES],
    ) {
        let (base, lowest) = (self.scheme.base.get() as i32, self.high_from[power] - 2);
        spell(simd, &[&self.powers.square, &self.powers.cube][power][lowest / 2..], base, &mut self.digits);
        let rows = &self.digits[lowest % 2..][..self.scheme.digits()[power] - lowest];

        let reach = self.reaches[power] as i32;
        let below: Row = std::array::from_fn(|lane| {
            rows[1][lane].wrapping_mul(base).wrapping_add(rows[0][lane]).wrapping_add(reach)
        });
        add_shared(&rows[2..], digits(simd, &below, base * base)[1], base, sets, lengths);
    }
}

/// Inserts, and counts, the digits that adding `most` to the lowest would not reach. That is at most b, so past
/// the lowest digit a carry is at most 1.
#[inline(always)]
pub fn add_shared<T: Set>(
    rows: &[Row],
    most: Row,
    base: i32,
    sets: &mut [T; LANES],
    lengths: &mut [u32; LANES],
) {
    let mut carries = most;
    for row in rows {
        for lane in 0..LANES {
            let is_shared = carries[lane] == 0;
            sets[lane] = sets[lane] | T::only(row[lane], is_shared);
            lengths[lane] = lengths[lane].wrapping_add(is_shared.into());
            carries[lane] = (row[lane].wrapping_add(carries[lane]) >= base).into();
        }
    }
}
