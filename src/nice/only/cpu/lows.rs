//! The join's residues. A low fixes three digits of each power, so those with a repeat are dropped once for all
//! middles. The digits that a middle m adds are linear in it, and exact: for r = low + m × b³, they are those of
//! low² plus 2 × low × m, and of low³ plus 3 × low² × m, modulo the number of middles.
//!
//! Such a value is held as a fraction of 2^32, so that a wrapping product takes the remainder. A slope is under 3b³,
//! and the middle's fraction has 12 more bits, so the error is under 260. Half a step is over 6,000.

use fearless_simd::prelude::*;

use super::digit_sets::{DigitSets, Set, SetRow, places_where};
use super::powers::{LANES, Powers, Row, spell};
use super::residues::Residue;
use crate::only::Scheme;

const FINE_BITS: u32 = 12;

/// Lows of one class whose own digits have no repeat.
#[derive(Clone)]
pub struct LowRow {
    pub length: usize,
    pub lows: Row,
    starts: [[u32; LANES]; 2],
    slopes: [[u32; LANES]; 2],
    digits: SetRow,
}

/// `taken` holds digits that every number has elsewhere.
#[inline(always)]
pub fn list<S: Simd>(simd: S, scheme: Scheme, taken: u128, lows: &[u32]) -> Vec<LowRow> {
    let (base, half_step) = (scheme.base.get() as i32, (1 << 63) / u64::from(scheme.middles()));
    let (mut powers, mut rows, mut listed) =
        (Powers::lowest(scheme, 3), [Vec::new(), Vec::new()], Vec::<LowRow>::new());
    for lows in lows.chunks(LANES) {
        powers.start_from(&[0; 3]);
        powers.add_lows(lows.iter().copied());
        powers.work_out(simd);
        spell(simd, &powers.square, base, &mut rows[0]);
        spell(simd, &powers.cube, base, &mut rows[1]);
        for (lane, &low) in lows.iter().enumerate() {
            let digits =
                rows.iter().flat_map(|rows| &rows[..3]).fold(0, |set, row| set | u128::only(row[lane], true));
            if (digits & !taken).count() < 6 {
                continue;
            }
            if listed.last().is_none_or(|row| row.length == LANES) {
                let zeros = [[0; LANES]; 2];
                listed.push(LowRow {
                    length: 0,
                    lows: [0; _],
                    starts: zeros,
                    slopes: zeros,
                    digits: SetRow::FULL,
                });
            }
            let row = listed.last_mut().expect("one has just been added");
            let value = |rows: &[Row]| rows.iter().rfold(0, |value, row| value * base + row[lane]) as u32;
            for (power, slope) in [2 * low, 3 * value(&rows[0][..3])].into_iter().enumerate() {
                let start = u64::from(2 * value(&rows[power][3..]) + 1).wrapping_mul(half_step);
                (row.starts[power][row.length], row.slopes[power][row.length]) =
                    ((start >> 32) as u32, slope);
            }
            row.lows[row.length] = low as i32;
            row.digits.put(row.length, digits);
            row.length += 1;
        }
    }
    listed
}

/// Keeps those that still have no repeat with this middle.
#[inline(always)]
pub fn sift<S: Simd, T: Set>(
    simd: S,
    scheme: Scheme,
    sets: &DigitSets<T>,
    taken: T,
    middle: u32,
    rows: &[LowRow],
    kept: &mut Vec<Residue<T>>,
) {
    let (base, of_limb) = (scheme.base.get(), sets.lookup());
    let fraction = (u64::from(middle) << (32 + FINE_BITS)) / u64::from(scheme.middles());
    let (coarse, fine) = ((fraction >> FINE_BITS) as u32, fraction as u32 % (1 << FINE_BITS));
    // Digits are looked up in twos. With an odd number, each power's highest joins the other's.
    let (has_single, has_pair) = (scheme.middle_digits % 2 == 1, scheme.middle_digits >= 2);
    let wanted = |is_wanted: bool| if is_wanted { !T::from(false) } else { T::from(false) };
    let (singles_wanted, pairs_wanted) = (wanted(has_single), wanted(has_pair));
    let count_wanted = 2 * scheme.digits_below_top() as u32;

    let mut digits = [taken; LANES];
    for row in rows {
        let [mut singles, mut pairs @ ..] = [[0u32; LANES]; 3];
        for at in (0..LANES).step_by(S::u32s::LEN) {
            let (lanes, mut both) = (at..at + S::u32s::LEN, S::u32s::splat(simd, 0));
            for (power, pairs) in pairs.iter_mut().enumerate() {
                let start = S::u32s::from_slice(simd, &row.starts[power][lanes.clone()]);
                let slope = S::u32s::from_slice(simd, &row.slopes[power][lanes.clone()]);
                let value = start + slope * coarse + ((slope * fine) >> FINE_BITS);
                both = both * base + (((value >> 7) * base) >> 25);
                let rest = if has_single { value * base } else { value };
                (((rest >> 13) * (base * base)) >> 19).store_slice(&mut pairs[lanes.clone()]);
            }
            both.store_slice(&mut singles[lanes]);
        }
        let passed = places_where(
            row.length,
            #[inline(always)]
            |lane| {
                digits[lane] = row.digits.get::<T>(lane)
                    | of_limb(singles[lane] as i32) & singles_wanted
                    | (of_limb(pairs[0][lane] as i32) | of_limb(pairs[1][lane] as i32)) & pairs_wanted;
                (digits[lane] & !taken).count() == count_wanted
            },
        );
        for lane in passed {
            kept.push(Residue { low: row.lows[lane] as u32, digits: digits[lane] });
        }
    }
}
