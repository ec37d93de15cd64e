//! Each stage's survivors, against digits from plain big integers. `tests/native/nice/only.rs` tests the whole.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::certificates::{Certifier, Prefix};
use super::digit_sets::DigitSets;
use super::middle::Middle;
use super::pairs::Tile;
use super::residues::{Residue, of_one_limb};
use super::tops::Growth;
use super::{lows, tops};
use crate::Base;
use crate::only::roots::roots;
use crate::only::{Method, Scheme, leading};
use crate::reference::powers;

fn schemes() -> impl Iterator<Item = Scheme> {
    Base::all().flat_map(Scheme::all)
}

/// The first number of a top in the range, with room for many tops after it where the base has that.
fn some_origin(scheme: Scheme, random: &mut fastrand::Rng) -> u128 {
    let Range { start, end } = scheme.base.range();
    random.u128(start..start.midpoint(end)).next_multiple_of(scheme.top_weight())
}

/// The first, the last, or any.
fn some_middle(scheme: Scheme, random: &mut fastrand::Rng) -> u32 {
    [0, scheme.middles() - 1, random.u32(..scheme.middles())][random.usize(..3)]
}

fn without_repeat(digits: impl IntoIterator<Item = u8>) -> Option<u128> {
    digits.into_iter().try_fold(0, |set, digit| (set >> digit & 1 == 0).then_some(set | 1 << digit))
}

fn digits_at(base: Base, n: u128, positions: Range<usize>) -> Vec<u8> {
    powers(base, n).iter().flat_map(|digits| digits[positions.clone()].to_vec()).collect()
}

/// The inspected leading digits that all these numbers share.
fn shared_digits(scheme: Scheme, numbers: impl IntoIterator<Item = u128>) -> Vec<u8> {
    let all = Vec::from_iter(numbers.into_iter().map(|n| powers(scheme.base, n)));
    let mut shared = Vec::new();
    for power in 0..2 {
        let is_shared = |&at: &usize| all.iter().all(|digits| digits[power][at] == all[0][power][at]);
        let positions = scheme.inspected().high_from[power]..scheme.digits()[power];
        shared.extend(positions.rev().take_while(is_shared).map(|at| all[0][power][at]));
    }
    shared
}

#[test]
fn the_roots_are_the_classes_whose_digits_could_add_up() {
    for base in Base::all() {
        let (b, start) = (base.get(), base.range().start);
        let has_right_sum = |&n: &u128| {
            powers(base, n).concat().into_iter().map(u32::from).sum::<u32>() % (b - 1)
                == (0..b).sum::<u32>() % (b - 1)
        };
        let fitting = (start..start + u128::from(b - 1)).filter(has_right_sum);
        let mut classes = Vec::from_iter(fitting.map(|n| (n % u128::from(b - 1)) as u32));
        classes.sort();
        assert_eq!(roots(base), classes, "base {b}");
        assert!(classes.len() <= 32 && (b % 4 != 3 || classes.is_empty()), "base {b}");
    }
}

#[test]
fn an_interval_is_ruled_out_only_if_each_of_its_numbers_is() {
    let (mut random, mut outcomes) = (fastrand::Rng::with_seed(1), [0; 2]);
    for scheme in schemes() {
        for _ in 0..4 {
            let range = scheme.base.range();
            let start = random.u128(range.clone());
            let numbers = start..range.end.min(start + random.u128(1..60));
            assert_eq!(
                leading::certificate(scheme, &numbers),
                without_repeat(shared_digits(scheme, numbers))
            );

            let wide = start..range.end.min(start + 40 * u128::from(scheme.lows()));
            let is_ruled_out = leading::rules_out(scheme, wide.clone());
            let repeats = |_| without_repeat(shared_digits(scheme, [random.u128(wide.clone())])).is_none();
            assert!(!is_ruled_out || (0..100).all(repeats), "{scheme:?}, {wide:?}");
            outcomes[usize::from(is_ruled_out)] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 30), "{outcomes:?}");
}

