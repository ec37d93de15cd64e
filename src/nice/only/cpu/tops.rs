//! The join's certificates. A top's powers are worked out once for all its middles, which move only the four lowest
//! inspected digits. The digits above those are the top's own certificate, and a repeat there drops the top.
//!
//! The four are kept as one number, with six bits below its point. A middle adds its growth to that,
//! and the block's certificate is the digits that the least and the most that the powers can then be share.
//! It loses no solution because those two are bounds: see [`Growth`].

use std::array::from_fn;

use fearless_simd::prelude::*;

use super::certificates::{Prefix, add_shared};
use super::digit_sets::{Set, SetRow, places_where};
use super::powers::{LANES, Powers, Row, digits, spell};
use crate::only::Scheme;

pub const FRACTION_BITS: u32 = 6;

/// What a middle adds to a top's powers, and how much more the numbers of its block can have.
///
/// With the origin as 1, a top 1 + t and a middle d, the growth is d(2 + 2t + d) or d(3 + 3t(2 + t) + d(3 + 3t + d)),
/// times a scale. Nearly all of it is a whole number times the middle, which is exact. The rest is left to floats.
/// Its terms are all positive, so in any order and with any rounding they are off by under 14 × 2^-23 of it. Their
/// factors are short by 2^-19, so the rest is never too large, and is short by under 2^-18 of itself.
#[derive(Clone, Copy, Debug)]
pub struct Growth {
    pub per_top: f32,
    pub per_middle: f32,
    /// For each power. The first two make up what a middle adds to the top 0.
    pub wholes: [u32; 2],
    pub fractions: [f32; 2],
    pub scales: [f32; 2],
    pub reaches: [u32; 2],
}

impl Growth {
    /// Of the blocks from `origin` up to `end`.
    pub fn new(scheme: Scheme, origin: u128, end: u128) -> Self {
        const ERROR: f64 = 1.0 / (1 << 18) as f64;
        let (first, from, one) = (origin as f64, scheme.inspected().high_from, f64::from(1 << FRACTION_BITS));
        let (per_middle, middles) = (f64::from(scheme.lows()) / first, f64::from(scheme.middles()));
        let unit = |power: usize| f64::from(scheme.base.get()).powi(from[power] as i32) / one;
        // Short by more than doubles can be off.
        let scales: [f64; 2] =
            from_fn(|power| first.powi(power as i32 + 2) / unit(power) * per_middle * (1.0 - 1e-14));
        let slopes = [2.0 * scales[0], 3.0 * scales[1]];

        let (t, d) = ((end - origin) as f64 / first, per_middle * middles);
        let most_terms = [2.0 * t + d, 3.0 * t * (2.0 + t) + d * (3.0 + 3.0 * t + d)];
        let reaches = scheme.reaches(end);
        let reach = |power: usize| {
            let most_rest = middles * (slopes[power].fract() + scales[power] * most_terms[power]);
            // The top's digits and the rest are both rounded down, the former after two digits.
            2.0 + most_rest * ERROR + f64::from(reaches[power] + 2) * one / f64::from(scheme.radix())
        };
        let short = |factor: f64| (factor * (1.0 - ERROR / 2.0)) as f32;
        Self {
            per_top: (scheme.top_weight() as f64 / first) as f32,
            per_middle: per_middle as f32,
            wholes: slopes.map(|slope| slope as u32),
            fractions: slopes.map(|slope| short(slope.fract())),
            scales: scales.map(short),
            reaches: from_fn(|power| reach(power) as u32),
        }
    }
}

/// Tops of one class whose own certificates have no repeat.
#[derive(Clone)]
pub struct TopRow {
    pub length: usize,
    pub tops: Row,
    /// For each power, its four digits and the bits below them. Under 2^31, even with any growth.
    pub leading: [Row; 2],
    pub certificates: SetRow,
}

