//! The last two permutations of the hash, for a batch of vectors.
//!
//! A product is a long chain of instructions that wait for each other. So each step is a short loop over the
//! whole batch, and the CPU overlaps its turns.

use std::ops::Add;

use fearless_simd::Simd;
use qp_poseidon_core::poseidon2::{
    INITIAL_EXTERNAL_CONSTANTS, INTERNAL_CONSTANTS, MATRIX_DIAG, TERMINAL_EXTERNAL_CONSTANTS,
};

use super::field::{Field, Loose};
use super::limbs::Limbs;
use crate::LANES;

/// With AVX-512 a sponge then takes 29 kB, which fits the first cache.
pub const BATCH: usize = 8;

pub struct Sponge<S: Simd, F: Field<S>> {
    simd: S,
    diagonal: [F::Factor; LANES],
    pub states: [[Loose<S, F>; LANES]; BATCH],
    /// The states during the partial rounds.
    tight_states: [[F::Tight; LANES]; BATCH],
    /// The S-box's x and x², and then its x³ and x⁴.
    powers: [(F::Tight, F::Tight); BATCH],
    sums: [F::Tight; BATCH],
}

impl<S: Simd, F: Field<S>> Sponge<S, F> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = F::from_signed(Limbs::ZERO.splat(simd));
        let mut diagonal = [F::factor(zero); LANES];
        for (factor, constant) in diagonal.iter_mut().zip(MATRIX_DIAG) {
            *factor = F::factor(F::from_signed(Limbs::balanced(constant).splat(simd)));
        }
        Self {
            simd,
            diagonal,
            states: [[F::loosen(zero); LANES]; BATCH],
            tight_states: [[zero; LANES]; BATCH],
            powers: [(zero, zero); BATCH],
            sums: [zero; BATCH],
        }
    }

    /// From states that have had the first external layer and `rounds_done` full rounds, to the first squeeze.
    #[inline(always)]
    pub fn finish(&mut self, rounds_done: usize) {
        self.permute(rounds_done);
        // The last block is the terminator and one element of padding.
        for state in &mut self.states {
            state[0].0 += 1;
            state[1].0 += 1;
        }
        // Two layers in a row add up 28² elements, which loose limbs have room for.
        self.external_layer();
        self.permute(0);
    }

    #[inline(always)]
    fn permute(&mut self, rounds_done: usize) {
        self.full_rounds(&INITIAL_EXTERNAL_CONSTANTS[rounds_done..]);
        self.partial_rounds();
        self.full_rounds(&TERMINAL_EXTERNAL_CONSTANTS);
    }

    #[inline(always)]
    fn full_rounds(&mut self, rounds: &[[u64; LANES]]) {
        for constants in rounds {
            for (lane, &constant) in constants.iter().enumerate() {
                self.sbox(lane, constant);
            }
            self.external_layer();
        }
    }

    /// Lanes 1 to 11 need no carries here. A round takes a size s to under 0.87 s + 3.5, so it stays under
    /// 27, and the sum of all lanes under 600.
    #[inline(always)]
    fn partial_rounds(&mut self) {
        once(
            self.simd,
            #[inline(always)]
            || {
                for (tight, loose) in
                    self.tight_states.as_flattened_mut().iter_mut().zip(self.states.as_flattened())
                {
                    *tight = F::tighten(*loose);
                }
                for constant in INTERNAL_CONSTANTS {
                    self.partial_round(constant);
                }
                for (tight, loose) in
                    self.tight_states.as_flattened().iter().zip(self.states.as_flattened_mut())
                {
                    *loose = F::loosen(*tight);
                }
            },
        );
    }

    #[inline(always)]
    fn partial_round(&mut self, constant: u64) {
        self.raise(0, constant);
        for (state, &(x3, x4)) in self.tight_states.iter_mut().zip(&self.powers) {
            state[0] = F::multiply(self.simd, x3, x4);
        }
        for (sum, state) in self.sums.iter_mut().zip(&self.tight_states) {
            *sum = F::tighten(F::sum(state));
        }
        for ((state, &sum), loose) in self.tight_states.iter_mut().zip(&self.sums).zip(&mut self.states) {
            for (lane, &factor) in state.iter_mut().zip(&self.diagonal) {
                *lane = F::multiply_add(*lane, factor, sum);
            }
            loose[0] = F::loosen(state[0]);
        }
    }

    /// Adds the constant to a lane, and raises it to the seventh power, which has a size under 272.
    #[inline(always)]
    pub fn sbox(&mut self, lane: usize, constant: u64) {
        once(
            self.simd,
            #[inline(always)]
            || {
                self.raise(lane, constant);
                for (state, &(x3, x4)) in self.states.iter_mut().zip(&self.powers) {
                    state[lane] = F::multiply_and_loosen(self.simd, x3, x4);
                }
            },
        );
    }

    /// The S-box up to its last product. The sizes of x, x², x³ and x⁴ are under 1.75, 4.9, 10.4 and 25.8.
    #[inline(always)]
    fn raise(&mut self, lane: usize, constant: u64) {
        let constant = Limbs::negative(constant);
        for (powers, state) in self.powers.iter_mut().zip(&self.states) {
            let x = F::tighten_and_add(state[lane], constant);
            *powers = (x, F::square(x));
        }
        for (odd, even) in &mut self.powers {
            (*odd, *even) = (F::multiply(self.simd, *odd, *even), F::square(*even));
        }
    }

    #[inline(always)]
    pub fn external_layer(&mut self) {
        once(
            self.simd,
            #[inline(always)]
            || {
                for state in &mut self.states {
                    external(state);
                }
            },
        );
    }
}

/// Compiles a step once, with the instruction set of `simd`, however many places call it.
#[inline(never)]
fn once(simd: impl Simd, step: impl FnOnce()) {
    simd.vectorize(step);
}

/// Each lane becomes a sum of 28.
#[inline(always)]
fn external<T: Copy + Add<Output = T>>(state: &mut [T; LANES]) {
    for group in state.as_chunks_mut().0 {
        let [a, b, c, d] = *group;
        let (front, back) = (a + b, c + d);
        let (with_b, with_d) = (front + back + b, front + back + d);
        *group = [with_b + front, with_b + c + c, with_d + back, with_d + a + a];
    }
    for position in 0..4 {
        let sum = state[position] + state[position + 4] + state[position + 8];
        for group in 0..3 {
            state[4 * group + position] = state[4 * group + position] + sum;
        }
    }
}
