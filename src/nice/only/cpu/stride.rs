//! The simple path: each block that keeps its certificate strides over the residues that can complete it.
//!
//! The cross-end test, that a certificate and a residue share no digit, loses no solution because the two
//! come from different positions.

use fearless_simd::prelude::*;

use super::certificates::{Certifier, Prefix};
use super::digit_sets::DigitSets;
use super::residues::of_one_limb;
use super::verdicts::{Finalist, Judge};
use crate::only::roots::roots;
use crate::only::{Field, Finds};

#[inline(always)]
pub fn search<S: Simd>(simd: S, field: &Field) -> Finds {
    let (scheme, classes) = (field.scheme, field.scheme.classes());
    let sets = DigitSets::<u128>::new(scheme.base);
    let (roots, mut judge) = (roots(scheme.base), Judge::new(field));

    let mut residues = vec![Vec::new(); classes as usize];
    for residue in of_one_limb(scheme, &sets) {
        residues[(residue.low % classes) as usize].push(residue);
    }

    let (mut prefixes, mut finalists) = (Vec::<Prefix<u128>>::new(), Vec::new());
    for stretch in &field.stretches {
        let mut certifier =
            Certifier::new(scheme, scheme.reaches(stretch.numbers(scheme, &field.numbers()).end));
        for piece in stretch.pieces.clone() {
            let (first_top, tops) = stretch.stride_tops(piece..piece + 1);
            let (origin, origin_class) =
                (first_top * scheme.top_weight(), (first_top % u128::from(classes)) as u32);
            certifier.sift(simd, origin, &Vec::from_iter(0..tops as u32), &mut prefixes);
            for prefix in prefixes.drain(..) {
                for root in &roots {
                    let class = (root + classes - (origin_class + prefix.top) % classes) % classes;
                    let fitting =
                        residues[class as usize].iter().filter(|it| it.digits & prefix.certificate == 0);
                    finalists.extend(fitting.map(|residue| Finalist { top: prefix.top, low: residue.low }));
                }
            }
            judge.judge(simd, &sets, origin, &finalists);
            finalists.clear();
        }
    }
    judge.finds
}
