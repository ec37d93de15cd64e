//! The round constants, moved to where the kernel adds them for nothing: into the last multiplication of an
//! S-box.

use std::array::from_fn;

use qp_poseidon_core::Goldilocks;
use qp_poseidon_core::poseidon2::{
    INITIAL_EXTERNAL_CONSTANTS as INITIAL, INTERNAL_CONSTANTS as INTERNAL, MATRIX_DIAG,
    TERMINAL_EXTERNAL_CONSTANTS as TERMINAL,
};

use crate::LANES;
use crate::gpu::tables::PARTIAL_ROUNDS;

/// The external layers are numbered from 1, which ends the first round.
pub const LAYERS: usize = 17;
/// No S-boxes follow this one.
pub const SECOND_OPENING_LAYER: usize = 8;
/// The partial rounds come before these layers' S-boxes.
pub const AFTER_PARTIAL_ROUNDS: [usize; 2] = [4, 13];

type State = [Goldilocks; LANES];

pub struct Constants {
    pub before_layer: Vec<State>,
    pub after_partial_sbox: [Goldilocks; PARTIAL_ROUNDS],
}

impl Constants {
    pub fn new() -> Self {
        let (before_partial_rounds, after_partial_sbox) = of_partial_rounds();
        let full =
            |rounds: &[[u64; LANES]]| Vec::from_iter(rounds.iter().map(|round| round.map(Goldilocks::new)));
        let permutation = [full(&INITIAL), vec![before_partial_rounds], full(&TERMINAL[1..])].concat();
        // The last block is the terminator and one element of padding.
        let last_block = from_fn(|lane| Goldilocks::new((lane < 2).into()));
        let after_layer = [&permutation[1..], &[last_block], &permutation, &[[Goldilocks::ZERO; LANES]]];

        let mut before_layer = Vec::from_iter(after_layer.concat().into_iter().map(undo_external));
        let earlier = undo_external(before_layer[SECOND_OPENING_LAYER]);
        for (constant, more) in before_layer[SECOND_OPENING_LAYER - 1].iter_mut().zip(earlier) {
            *constant += more;
        }
        Self { before_layer, after_partial_sbox }
    }
}

/// Working backwards through the internal matrix finds what each S-box must add, and the offsets that the other lanes
/// must start with, for every round to meet its own constant and the next full round its twelve.
fn of_partial_rounds() -> (State, [Goldilocks; PARTIAL_ROUNDS]) {
    let mut offsets = TERMINAL[0].map(Goldilocks::new);
    let mut after_sbox = [Goldilocks::ZERO; PARTIAL_ROUNDS];
    let undo_diagonal = MATRIX_DIAG.map(inverse);
    let undo_sum =
        inverse((undo_diagonal.into_iter().sum::<Goldilocks>() + Goldilocks::new(1)).as_canonical_u64());
    for round in (0..PARTIAL_ROUNDS).rev() {
        let total = (0..LANES).map(|lane| offsets[lane] * undo_diagonal[lane]).sum::<Goldilocks>() * undo_sum;
        offsets = from_fn(|lane| (offsets[lane] - total) * undo_diagonal[lane]);
        after_sbox[round] = std::mem::replace(&mut offsets[0], Goldilocks::new(INTERNAL[round]));
    }
    (offsets, after_sbox)
}

/// The layer adds the sum of the three groups to each, after a circulant matrix whose inverse this begins.
fn undo_external(state: State) -> State {
    const TIMES_35: [i64; 4] = [-4, 3, -11, 17];
    let signed = |value: i64| Goldilocks::new((value + 35) as u64) - Goldilocks::new(35);
    let scale = inverse(4 * 35);
    let unsummed: State = from_fn(|lane| {
        let across: Goldilocks = state[lane % 4..].iter().step_by(4).copied().sum();
        Goldilocks::new(4) * state[lane] - across
    });
    from_fn(|lane| {
        let term = |by: usize| signed(TIMES_35[by]) * unsummed[lane / 4 * 4 + (lane + by) % 4];
        (0..4).map(term).sum::<Goldilocks>() * scale
    })
}

/// x^(p - 2)
pub fn inverse(x: u64) -> Goldilocks {
    const EXPONENT: u64 = 0xffff_fffe_ffff_ffff;
    (0..64).rev().fold(Goldilocks::new(1), |power, bit| {
        power * power * Goldilocks::new(if EXPONENT >> bit & 1 == 1 { x } else { 1 })
    })
}
