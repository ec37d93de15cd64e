//! The CPU kernel: one source for wasm simd128, SSE, AVX2, AVX-512 and NEON.
//!
//! The span is cut into one run of consecutive numbers for each byte lane. Powers are stepped by finite
//! differences ([`stepper`]) and their digits counted by shuffles ([`planes`]), so the loop has no
//! multiplication or division.

mod digits;
mod histogram;
mod planes;
mod stepper;

use fearless_simd::{Level, dispatch, prelude::*};

use super::{Span, Tally};
use histogram::{BLOCK_STEPS, Lanes};
use planes::DigitSet;
use stepper::Stepper;

pub fn search(level: Level, span: &Span) -> Tally {
    dispatch!(level, simd => search_in_fewest_planes(simd, span))
}

/// Each count of planes is a copy of the loop, so the bases that the public search has left behind, or will
/// never reach, share the nearest one.
#[inline(always)]
fn search_in_fewest_planes<S: Simd>(simd: S, span: &Span) -> Tally {
    match span.base().get() {
        ..=40 => search_with::<S, 5>(simd, span, |_| {}),
        41..=48 => search_with::<S, 6>(simd, span, |_| {}),
        49..=56 => search_with::<S, 7>(simd, span, |_| {}),
        57..=64 => search_with::<S, 8>(simd, span, |_| {}),
        _ => search_with::<S, 13>(simd, span, |_| {}),
    }
}

/// Each copy is a function of its own, so that it has the registers to itself. Tests flip bits in `disturb`.
#[inline(never)]
fn search_with<S: Simd, const PLANES: usize>(
    simd: S,
    span: &Span,
    mut disturb: impl FnMut(&mut Stepper<S>),
) -> Tally {
    simd.vectorize(
        #[inline(always)]
        || {
            let lanes = Lanes::new(span, S::u8s::LEN);
            let mut stepper = Stepper::new(simd, &lanes, 0);
            let mut high_digits = DigitSet::<S, PLANES>::of(simd, stepper.high_digits());
            let mut tally = Tally::empty(span.base());
            let mut block = [S::u8s::splat(simd, 0); BLOCK_STEPS];
            for first_step in (0..lanes.run).step_by(BLOCK_STEPS) {
                let block = &mut block[..(lanes.run - first_step).min(BLOCK_STEPS as u64) as usize];
                for uniques in block.iter_mut() {
                    let mut seen = high_digits;
                    let high_digits_changed = stepper.advance(
                        #[inline(always)]
                        |digit| seen.insert(digit),
                    );
                    *uniques = seen.count();
                    if high_digits_changed {
                        high_digits = DigitSet::of(simd, stepper.high_digits());
                    }
                }
                lanes.record(simd, block, first_step, &mut tally);
                tally.has_drifted |= !high_digits.equals(&DigitSet::of(simd, stepper.high_digits()));
                disturb(&mut stepper);
            }
            // Each step follows from the last, so a bit that flipped in any of them still shows.
            tally.has_drifted |= !stepper.digits().eq(Stepper::new(simd, &lanes, lanes.run).digits());
            tally.listed.sort();
            tally
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Flaw;

    #[test]
    fn a_bit_that_flips_in_any_digit_is_noticed() {
        let span = Span::new(50.try_into().unwrap(), 62 * 10u128.pow(15), 40_000).unwrap();
        assert_eq!(search(Level::new(), &span).verify(&span, false), Ok(()));
        let mut random = fastrand::Rng::with_seed(18);
        for _ in 0..500 {
            let mut flip = Some((random.usize(..), 1 << random.u8(..8)));
            let tally = dispatch!(Level::new(), simd => search_with::<_, 7>(simd, &span, |stepper| {
                if let Some((digit, bit)) = flip.take() {
                    let count = stepper.digits().count();
                    *stepper.digits().nth(digit % count).unwrap() ^= bit;
                }
            }));
            assert_eq!(tally.verify(&span, false), Err(Flaw::Drifted));
        }
    }
}
