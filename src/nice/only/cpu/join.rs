//! The overlap join. A block's certificate depends on its top and middle, and a residue on its middle and low.
//! So for one middle both are listed once, and every pair from the two lists is a number.

use fearless_simd::prelude::*;

use super::certificates::Prefix;
use super::digit_sets::{DigitSets, Set};
use super::middle::Middle;
use super::pairs::{TILE, Tile};
use super::tables::Tables;
use super::verdicts::Judge;
use super::{lows, tops};
use crate::only::roots::roots;
use crate::only::stretch::join_piece;
use crate::only::{Field, Finds};

#[inline(always)]
pub fn search<S: Simd, T: Set>(simd: S, field: &Field) -> Finds {
    let (scheme, classes, roots) = (field.scheme, field.scheme.classes(), roots(field.base()));
    let (sets, mut middle_digits, mut judge) =
        (DigitSets::<T>::new(scheme.base), Middle::new(scheme), Judge::new(field));
    let (mut residues, mut lines, mut prefixes, mut finalists) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());

    let mut tile = Tile::new();

    for stretch in &field.stretches {
        let tables = Tables::of(scheme, stretch, &field.numbers());
        let taken = T::from_halves(tables.taken as u64, (tables.taken >> 64) as u64);
        // By class, and filled as they are needed. A list serves one piece for each root.
        let mut listed: Vec<Option<Vec<Prefix<T>>>> = vec![None; classes as usize];
        for piece in stretch.pieces.clone() {
            let (middle, class) = join_piece(scheme, piece);
            if class == 0 {
                listed.fill(None);
            }
            let origin =
                stretch.first_top * scheme.top_weight() + u128::from(middle) * u128::from(scheme.lows());
            let class_at_top_0 = ((origin + u128::from(class)) % u128::from(classes)) as u32;

            prefixes.clear();
            for root in &roots {
                let top_class = ((root + classes - class_at_top_0) % classes) as usize;
                let list = &mut listed[top_class];
                if list.is_none() {
                    tops::sift(
                        simd,
                        scheme,
                        &tables.growth,
                        middle,
                        &tables.tops[top_class],
                        list.insert(Vec::new()),
                    );
                }
                prefixes.extend(list.iter().flatten());
            }
            if prefixes.is_empty() {
                continue;
            }

            lows::sift(simd, scheme, &sets, taken, middle, &tables.lows[class as usize], &mut residues);
            middle_digits.lines(simd, origin, &residues, &mut lines);
            for prefixes in prefixes.chunks(TILE) {
                tile.fill(simd, prefixes);
                tile.pair(simd, &sets, &middle_digits, &residues, &lines, &mut finalists);
            }
            judge.judge(simd, &sets, origin, &finalists);
            residues.clear();
            lines.clear();
            finalists.clear();
        }
    }
    judge.finds
}
