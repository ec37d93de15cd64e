//! Counts the distinct digits of the checked numbers' whole squares and cubes.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::digit_tables::{DigitTables, LIMBS, ONLY, join};
use super::middle::Checked;
use crate::Find;
use crate::midout::Scheme;
use crate::only::cpu::powers::{LANES, Powers};

pub fn judge(
    level: Level,
    scheme: Scheme,
    slice: u64,
    tables: &DigitTables,
    checked: &[Checked],
    report: &mut dyn FnMut(Find),
) {
    let mut powers = Powers::whole(crate::only::Scheme::stride(scheme.base()));
    let origin = scheme.number(0, slice, 0);
    let origin_limbs = powers.limbs_of(origin);
    let top_weight = scheme.top_weight();
    for checked in checked.chunks(LANES) {
        powers.start_from(&origin_limbs);
        powers.add_lows(checked.iter().map(|checked| checked.low));
        add_tops(&mut powers, scheme, checked);
        let counts = dispatch!(level, simd => count_digits(simd, scheme, tables, &mut powers));
        for (checked, num_uniques) in checked.iter().zip(counts) {
            let number = origin + u128::from(checked.top).wrapping_mul(top_weight) + u128::from(checked.low);
            report(Find { number, num_uniques });
        }
    }
}

/// In two limbs, since a whole top could overflow one.
fn add_tops(powers: &mut Powers, scheme: Scheme, checked: &[Checked]) {
    let b = scheme.base().get();
    let position = scheme.shape().residue_digits - 1;
    let weight = b.pow(position % 2);
    let in_first_limb = b * b / weight;
    let limb = position as usize / 2;
    for (lane, checked) in checked.iter().enumerate() {
        powers.n[limb][lane] += (checked.top % in_first_limb * weight) as i32;
        if let Some(next) = powers.n.get_mut(limb + 1) {
            next[lane] += (checked.top / in_first_limb) as i32;
        }
    }
}

#[inline(always)]
fn count_digits<S: Simd>(simd: S, scheme: Scheme, tables: &DigitTables, powers: &mut Powers) -> [u32; LANES] {
    powers.work_out(simd);
    let lengths = [scheme.base().square_digits(), scheme.base().cube_digits()];
    let mut counts = [0; LANES];
    for (lane, count) in counts.iter_mut().enumerate() {
        let mut set = 0;
        for (limbs, length) in [&powers.square, &powers.cube].into_iter().zip(lengths) {
            let (whole, leading) = limbs.split_at(length / 2);
            for limbs in whole {
                let limb = limbs[lane] as usize % LIMBS;
                set |= join(tables.low[limb], tables.high[limb]);
            }
            if let Some(digits) = leading.first() {
                set |= ONLY[digits[lane] as usize % 128];
            }
        }
        *count = set.count_ones();
    }
    counts
}