#[test]
fn the_prefixes_are_the_blocks_with_no_repeat_in_their_leading_digits() {
    let (mut random, mut survivors, mut exact) = (fastrand::Rng::with_seed(2), 0, 0);
    for scheme in schemes() {
        let (origin, lows) = (some_origin(scheme, &mut random), u128::from(scheme.lows()));
        let middle = some_middle(scheme, &mut random);
        let first_of = |top: u32| origin + u128::from(top) * scheme.top_weight() + u128::from(middle) * lows;
        let tops = Vec::from_iter(
            (0..150).map(|turn| turn * 877).filter(|&top| first_of(top) + lows <= scheme.base.range().end),
        );
        let expected = Vec::from_iter(tops.iter().filter_map(|&top| {
            let numbers = [0, lows / 3, lows - 1].map(|low| first_of(top) + low);
            Some(Prefix { top, certificate: without_repeat(shared_digits(scheme, numbers))? })
        }));
        let (end, mut found) =
            (tops.last().map_or(origin, |&top| first_of(top) + 1), Vec::<Prefix<u128>>::new());
        if scheme.method == Method::Join {
            let growth = Growth::new(scheme, origin, end);
            let rows = dispatch!(Level::new(), simd => tops::list(simd, scheme, origin, &growth, &tops));
            dispatch!(Level::new(), simd => tops::sift(simd, scheme, &growth, middle, &rows, &mut found));

            // A block's most is under b digits past its least, and a top's is under b⁴.
            let reaches = Growth::new(scheme, origin, scheme.base.range().end).reaches;
            assert!(
                reaches.iter().all(|&reach| reach >> tops::FRACTION_BITS < scheme.classes()),
                "{scheme:?}"
            );
        } else {
            dispatch!(Level::new(), simd => Certifier::new(scheme, scheme.reaches(end)).sift(simd, origin, &tops, &mut found));
        }
        // A certificate may leave out a digit that is only just shared, and must have none that is not.
        for Prefix { top, certificate } in &expected {
            let kept = found.iter().find(|it| it.top == *top);
            assert!(kept.is_some_and(|it| it.certificate & !certificate == 0), "{scheme:?}, {top}");
        }
        exact += found.iter().filter(|it| expected.contains(it)).count();
        let reaches = scheme.reaches(scheme.base.range().end);
        assert!(reaches.iter().all(|&reach| reach < scheme.radix() * scheme.classes()), "{scheme:?}");
        survivors += found.len();
    }
    assert!(survivors > 500 && exact * 100 > survivors * 85, "{exact} of {survivors}");
}

fn residues(scheme: Scheme, middle: u32, taken: u128, lows: &[u32]) -> Vec<Residue<u128>> {
    let (sets, mut found) = (DigitSets::new(scheme.base), Vec::new());
    if scheme.method == Method::Stride {
        let all = Vec::from_iter(of_one_limb(scheme, &sets).filter(|it| it.digits & taken == 0));
        return lows.iter().filter_map(|&low| all.iter().find(|it| it.low == low).copied()).collect();
    }
    let rows = dispatch!(Level::new(), simd => lows::list(simd, scheme, taken, lows));
    dispatch!(Level::new(), simd => lows::sift(simd, scheme, &sets, taken, middle, &rows, &mut found));
    found
}

#[test]
fn the_residues_are_the_lows_with_no_repeat_in_their_low_digits() {
    let mut random = fastrand::Rng::with_seed(3);
    for scheme in schemes() {
        let (middle, taken) = (some_middle(scheme, &mut random), 1 << random.u32(2..scheme.base.get()));
        let origin = some_origin(scheme, &mut random) + u128::from(middle) * u128::from(scheme.lows());
        let lows = Vec::from_iter(
            [0, scheme.lows() - 1].into_iter().chain((0..500).map(|_| random.u32(..scheme.lows()))),
        );
        let expected = Vec::from_iter(lows.iter().filter_map(|&low| {
            let digits = digits_at(scheme.base, origin + u128::from(low), 0..scheme.digits_below_top());
            Some(Residue { low, digits: without_repeat(digits).filter(|set| set & taken == 0)? })
        }));
        assert_eq!(residues(scheme, middle, taken, &lows), expected, "{scheme:?}");
        assert!(!expected.is_empty(), "{scheme:?}");
    }
}

#[test]
fn the_finalists_are_the_pairs_with_no_repeat_in_their_middle_digits_either() {
    let mut random = fastrand::Rng::with_seed(4);
    for scheme in schemes().filter(|scheme| scheme.method == Method::Join) {
        let (middle, sets) = (some_middle(scheme, &mut random), DigitSets::new(scheme.base));
        let origin = some_origin(scheme, &mut random) + u128::from(middle) * u128::from(scheme.lows());
        let last_top = ((scheme.base.range().end - origin) / scheme.top_weight()).min(1 << 17) as u32 - 1;
        let residues =
            residues(scheme, middle, 0, &Vec::from_iter((0..70).map(|_| random.u32(..scheme.lows()))));
        // Certificates of no digit at all are the ones that empty places in a tile could be mistaken for.
        let prefix = |turn| Prefix {
            top: if turn == 0 { last_top } else { random.u32(..last_top) },
            certificate: (0..turn % 5).fold(0, |set, _| set | 1 << random.u32(..scheme.base.get())),
        };
        let tile = Vec::from_iter((0..193).map(prefix));

        let mut expected = Vec::new();
        for &Residue { low, .. } in &residues {
            for &Prefix { top, certificate } in &tile {
                let n = origin + u128::from(top) * scheme.top_weight() + u128::from(low);
                if without_repeat(digits_at(scheme.base, n, 0..scheme.digits_below_top() + 2))
                    .is_some_and(|set| set & certificate == 0)
                {
                    expected.push((top, low));
                }
            }
        }
        let (mut middle, mut lines, mut finalists) = (Middle::new(scheme), Vec::new(), Vec::new());
        dispatch!(Level::new(), simd => middle.lines(simd, origin, &residues, &mut lines));
        let mut filled = Tile::new();
        dispatch!(Level::new(), simd => filled.fill(simd, &tile));
        dispatch!(Level::new(), simd => filled.pair(simd, &sets, &middle, &residues, &lines, &mut finalists));
        let mut found = Vec::from_iter(finalists.iter().map(|it| (it.top, it.low)));
        found.sort();
        expected.sort();
        assert_eq!(found, expected, "{scheme:?}");
        assert!(expected.len() > 100, "{scheme:?}");
    }
}
