//! The CPU kernel: a nonce in each lane, from one source for wasm simd128, SSE, AVX2, AVX-512 and NEON.
//! Like the GPU's, it does two permutations a nonce and decides on lane 0.

mod field;
mod limbs;
mod sponge;
mod words;

use fearless_simd::{Level, dispatch, prelude::*};
use qp_poseidon_core::Goldilocks;

use super::{Haul, Span, Walk};
use crate::engine::Work;
use field::Field;
use sponge::{Sponge, external};

pub fn search(level: Level, span: &Span) -> Haul {
    let mut haul = Haul::default();
    while haul.hashes < span.size() {
        let end = span.size().min(haul.hashes + span.longest_batch(haul.hashes));
        let stretch = span.slice(haul.hashes..end);
        dispatch!(level, simd => search_in_best_form(simd, &stretch, &mut haul));
    }
    haul
}

/// A 128-bit vector holds only two whole elements, and wasm has no quick way to multiply them.
#[inline(always)]
fn search_in_best_form<S: Simd>(simd: S, stretch: &Span, haul: &mut Haul) {
    if const { S::u64s::LEN > 2 } {
        search_stretch::<S, words::InWords>(simd, stretch, haul);
    } else {
        search_stretch::<S, limbs::InLimbs>(simd, stretch, haul);
    }
}

#[inline(always)]
fn search_stretch<S: Simd, F: Field<S>>(simd: S, span: &Span, haul: &mut Haul) {
    let Span { header, walk, origin, first, .. } = span;
    let (opening, slopes) = (walk.opening_state(header, origin, *first), walk.slopes());
    let (first_counter, on_line) = (walk.counter(origin, *first), *walk == Walk::Line);
    let sponge = Sponge::<S, F>::new(simd);
    let fixed_lanes = opening.map(|value| F::from_fn(simd, |_| value));

    for offset in (0..span.size()).step_by(F::WIDTH) {
        let coordinate = |index: usize| {
            let counter = first_counter.wrapping_add(offset as u32).wrapping_add(index as u32);
            i64::from(if on_line { counter } else { counter.swap_bytes() })
        };
        let mut state = fixed_lanes;
        for (lane, slope) in slopes.into_iter().enumerate().filter(|&(_, slope)| slope != 0) {
            let value = |index| Goldilocks::new(opening[lane]) + signed(i64::from(slope) * coordinate(index));
            state[lane] = F::from_fn(simd, |index| value(index).as_canonical_u64());
            if on_line {
                state[lane] = F::loosen(F::sbox(state[lane]));
            }
        }
        if on_line {
            external(&mut state);
        }
        let first_lane = sponge.finish(&mut state, on_line.into());
        for (index, offset) in (offset..span.size()).take(F::WIDTH).enumerate() {
            haul.count(span, offset, F::canonical(&first_lane, index).swap_bytes());
        }
    }
}

#[inline(always)]
fn signed(value: i64) -> Goldilocks {
    let size = Goldilocks::new(value.unsigned_abs());
    if value < 0 { Goldilocks::ZERO - size } else { size }
}
