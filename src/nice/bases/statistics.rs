//! What a search would find if digits were random, and what a sample can show.

use std::ops::Range;

use crate::{AnyBase, Method, Subject};

/// The chance with which a sample is said to catch an error.
pub const CONFIDENCE: f64 = 0.95;
/// Places in the range at which the powers' leading digits are looked at.
const SAMPLES: u128 = 20_011;
/// So many leading digits of each power are far from random, and are taken as they are.
const TRUE_LEADING_DIGITS: usize = 2;

/// A number in a root class already has the right digit sum, which makes it b − 1 times as likely to be nice.
pub fn expected_nice_numbers(base: AnyBase) -> f64 {
    let chance = chance_of_no_repeat(base, 0..base.get() as usize) * low_digits_factor(base);
    base.size() as f64 * base.roots().len() as f64 * chance
}

/// Over the whole base, for each of a piece's counts but the checksum.
pub fn expected_counts(Subject { base, method }: Subject) -> Vec<f64> {
    let in_root_classes = base.size() as f64 * base.roots().len() as f64 / f64::from(base.get() - 1);
    match method {
        Method::Histogram => {
            uniques_of_random_digits(base).iter().map(|it| it * base.size() as f64).collect()
        }
        Method::MidOut(scheme) => {
            let block = u128::from(scheme.lows());
            let k = scheme.shape().residue_digits as usize;
            let passing = |low| share_passing(base, low, |n| shared_digits(base, n - n % block, block, low));
            vec![in_root_classes * passing(k), in_root_classes * passing(k + 2)]
        }
        Method::Witnesses(inspected) => {
            let high_digits = |n| {
                let powers = base.powers(n);
                [0, 1]
                    .map(|power| powers[power][inspected.high_from[power]..].iter().rev().copied().collect())
            };
            vec![in_root_classes * share_passing(base, inspected.low, high_digits)]
        }
        Method::Roots => vec![in_root_classes],
        Method::List => Vec::new(),
    }
}

/// The fewest wrong pieces of which a sample, drawn without replacement, holds one with the [`CONFIDENCE`].
pub fn fewest_errors_caught(sample: u64, pieces: u64) -> u64 {
    let mut chance_of_missing = 1.0;
    for wrong in 0..pieces {
        chance_of_missing *= (pieces - wrong).saturating_sub(sample) as f64 / (pieces - wrong) as f64;
        if chance_of_missing <= 1.0 - CONFIDENCE {
            return wrong + 1;
        }
    }
    pieces
}

/// The chances that b random digits have 1, 2, ... b different values.
fn uniques_of_random_digits(base: AnyBase) -> Vec<f64> {
    let b = base.get() as usize;
    let mut chances = vec![0.0; b + 1];
    chances[0] = 1.0;
    for _ in 0..b {
        for uniques in (1..=b).rev() {
            let repeat = chances[uniques] * uniques as f64;
            let new = chances[uniques - 1] * (b - uniques + 1) as f64;
            chances[uniques] = (repeat + new) / b as f64;
        }
        chances[0] = 0.0;
    }
    chances.split_off(1)
}

/// That each of some random digits differs from all before it. They are numbered from 0.
fn chance_of_no_repeat(base: AnyBase, digits: Range<usize>) -> f64 {
    digits.map(|before| (1.0 - before as f64 / f64::from(base.get())).max(0.0)).product()
}

/// The powers' last two digits repeat more often than random ones: both end in 0 whenever n does.
fn low_digits_factor(base: AnyBase) -> f64 {
    let b = u64::from(base.get());
    if b < 4 {
        return 1.0;
    }
    let has_no_repeat = |n: &u64| {
        let [square, cube] = [n * n, n * n * n];
        digit_set([square % b, square / b % b, cube % b, cube / b % b].map(|digit| digit as u8)).is_some()
    };
    (0..b * b).filter(has_no_repeat).count() as f64 / (b * b) as f64 / chance_of_no_repeat(base, 0..4)
}

/// Of the numbers with no repeat among `low` digits from the end of each power and some from its front.
fn share_passing(base: AnyBase, low: usize, high_digits: impl Fn(u128) -> [Vec<u8>; 2]) -> f64 {
    let chance_at = |sample: u128| {
        let n =
            base.range().start + base.size() / SAMPLES * sample + base.size() % SAMPLES * sample / SAMPLES;
        let high = high_digits(n);
        let leading = high.iter().flat_map(|digits| digits.iter().take(TRUE_LEADING_DIGITS).copied());
        let all = high[0].len() + high[1].len() + 2 * low;
        digit_set(leading).map_or(0.0, |set| chance_of_no_repeat(base, set.count_ones() as usize..all))
    };
    (0..SAMPLES).map(chance_at).sum::<f64>() / SAMPLES as f64 * low_digits_factor(base)
}

/// The leading digits of each power, down to position `from` at most, that both ends of a block share.
fn shared_digits(base: AnyBase, first: u128, block: u128, from: usize) -> [Vec<u8>; 2] {
    let first_powers = base.powers(first.max(base.range().start));
    let last_powers = base.powers((first + block).min(base.range().end) - 1);
    [0, 1].map(|power| {
        let pairs = first_powers[power].iter().zip(&last_powers[power]).skip(from).rev();
        pairs.take_while(|(first, last)| first == last).map(|(&digit, _)| digit).collect()
    })
}

/// `None` if one repeats.
fn digit_set(digits: impl IntoIterator<Item = u8>) -> Option<u128> {
    digits.into_iter().try_fold(0u128, |set, digit| (set >> digit & 1 == 0).then_some(set | 1 << digit))
}

#[cfg(test)]
mod tests {
    use lendwatt_nice::Mode;

    use super::*;
    use crate::testing::subject;

    fn assert_near(value: f64, expected: f64, tolerance: f64) {
        assert!((value / expected - 1.0).abs() < tolerance, "{value:e} is not near {expected:e}");
    }

    #[test]
    fn nice_numbers_are_expected_as_upstream_expects_them() {
        for (base, expected) in [(58, 4.4e-4), (60, 4.6e-4), (62, 4.3e-4), (64, 8.5e-4), (70, 1.6e-3)] {
            assert_near(expected_nice_numbers(subject(base, Mode::NiceOnly).base), expected, 0.05);
        }
        assert_eq!(expected_nice_numbers(subject(43, Mode::NiceOnly).base), 0.0);
    }

    #[test]
    fn a_slice_of_base_64_has_about_the_counts_expected() {
        let subject = Subject::named("64".parse().unwrap(), "midout:4,10").unwrap();
        let expected = expected_counts(subject);
        assert_near(expected[0] / 2f64.powi(30), 11_768_560.0, 0.06);
        assert_near(expected[1] / 2f64.powi(30), 337_904.0, 0.06);
    }

    #[test]
    fn four_random_digits_have_their_known_chances() {
        let chances = uniques_of_random_digits("4".parse().unwrap());
        assert_eq!(Vec::from_iter(chances.iter().map(|it| it * 256.0)), [4.0, 84.0, 144.0, 24.0]);
    }

    #[test]
    fn a_sample_catches_about_three_in_its_size() {
        assert_eq!(fewest_errors_caught(300, 1_000_000), 9935);
        assert_eq!(fewest_errors_caught(10, 10), 1);
        // Five of ten miss three wrong ones with a chance of 1/12, and four with 1/42.
        assert_eq!(fewest_errors_caught(5, 10), 4);
        assert_eq!(fewest_errors_caught(1, 10), 10);
    }
}
