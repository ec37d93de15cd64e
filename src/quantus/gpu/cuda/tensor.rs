//! The tables of `tensor.cu`.
//!
//! Apart from their S-boxes the partial rounds are linear, so every value in them is a linear form of the first
//! state and the S-boxes' outputs so far. The rounds go in blocks of four. Tensor cores work out a block's S-box
//! inputs, but for what the block's own outputs add, which are the [`lags`].
//!
//! The inputs and outputs of the last three blocks decide the whole state. So a window of just those 24 values is
//! kept, in place of the first state, and every form is written in terms of that window.

use std::array::from_fn;

use qp_poseidon_core::Goldilocks;
use qp_poseidon_core::poseidon2::MATRIX_DIAG;

use crate::LANES;
use crate::gpu::constants::inverse;
use crate::gpu::tables::PARTIAL_ROUNDS;
use crate::walk::external;

/// Of four elements each: three of inputs, and then three of outputs.
pub const TILES: usize = 6;
const WINDOW: usize = 4 * TILES;
const BLOCKS: usize = PARTIAL_ROUNDS.div_ceil(4);
/// The lanes before the external layer, and then each S-box's output.
const VARIABLES: usize = LANES + PARTIAL_ROUNDS;

type Form = [Goldilocks; VARIABLES];
/// Four forms, each by its coefficient for every place in the window.
type Step = [[Goldilocks; WINDOW]; 4];

const NOTHING: Form = [Goldilocks::ZERO; VARIABLES];

/// Past the last variable, it is nothing.
fn variable(index: usize) -> Form {
    from_fn(|at| Goldilocks::new((at == index).into()))
}

fn partial_round(mut state: [Form; LANES], output: Form) -> [Form; LANES] {
    state[0] = output;
    let total: Form = from_fn(|at| state.iter().map(|lane| lane[at]).sum());
    from_fn(|lane| from_fn(|at| state[lane][at] * Goldilocks::new(MATRIX_DIAG[lane]) + total[at]))
}

/// What lane 0 would be in this round and the next three, if their S-boxes gave nothing.
fn inputs_ahead(mut state: [Form; LANES]) -> [Form; 4] {
    from_fn(|_| {
        let input = state[0];
        state = partial_round(state, NOTHING);
        input
    })
}

/// What an S-box's output adds to the inputs of the next three.
pub fn lags() -> [u64; 3] {
    let inputs = inputs_ahead(partial_round([NOTHING; LANES], variable(0)));
    from_fn(|lag| inputs[lag][0].as_canonical_u64())
}

/// Gauss-Jordan elimination, with an equation for each variable.
fn in_terms_of(window: &[Form; WINDOW], wanted: &[Form]) -> Step {
    let equation = |at: usize| Vec::from_iter(window.iter().chain(wanted).map(|form| form[at]));
    let mut open = Vec::from_iter((0..VARIABLES).map(equation));
    let mut solved: Vec<(usize, Vec<Goldilocks>)> = Vec::new();
    for place in 0..WINDOW {
        let Some(found) = open.iter().position(|row| row[place] != Goldilocks::ZERO) else { continue };
        let row = open.swap_remove(found);
        let scale = inverse(row[place].as_canonical_u64());
        let pivot = Vec::from_iter(row.into_iter().map(|it| it * scale));
        for row in open.iter_mut().chain(solved.iter_mut().map(|(_, row)| row)) {
            let factor = row[place];
            row.iter_mut().zip(&pivot).for_each(|(it, &by)| *it -= factor * by);
        }
        solved.push((place, pivot));
    }
    let mut step = [[Goldilocks::ZERO; WINDOW]; 4];
    for (place, row) in solved {
        step.iter_mut().zip(&row[WINDOW..]).for_each(|(form, &coefficient)| form[place] = coefficient);
    }
    step
}

/// One for each block, and then three for the state after the last.
fn steps() -> Vec<Step> {
    let mut window: [Form; WINDOW] = from_fn(|place| if place < LANES { variable(place) } else { NOTHING });
    let mut state: [Form; LANES] =
        from_fn(|lane| from_fn(|at| Goldilocks::new(if at < LANES { external(lane, at) } else { 0 })));
    let mut steps = Vec::new();
    for block in 0..BLOCKS {
        let inputs = inputs_ahead(state);
        let outputs: [Form; 4] = from_fn(|round| variable(LANES + 4 * block + round));
        steps.push(in_terms_of(&window, &inputs));
        window[block % 3 * 4..][..4].copy_from_slice(&inputs);
        window[LANES + block % 3 * 4..][..4].copy_from_slice(&outputs);
        state = outputs.into_iter().take(PARTIAL_ROUNDS - 4 * block).fold(state, partial_round);
    }
    steps.extend(state.chunks(4).map(|lanes| in_terms_of(&window, lanes)));
    steps
}

