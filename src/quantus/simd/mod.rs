//! The CPU kernel: a nonce in each lane, from one source for wasm simd128, SSE, AVX2, AVX-512 and NEON.
//! Like the GPU's, it does two permutations a nonce and decides on lane 0.

mod field;
mod fused;
mod limbs;
mod sponge;
mod unfused;

use fearless_simd::{Level, dispatch, prelude::*};

use super::{Span, SpanFindings, Walk};
use field::Field;
use lendwatt_engine::Work;
use limbs::Limbs;
use sponge::{BATCH, Sponge};

pub fn search(level: Level, span: &Span) -> SpanFindings {
    let mut found = SpanFindings::default();
    while found.hashes < span.size() {
        let end = span.size().min(found.hashes + span.longest_batch(found.hashes));
        let stretch = span.slice(found.hashes..end);
        dispatch!(level, simd => search_in_best_form(simd, &stretch, &mut found));
    }
    found
}

/// AVX2, AVX-512 and NEON have fused multiply-add. Elsewhere it would be emulated.
#[inline(always)]
fn search_in_best_form<S: Simd>(simd: S, stretch: &Span, found: &mut SpanFindings) {
    if const { S::f64s::LEN > 2 || cfg!(target_arch = "aarch64") } {
        search_stretch::<S, fused::Fused>(simd, stretch, found);
    } else {
        search_stretch::<S, unfused::Unfused>(simd, stretch, found);
    }
}

#[inline(always)]
fn search_stretch<S: Simd, F: Field<S>>(simd: S, span: &Span, found: &mut SpanFindings) {
    let Span { header, walk, origin, first, .. } = span;
    // No slope takes as much as 2^33 from a limb, so lifted limbs stay positive.
    let opening = walk.opening_state(header, origin, *first).map(|value| Limbs::halves(value) + Limbs::LIFT);
    let (slopes, first_counter, on_line) = (walk.slopes(), walk.counter(origin, *first), *walk == Walk::Line);
    let (mut sponge, width) = (Sponge::<S, F>::new(simd), F::Words::LEN);

    for offset in (0..span.size()).step_by(BATCH * width) {
        for (vector, state) in sponge.states.iter_mut().enumerate() {
            let coordinates = F::Words::from_fn(simd, |index| {
                let counter = first_counter.wrapping_add((offset + (vector * width + index) as u64) as u32);
                u64::from(if on_line { counter } else { counter.swap_bytes() })
            });
            for ((lane, opening), slope) in state.iter_mut().zip(opening).zip(slopes) {
                *lane = opening.splat(simd);
                if slope != 0 {
                    lane.0 += coordinates * slope as u64;
                }
            }
        }
        if on_line {
            for (lane, _) in slopes.into_iter().enumerate().filter(|&(_, slope)| slope != 0) {
                sponge.sbox(lane, 0);
            }
            sponge.external_layer();
        }
        sponge.finish(on_line.into());
        for (index, offset) in (offset..span.size()).take(BATCH * width).enumerate() {
            let Limbs(a, b) = &sponge.states[index / width][0];
            found.count(span, offset, Limbs(a[index % width], b[index % width]).canonical().swap_bytes());
        }
    }
}
