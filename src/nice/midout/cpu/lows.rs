//! Lists a row's lows that have no repeat among both powers' lowest k − 1 digits, which no top changes.
//!
//! Each lane holds a number's digits as bytes, and steps through the class by finite differences. So there is
//! no multiplication or division, and repeats are found by comparing every two digits in all lanes at once.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::low_powers::{Digits, LowPowers};
use crate::midout::{Row, Scheme};
use crate::only::cpu::powers::LANES;

/// They ascend.
pub fn list(level: Level, scheme: Scheme, row: &Row, powers: &mut LowPowers) -> Vec<u32> {
    let classes = scheme.classes();
    let count = (scheme.lows() - row.class).div_ceil(classes) as usize;
    let low_at = |place: usize| row.class + place as u32 * classes;
    let first_values = std::array::from_fn(|step| {
        powers.work_out(level, &std::array::from_fn::<_, LANES, _>(|lane| low_at(step * LANES + lane)));
        [powers.square.clone(), powers.cube.clone()]
    });
    let positions = first_differences(scheme, &first_values);

    let mut kept = vec![0; count.div_ceil(LANES)];
    dispatch!(level, simd => mark(simd, scheme.base().get() as u8, &positions, &mut kept));

    let mut lows = Vec::with_capacity(kept.iter().map(|lanes| lanes.count_ones() as usize).sum());
    for (step, mut lanes) in kept.into_iter().enumerate() {
        while lanes != 0 {
            lows.push(low_at(step * LANES + lanes.trailing_zeros() as usize));
            lanes &= lanes - 1;
        }
    }
    lows.truncate(lows.partition_point(|&low| low < scheme.lows()));
    lows
}

/// At one position: each power's digit, and then those of its finite differences.
struct Position<V> {
    square: [V; 3],
    cube: [V; 4],
}

/// Sets a bit for each step and lane with no repeat.
#[inline(always)]
fn mark<S: Simd>(simd: S, base: u8, first: &[Position<Digits>], kept: &mut [u64]) {
    let base = S::u8s::splat(simd, base);
    for first_lane in (0..LANES).step_by(S::u8s::LEN) {
        let load = |digits: Digits| S::u8s::from_slice(simd, &digits[first_lane..][..S::u8s::LEN]);
        let mut positions = Vec::from_iter(
            first.iter().map(|first| Position { square: first.square.map(load), cube: first.cube.map(load) }),
        );
        for kept in &mut *kept {
            *kept |= lanes_without_repeat(&positions) << first_lane;
            let mut square_carries = [S::u8s::splat(simd, 0); _];
            let mut cube_carries = [S::u8s::splat(simd, 0); _];
            for position in &mut positions {
                step::<S, _>(&mut position.square, &mut square_carries, base);
                step::<S, _>(&mut position.cube, &mut cube_carries, base);
            }
        }
    }
}

/// Two positions are taken at a time, so that each earlier digit is loaded half as often.
#[inline(always)]
fn lanes_without_repeat<S: Simd, V: SimdInt<S, Element = u8>>(positions: &[Position<V>]) -> u64 {
    let mut repeats = positions[0].square[0].simd_eq(positions[0].cube[0]);
    for at in (positions.len() % 2..positions.len()).step_by(2) {
        let [lower, upper] = [&positions[at], &positions[at + 1]];
        let ours = [lower.square[0], lower.cube[0], upper.square[0], upper.cube[0]];
        for (place, &digit) in ours.iter().enumerate() {
            for &other in &ours[..place] {
                repeats |= digit.simd_eq(other);
            }
        }
        for earlier in &positions[..at] {
            for digit in ours {
                repeats |= digit.simd_eq(earlier.square[0]) | digit.simd_eq(earlier.cube[0]);
            }
        }
    }
    (!repeats).to_bitmask()
}

/// Adds each difference to the one before it. A carry is all ones.
#[inline(always)]
fn step<S: Simd, const N: usize>(digits: &mut [S::u8s; N], carries: &mut [S::u8s; N], base: S::u8s) {
    for order in 1..N {
        let sum = digits[order - 1] + digits[order] - carries[order];
        let reduced = sum - base;
        digits[order - 1] = sum.min(reduced);
        carries[order] = digits[order - 1].simd_eq(reduced).to_vector().bitcast();
    }
}

/// From both powers' digits at each of the first four steps.
fn first_differences(scheme: Scheme, values: &[[Vec<Digits>; 2]; 4]) -> Vec<Position<Digits>> {
    let base = scheme.base().get() as u8;
    let mut square_borrows = [[[0; LANES]; _]; _];
    let mut cube_borrows = [[[0; LANES]; _]; _];
    let position = |at: usize| Position {
        square: differences(std::array::from_fn(|step| values[step][0][at]), &mut square_borrows, base),
        cube: differences(std::array::from_fn(|step| values[step][1][at]), &mut cube_borrows, base),
    };
    (0..scheme.shape().residue_digits as usize - 1).map(position).collect()
}

/// One position's digits of a value and its differences. Each subtraction keeps its borrows for the next position.
fn differences<const N: usize>(
    mut digits: [Digits; N],
    borrows: &mut [[Digits; N]; N],
    base: u8,
) -> [Digits; N] {
    for (order, borrows) in borrows.iter_mut().enumerate().skip(1) {
        for at in (order..N).rev() {
            let before = digits[at - 1];
            for ((digit, before), borrow) in digits[at].iter_mut().zip(before).zip(&mut borrows[at]) {
                let taken = before.wrapping_add(*borrow);
                *borrow = u8::from(*digit < taken);
                *digit = digit.wrapping_sub(taken).wrapping_add(base.wrapping_mul(*borrow));
            }
        }
    }
    digits
}
