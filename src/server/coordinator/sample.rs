//! Tells a histogram that was made up from one that was counted, by a small random sample of its field.
//!
//! An honest histogram is the exact distribution that the sample is drawn from. So for any set of bins, with the share p
//! in the histogram and q in a sample of m, Chernoff's bound puts the chance of straying that far to one side under
//! exp(-m KL(q, p)). There are two sides and at most 2 x 97 sets: each bin, and all the bins up to it. That makes an
//! honest result's chance of being refused under 388 exp(-34), which is 6.7e-13, in any base and whatever its shape.

use lendwatt_nice::Base;
use ruint::aliases::U384;

use super::stored_field::StoredField;

const SIZE: u32 = 96;
const LIMIT: f64 = 34.0;

/// The bins must add up to the field's size.
pub fn is_absurd(field: &StoredField, bins: &[u64], random: &mut fastrand::Rng) -> bool {
    let mut sample = vec![0; bins.len()];
    for _ in 0..SIZE {
        sample[num_uniques(field.base, random.u128(field.range.clone())) as usize - 1] += 1;
    }
    let is_far = |claimed: u64, seen: u32| {
        let term = |seen: u32, claimed: u64| match f64::from(seen) {
            0.0 => 0.0,
            seen => seen * (seen / f64::from(SIZE) * field.size() as f64 / claimed as f64).ln(),
        };
        term(seen, claimed) + term(SIZE - seen, field.size() as u64 - claimed) > LIMIT
    };
    let mut below = (0, 0);
    bins.iter().zip(sample).any(|(&claimed, seen)| {
        below = (below.0 + claimed, below.1 + seen);
        is_far(claimed, seen) || is_far(below.0, below.1)
    })
}

/// As the reference's, with one long division for each word of digits. It is done for every submission.
fn num_uniques(base: Base, number: u128) -> u32 {
    let (radix, number, mut seen) = (base.get(), U384::from(number), 0u128);
    let per_word = u32::MAX.ilog(radix);
    let square = number * number;
    for (power, mut digits) in
        [(square, base.square_digits() as u32), (square * number, base.cube_digits() as u32)]
    {
        for word in power.to_base_le(radix.pow(per_word).into()) {
            let mut word = word as u32;
            for _ in 0..per_word.min(digits) {
                (seen, word, digits) = (seen | 1 << (word % radix), word / radix, digits - 1);
            }
        }
    }
    seen.count_ones()
}

#[cfg(test)]
mod tests {
    use lendwatt_nice::{Span, reference};

    use super::super::stored_field::FieldMode;
    use super::*;

    #[test]
    fn digits_are_counted_as_the_reference_counts_them() {
        let mut random = fastrand::Rng::with_seed(1);
        for base in Base::all() {
            let range = base.range();
            for number in (0..100).map(|_| random.u128(range.clone())).chain([range.start, range.end - 1]) {
                assert_eq!(
                    num_uniques(base, number),
                    reference::num_uniques(base, number),
                    "{number} in base {base}"
                );
            }
        }
    }

    #[test]
    fn the_limit_keeps_an_honest_refusal_under_one_in_1e12() {
        let sets = 2 * Base::all().map(Base::get).max().unwrap();
        assert!(2.0 * f64::from(sets) * (-LIMIT).exp() < 1e-12);
    }

    #[test]
    fn a_counted_histogram_passes_in_every_base_and_a_made_up_one_does_not() {
        let mut random = fastrand::Rng::with_seed(2);
        for base in Base::all() {
            // Near a round number, where a range begins, the digits are least like chance.
            for size in [1, 2000] {
                let span = Span::up_to(base, base.range().start, size).unwrap();
                let (field, bins) = (
                    StoredField { mode: FieldMode::Detailed, base, layout: None, range: span.numbers() },
                    reference::search(&span).bins,
                );
                assert!((0..20).all(|_| !is_absurd(&field, &bins, &mut random)), "base {base}");

                let all_in = |bin: usize| {
                    Vec::from_iter((0..bins.len()).map(|it| if it == bin { field.size() as u64 } else { 0 }))
                };
                let peak = (0..bins.len()).max_by_key(|&bin| bins[bin]).unwrap();
                let mut shifted = bins.clone();
                shifted.rotate_left(bins.len() / 4);
                for made_up in [all_in(0), shifted].into_iter().chain((size > 1).then(|| all_in(peak))) {
                    assert!(is_absurd(&field, &made_up, &mut random), "{made_up:?} in base {base}");
                }
            }
        }
    }
}
