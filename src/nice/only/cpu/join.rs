//! The overlap join. A block's certificate depends on its top and middle, and a residue on its middle and low.
//! So for one middle both are listed once, and every pair from the two lists is a number.

use fearless_simd::prelude::*;

use super::certificates::{Certifier, Prefix};
use super::digit_sets::DigitSets;
use super::middle::Middle;
use super::pairs::{TILE, Tile};
use super::residues::Sieve;
use super::verdicts::Judge;
use crate::only::stretch::{Common, join_piece};
use crate::only::{Field, Finds, Scheme};

#[inline(always)]
pub fn search<S: Simd>(simd: S, field: &Field) -> Finds {
    let (scheme, classes) = (field.scheme, field.scheme.classes());
    let sets = DigitSets::<u64>::new(scheme.base);
    let (mut sieve, mut middle_digits) = (Sieve::<3>::new(scheme), Middle::new(scheme));
    let mut judge = Judge::new(field);
    let (mut residues, mut lines, mut prefixes, mut finalists) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());

    for stretch in &field.stretches {
        let Common { certificate, reaches, roots } = stretch.common(scheme, &field.numbers());
        let Some(taken) = certificate.map(|digits| digits as u64) else {
            continue;
        };
        let mut certifier = Certifier::new(scheme, *reaches);
        let lowest_limbs = fitting_lowest_limbs(simd, &sets, scheme, taken);
        // Both are by class, and filled as they are needed. A list of prefixes serves one piece for each root.
        let mut lows: Vec<Option<Vec<u32>>> = vec![None; classes as usize];
        let mut listed: Vec<Option<Vec<Prefix<u64>>>> = vec![None; classes as usize];
        for piece in stretch.pieces.clone() {
            let (middle, class) = join_piece(scheme, piece);
            if class == 0 {
                listed.fill(None);
            }
            let origin =
                stretch.first_top * scheme.top_weight() + u128::from(middle) * u128::from(scheme.lows());
            let class_at_top_0 = ((origin + u128::from(class)) % u128::from(classes)) as u32;

            prefixes.clear();
            for root in roots {
                let top_class = (root + classes - class_at_top_0) % classes;
                let list = &mut listed[top_class as usize];
                if list.is_none() {
                    let tops = Vec::from_iter((top_class..stretch.tops as u32).step_by(classes as usize));
                    certifier.sift(simd, origin, &tops, list.insert(Vec::new()));
                }
                prefixes.extend(list.iter().flatten());
            }
            if prefixes.is_empty() {
                continue;
            }

            let lows =
                lows[class as usize].get_or_insert_with(|| lows_in_class(scheme, &lowest_limbs, class));
            sieve.sift(simd, &sets, origin, taken, lows, &mut residues);
            middle_digits.lines(simd, origin, &residues, &mut lines);
            for tile in prefixes.chunks(TILE) {
                Tile::new(tile, &middle_digits).pair(
                    simd,
                    &sets,
                    &middle_digits,
                    &residues,
                    &lines,
                    &mut finalists,
                );
            }
            judge.judge(simd, &sets, origin, &finalists);
            residues.clear();
            lines.clear();
            finalists.clear();
        }
    }
    judge.finds
}

/// The lowest limbs that the low-digit filter lets through whatever the middle, each with its class.
#[inline(always)]
fn fitting_lowest_limbs<S: Simd>(
    simd: S,
    sets: &DigitSets<u64>,
    scheme: Scheme,
    taken: u64,
) -> Vec<(u32, u32)> {
    let mut fitting = Vec::new();
    Sieve::<1>::new(scheme).sift(simd, sets, 0, taken, &Vec::from_iter(0..scheme.radix()), &mut fitting);
    fitting.iter().map(|residue| (residue.low, residue.low % scheme.classes())).collect()
}

/// One third digit puts a lowest limb in the class, or two where 0 does, since b - 1 then does too.
fn lows_in_class(scheme: Scheme, lowest_limbs: &[(u32, u32)], class: u32) -> Vec<u32> {
    let (classes, radix) = (scheme.classes(), scheme.radix());
    let third_digit = |own: u32| if own <= class { class - own } else { class + classes - own };
    let twins =
        lowest_limbs.iter().filter(|&&(_, own)| own == class).map(|&(limb, _)| limb + classes * radix);
    lowest_limbs.iter().map(|&(limb, own)| limb + third_digit(own) * radix).chain(twins).collect()
}
