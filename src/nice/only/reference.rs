//! The witnesses by brute force: every number of a piece is put to the definition, with no filter's help.

use super::method::Inspected;
use super::stretch::{Stretch, join_piece};
use super::{Field, Finds, Method, Scheme};
use crate::Find;
use crate::reference::{num_uniques, powers};

pub fn search(field: &Field) -> Finds {
    let (scheme, numbers) = (field.scheme, field.numbers());
    let (classes, inspected) = (scheme.classes(), scheme.inspected());
    let digit_sum = (0..scheme.base.get()).sum::<u32>() % classes;
    let has_right_sum = |class: u32| (class.pow(2) + class.pow(3)) % classes == digit_sum;

    let mut finds = Finds::default();
    for stretch in &field.stretches {
        for piece in stretch.pieces.clone() {
            let runs = runs(scheme, stretch, piece)
                .filter(|&(first, _)| has_right_sum((first % u128::from(classes)) as u32));
            for number in runs.flat_map(|(first, end)| (first..end).step_by(classes as usize)) {
                if numbers.contains(&number) && has_no_repeat(scheme, inspected, number) {
                    finds.count(Find { number, num_uniques: num_uniques(scheme.base, number) }, field.cutoff);
                }
            }
            finds.pieces += 1;
        }
    }
    finds
}

/// A piece's numbers, as runs that step by b - 1: each one's first number, and its end.
fn runs(scheme: Scheme, stretch: &Stretch, piece: u64) -> Box<dyn Iterator<Item = (u128, u128)>> {
    let (weight, lows) = (scheme.top_weight(), u128::from(scheme.lows()));
    if scheme.method == Method::Stride {
        let (first, tops) = stretch.stride_tops(piece..piece + 1);
        let end = (first + u128::from(tops)) * weight;
        return Box::new(
            (0..scheme.classes().into()).map(move |offset: u128| (first * weight + offset, end)),
        );
    }
    let (middle, class) = join_piece(scheme, piece);
    Box::new((stretch.first_top..).take(stretch.tops as usize).map(move |top| {
        let block = top * weight + u128::from(middle) * lows;
        (block + u128::from(class), block + lows)
    }))
}

fn has_no_repeat(scheme: Scheme, Inspected { low, high_from }: Inspected, n: u128) -> bool {
    let b = u64::from(scheme.base.get());
    let mut seen = 0u128;
    let mut is_new = |digit: u64| {
        let before = seen;
        seen |= 1 << digit;
        seen != before
    };
    // The low digits come cheaply, and settle most numbers.
    let modulus = u128::from(b.pow(low as u32));
    let square = (n % modulus).pow(2) % modulus;
    let low_digits = |power: u128| {
        std::iter::successors(Some(power as u64), |rest| Some(rest / b)).take(low).map(|rest| rest % b)
    };
    low_digits(square).chain(low_digits(square * (n % modulus) % modulus)).all(&mut is_new)
        && powers(scheme.base, n)
            .iter()
            .zip(high_from)
            .flat_map(|(digits, from)| &digits[from..])
            .all(|&digit| is_new(digit.into()))
}