/// Those of these tops, counted from the origin, whose own certificates have no repeat.
#[inline(always)]
pub fn list<S: Simd>(simd: S, scheme: Scheme, origin: u128, growth: &Growth, tops: &[u32]) -> Vec<TopRow> {
    let (base, from) = (scheme.base.get() as i32, scheme.inspected().high_from);
    let (mut powers, mut rows, mut listed) = (Powers::whole(scheme), Vec::new(), Vec::<TopRow>::new());
    let origin = powers.limbs_of(origin);
    for tops in tops.chunks(LANES) {
        powers.start_from(&origin);
        powers.add_tops(tops.iter().copied());
        powers.work_out(simd);
        let (mut sets, mut lengths, mut leading) = ([0u128; LANES], [0; LANES], [[0; LANES]; 2]);
        for (power, limbs) in [&powers.square, &powers.cube].into_iter().enumerate() {
            spell(simd, limbs, base, &mut rows);
            let value =
                |rows: &[Row], lane: usize| rows.iter().rfold(0, |value, row| value * base + row[lane]);
            let (below, rest) = rows[from[power] - 2..scheme.digits()[power]].split_at(2);
            let (four, above) = rest.split_at(4);
            leading[power] = from_fn(|lane| {
                (value(four, lane) << FRACTION_BITS) + (value(below, lane) << FRACTION_BITS) / (base * base)
            });
            let reach = (growth.reaches[power] * scheme.middles()) as i32;
            let carries = leading[power].map(|least| (least + reach >= base.pow(4) << FRACTION_BITS).into());
            add_shared(above, carries, base, &mut sets, &mut lengths);
        }
        for (lane, &top) in tops.iter().enumerate().filter(|&(lane, _)| sets[lane].count() == lengths[lane]) {
            if listed.last().is_none_or(|row| row.length == LANES) {
                listed.push(TopRow {
                    length: 0,
                    tops: [0; _],
                    leading: [[0; _]; _],
                    certificates: SetRow::FULL,
                });
            }
            let row = listed.last_mut().expect("one has just been added");
            row.tops[row.length] = top as i32;
            (row.leading[0][row.length], row.leading[1][row.length]) = (leading[0][lane], leading[1][lane]);
            row.certificates.put(row.length, sets[lane]);
            row.length += 1;
        }
    }
    listed
}

/// Keeps those whose block at this middle has no repeat in its certificate.
#[inline(always)]
pub fn sift<S: Simd, T: Set>(
    simd: S,
    scheme: Scheme,
    growth: &Growth,
    middle: u32,
    rows: &[TopRow],
    kept: &mut Vec<Prefix<T>>,
) {
    let (base, d) = (scheme.base.get() as i32, middle as f32 * growth.per_middle);
    for row in rows {
        let mut sets: [T; LANES] = from_fn(|lane| row.certificates.get(lane));
        let mut lengths = sets.map(T::count);
        for power in 0..2 {
            let [mut least, mut most] = [[0; LANES]; 2];
            for at in (0..LANES).step_by(S::i32s::LEN) {
                let lanes = at..at + S::i32s::LEN;
                let t = S::i32s::from_slice(simd, &row.tops[lanes.clone()]).to_float::<S::f32s>()
                    * growth.per_top;
                let terms =
                    if power == 0 { t + t + d } else { t * (t + 2.0) * 3.0 + (t * 3.0 + (3.0 + d)) * d };
                let rest: S::i32s =
                    ((terms * growth.scales[power] + growth.fractions[power]) * middle as f32).to_int();
                let value = S::i32s::from_slice(simd, &row.leading[power][lanes.clone()])
                    + rest
                    + (middle * growth.wholes[power]) as i32;
                let reach = (value & ((1 << FRACTION_BITS) - 1)) + growth.reaches[power] as i32;
                (reach >> FRACTION_BITS).store_slice(&mut most[lanes.clone()]);
                let wrapped = (value >> FRACTION_BITS) - base.pow(4);
                (wrapped + ((wrapped >> 31) & base.pow(4))).store_slice(&mut least[lanes]);
            }
            let [low, high] = digits(simd, &least, base * base);
            let four = [digits(simd, &low, base), digits(simd, &high, base)];
            add_shared(four.as_flattened(), most, base, &mut sets, &mut lengths);
        }
        let passed = places_where(row.length, |lane| sets[lane].count() == lengths[lane]);
        for lane in passed {
            kept.push(Prefix { top: row.tops[lane] as u32, certificate: sets[lane] });
        }
    }
}
