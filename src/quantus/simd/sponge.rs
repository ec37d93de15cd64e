//! The last two permutations of the hash, on a state that is loose between rounds.

use std::ops::Add;

use fearless_simd::Simd;

use super::field::Field;
use crate::quantus::constants::{LANES, PARTIAL_ROUNDS, round_constants};

/// The constants, spread over a vector once.
pub struct Sponge<S: Simd, F: Field<S>> {
    round_constants: Vec<F::Loose>,
    diagonal: [F::Diagonal; LANES],
    zero: F::Loose,
    one: F::Loose,
}

impl<S: Simd, F: Field<S>> Sponge<S, F> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let mut spread = Vec::new();
        for constant in round_constants() {
            spread.push(F::from_fn(simd, |_| constant));
        }
        Self {
            round_constants: spread,
            diagonal: std::array::from_fn(|lane| F::diagonal(simd, lane)),
            zero: F::from_fn(simd, |_| 0),
            one: F::from_fn(simd, |_| 1),
        }
    }

    /// From a state that has had the first external layer and `rounds_done` full rounds, to lane 0 of the
    /// first squeeze. Each half of a permutation is one turn of the loop, so a round's code exists once.
    #[inline(always)]
    pub fn finish(&self, state: &mut [F::Loose; LANES], mut rounds_done: usize) -> F::Tight {
        let (initial, rest) = self.round_constants.split_at(4 * LANES);
        let (partial, terminal) = rest.split_at(PARTIAL_ROUNDS);
        for (half, full_rounds) in [initial, terminal, initial, terminal].into_iter().enumerate() {
            for constants in &full_rounds.as_chunks().0[std::mem::take(&mut rounds_done)..] {
                Self::full_round(state, constants);
            }
            if half % 2 == 0 {
                self.partial_rounds(state, partial);
            } else if half == 1 {
                // The last block is the terminator and one element of padding.
                (state[0], state[1]) = (state[0] + self.one, state[1] + self.one);
                for lane in state.iter_mut() {
                    *lane = F::loosen(F::tighten(*lane));
                }
                external(state);
            }
        }
        F::tighten(state[0])
    }

    /// Step by step across the lanes, so that the CPU always has independent products to work on.
    #[inline(always)]
    fn full_round(state: &mut [F::Loose; LANES], constants: &[F::Loose; LANES]) {
        let mut x = [F::tighten(state[0]); LANES];
        for lane in 0..LANES {
            x[lane] = F::tighten(state[lane] + constants[lane]);
        }
        let mut x2 = x;
        for lane in &mut x2 {
            *lane = F::square(*lane);
        }
        for lane in 0..LANES {
            (x[lane], x2[lane]) = (F::multiply(x[lane], x2[lane]), F::square(x2[lane]));
        }
        for lane in 0..LANES {
            state[lane] = F::loosen(F::multiply(x[lane], x2[lane]));
        }
        external(state);
    }

    /// A round's sum is added to each lane only when the next round comes to it, which saves a pass. The
    /// S-box is one long chain of products, so the other lanes' work goes between its steps.
    #[inline(always)]
    fn partial_rounds(&self, state: &mut [F::Loose; LANES], constants: &[F::Loose]) {
        let mut owed = self.zero;
        for &constant in constants {
            let x = F::tighten(state[0] + owed + constant);
            let x2 = F::square(x);
            let sum = self.scale_lanes::<1, 4>(state, owed, self.zero);
            let (x3, x4) = (F::multiply(x2, x), F::square(x2));
            let sum = self.scale_lanes::<4, 8>(state, owed, sum);
            let x7 = F::multiply(x3, x4);
            let sum = self.scale_lanes::<8, LANES>(state, owed, sum);
            state[0] = F::times_diagonal(x7, &self.diagonal[0]);
            owed = sum + F::loosen(x7);
        }
        for lane in state {
            *lane = *lane + owed;
        }
    }

    /// Multiplies these lanes by their diagonal constants, and returns `sum` plus what they were.
    #[inline(always)]
    fn scale_lanes<const FROM: usize, const TO: usize>(
        &self,
        state: &mut [F::Loose; LANES],
        owed: F::Loose,
        mut sum: F::Loose,
    ) -> F::Loose {
        for (lane, diagonal) in state[FROM..TO].iter_mut().zip(&self.diagonal[FROM..TO]) {
            let tight = F::tighten(*lane + owed);
            sum = sum + F::loosen(tight);
            *lane = F::times_diagonal(tight, diagonal);
        }
        sum
    }
}

/// Each lane becomes a sum of 28, so they must have been tight.
#[inline(always)]
pub fn external<T: Copy + Add<Output = T>>(state: &mut [T; LANES]) {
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