/// The second operands of `mma.m16n8k32`, by step, tile, half of the result, and thread. Byte j of an element is
/// multiplied by the coefficient times 2^(8j), whose eight bytes go to eight sums.
pub fn fragments() -> Vec<u32> {
    let mut words = Vec::new();
    for (step, tile) in steps().iter().flat_map(|step| (0..TILES).map(move |tile| (step, tile))) {
        for (half, thread) in (0..2).flat_map(|half| (0..32).map(move |thread| (half, thread))) {
            let (quad, element) = (thread / 4, thread % 4);
            let coefficient = step[quad / 2][4 * tile + element];
            words.extend([(0, 0), (0, 4), (1, 0), (1, 4)].map(|(column, first_byte)| {
                let sum = 4 * half + 2 * column + quad % 2;
                let shifted = |byte: usize| coefficient * Goldilocks::new(1 << (8 * (first_byte + byte)));
                u32::from_le_bytes(from_fn(|byte| shifted(byte).as_canonical_u64().to_le_bytes()[sum]))
            }));
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As tensor cores would, for one hash.
    fn forms(fragments: &[u32], window: &[u64; WINDOW]) -> [Goldilocks; 4] {
        let mut sums = [[0u64; 8]; 4];
        for (at, word) in fragments.iter().enumerate() {
            let (tile, half, quad, element) = (at / 256, at / 128 % 2, at / 16 % 8, at / 4 % 4);
            let bytes = &window[4 * tile + element].to_le_bytes()[at % 2 * 4..];
            let products =
                word.to_le_bytes().into_iter().zip(bytes).map(|(a, &b)| u64::from(a) * u64::from(b));
            sums[quad / 2][4 * half + at / 2 % 2 * 2 + quad % 2] += products.sum::<u64>();
        }
        assert!(sums.as_flattened().chunks(2).all(|two| two[0] + (two[1] << 8) < 1 << 32));
        sums.map(|sums| (0..8).map(|at| Goldilocks::new(sums[at]) * Goldilocks::new(1 << (8 * at))).sum())
    }

    #[test]
    fn the_tables_give_what_the_rounds_give_one_at_a_time() {
        let (fragments, lags, mut random) = (fragments(), lags(), fastrand::Rng::with_seed(7));
        let step = |index: usize| fragments.chunks(TILES * 256).nth(index).unwrap();
        assert!(lags[1] < 32, "the kernel takes it for a small factor");
        for case in 0..20 {
            let mut element = || if case == 0 { u64::MAX } else { random.u64(..) };
            let mut window: [u64; WINDOW] = from_fn(|place| if place < LANES { element() } else { 0 });
            let mut plain: [Goldilocks; LANES] = from_fn(|lane| {
                (0..LANES).map(|at| Goldilocks::new(external(lane, at)) * Goldilocks::new(window[at])).sum()
            });
            for block in 0..BLOCKS {
                let (inputs, mut outputs) = (forms(step(block), &window), [0; 4]);
                for round in 0..4.min(PARTIAL_ROUNDS - 4 * block) {
                    let earlier = outputs[..round].iter().rev().zip(lags);
                    let added = earlier.map(|(&output, lag)| Goldilocks::new(output) * Goldilocks::new(lag));
                    assert_eq!(inputs[round] + added.sum::<Goldilocks>(), plain[0]);
                    outputs[round] = element();
                    plain[0] = Goldilocks::new(outputs[round]);
                    let total: Goldilocks = plain.into_iter().sum();
                    plain = from_fn(|lane| plain[lane] * Goldilocks::new(MATRIX_DIAG[lane]) + total);
                }
                window[block % 3 * 4..][..4].copy_from_slice(&inputs.map(|it| it.as_canonical_u64()));
                window[LANES + block % 3 * 4..][..4].copy_from_slice(&outputs);
            }
            assert_eq!([0, 1, 2].map(|tile| forms(step(BLOCKS + tile), &window)).as_flattened(), plain);
        }
    }
}
