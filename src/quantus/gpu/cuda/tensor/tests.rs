//! The tables, used as the kernel uses them, for one hash.

use qp_poseidon_core::poseidon2::MATRIX_DIAG;

use super::forms::WINDOW;
use super::*;
use crate::LANES;
use crate::gpu::constants::{Constants, inverse};
use crate::walk::external;

fn on_tensor_cores(step: &Step, window: &[u64; WINDOW]) -> [Goldilocks; 4] {
    let mut sums = [[0u64; 8]; 4];
    let mut most = sums;
    for (at, word) in fragments(step).into_iter().enumerate() {
        let (tile, half, quad, element) = (at / 256, at / 128 % 2, at / 16 % 8, at / 4 % 4);
        let sum = 4 * half + at / 2 % 2 * 2 + quad % 2;
        let bytes = &window[4 * tile + element].to_le_bytes()[at % 2 * 4..];
        for (weight, &byte) in word.to_le_bytes().into_iter().zip(bytes) {
            sums[quad / 2][sum] += u64::from(weight) * u64::from(byte);
            most[quad / 2][sum] += u64::from(weight) * 255;
        }
    }
    // Two sums make a column, which then gains up to 2^16 and a carry.
    assert!(most.as_flattened().chunks(2).all(|two| two[0] + (two[1] << 8) < (1 << 32) - (1 << 17)));
    sums.map(|sums| {
        let term = |at: usize| Goldilocks::new(sums[at]) * Goldilocks::new(1 << (8 * at));
        (0..6).map(term).sum::<Goldilocks>() - term(6) - term(7)
    })
}

fn one_at_a_time(first: &[u64]) -> [Goldilocks; LANES] {
    let mut state: [Goldilocks; LANES] = from_fn(|lane| {
        (0..LANES).map(|at| Goldilocks::new(external(lane, at)) * Goldilocks::new(first[at])).sum()
    });
    for constant in Constants::new().after_partial_sbox {
        state[0] = state[0].exp7() + constant;
        let total: Goldilocks = state.into_iter().sum();
        state = from_fn(|lane| state[lane] * Goldilocks::new(MATRIX_DIAG[lane]) + total);
    }
    state
}

#[test]
fn the_tables_give_what_the_rounds_give_one_at_a_time() {
    let Schedule { steps, c1, c2 } = Schedule::new();
    let c3 = Goldilocks::new(SMALL_FACTOR) * inverse(RADIX);
    let flip = Goldilocks::new(FLIP);
    let mut random = fastrand::Rng::with_seed(7);
    assert_eq!(
        Vec::from_iter(steps.iter().map(|step| tiles_in(step).count_ones())),
        [3, 4, 5, 6, 6, 6, 6, 5, 4]
    );

    for case in 0..10 {
        let mut window: [u64; WINDOW] = from_fn(|_| if case == 0 { u64::MAX } else { random.u64(..) });
        let expected = one_at_a_time(&window[..LANES]);
        for (block, step) in steps[..BLOCKS].iter().enumerate() {
            let forms = on_tensor_cores(step, &window);
            let k: [Goldilocks; 4] = from_fn(|at| forms[at] + step.constants[at]);
            let x1 = k[1] + k[0].exp7();
            let x2 = k[2] + x1.exp7() + c1 * x1;
            let x3 = k[3] + x2.exp7() + c2 * x2 + c3 * x1;
            let values = if block < BLOCKS - 1 {
                [x1, x2, x3, x3.exp7()].map(|value| value + flip)
            } else {
                [x1 + flip, Goldilocks::new(1), Goldilocks::ZERO, x1.exp7() + flip]
            };
            window[block % 3 * 4..][..4].copy_from_slice(&forms.map(|it| it.as_canonical_u64()));
            window[LANES + block % 3 * 4..][..4].copy_from_slice(&values.map(|it| it.as_canonical_u64()));
        }
        for (tile, step) in steps[BLOCKS..].iter().enumerate() {
            let lanes = on_tensor_cores(step, &window);
            assert_eq!(lanes.map(|lane| lane - flip), expected[4 * tile..][..4]);
            window[4 * tile..][..4].copy_from_slice(&lanes.map(|it| it.as_canonical_u64()));
        }
    }
}
