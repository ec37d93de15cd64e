//! The partial rounds as linear forms, for `rounds.cu`.
//!
//! Apart from their S-boxes the partial rounds are linear, so every value in them is a linear form of the first
//! state and the S-boxes' outputs so far. The rounds go in blocks of four. Tensor cores work out four forms k0 to k3,
//! which are all that the past adds to a block. Each S-box's input x is scaled so that what is left costs little:
//!
//! ```text
//! x0 = k0
//! x1 = k1 + x0^7
//! x2 = k2 + x1 × (x1^6 + c1)
//! x3 = k3 + x2 × (x2^6 + c2) + c3 × x1
//! ```
//!
//! The forms and the values (x1, x2, x3, x3^7) of the last three blocks decide the whole state. So a window of just
//! those 24 is kept, in place of the first state, and every form is written in terms of that window.

use std::array::from_fn;
use std::ops::{Add, Mul, Sub};

use qp_poseidon_core::Goldilocks;
use qp_poseidon_core::poseidon2::MATRIX_DIAG;

use crate::LANES;
use crate::gpu::biases::FLIP;
use crate::gpu::constants::{Constants, inverse};
use crate::gpu::tables::PARTIAL_ROUNDS;
use crate::walk::external;

/// Of four elements each: three of forms, and then three of values.
pub const TILES: usize = 6;
pub const WINDOW: usize = 4 * TILES;
pub const BLOCKS: usize = PARTIAL_ROUNDS.div_ceil(4);
/// The last block has only two rounds. The kernel puts 1 in this spare place, for the last forms' constants.
const PLACE_OF_ONE: usize = WINDOW - 3;

/// Divides x0. This one makes c3 × 2^64 equal [`SMALL_FACTOR`]: c3 goes with the scale's -336th power, and 21 is the
/// least number for which that has a root.
const FIRST_SCALE: u64 = 0xb128_770b_8d3e_9b6d;
pub const SMALL_FACTOR: u64 = 21;

/// The lanes before the external layer, and then each S-box's output.
const VARIABLES: usize = LANES + PARTIAL_ROUNDS;

/// A coefficient for each variable, and then a constant.
#[derive(Clone, Copy)]
struct Form([Goldilocks; VARIABLES + 1]);

impl Form {
    const ZERO: Self = Self([Goldilocks::ZERO; VARIABLES + 1]);

    fn variable(index: usize) -> Self {
        Self(from_fn(|at| Goldilocks::new((at == index).into())))
    }

    fn constant(value: Goldilocks) -> Self {
        Self::variable(VARIABLES) * value
    }

    /// As the window holds a signed element.
    fn flipped(self) -> Self {
        self + Self::constant(Goldilocks::new(FLIP))
    }
}

impl Add for Form {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(from_fn(|at| self.0[at] + other.0[at]))
    }
}

impl Sub for Form {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(from_fn(|at| self.0[at] - other.0[at]))
    }
}

impl Mul<Goldilocks> for Form {
    type Output = Self;

    fn mul(self, factor: Goldilocks) -> Self {
        Self(self.0.map(|coefficient| coefficient * factor))
    }
}

type State = [Form; LANES];

fn partial_round(mut state: State, output: Form) -> State {
    state[0] = output;
    let total = state.into_iter().fold(Form::ZERO, Add::add);
    from_fn(|lane| state[lane] * Goldilocks::new(MATRIX_DIAG[lane]) + total)
}

/// What lane 0 is in this round and the next three, if their S-boxes give these outputs.
fn inputs_ahead(mut state: State, outputs: [Form; 4]) -> [Form; 4] {
    outputs.map(|output| {
        let input = state[0];
        state = partial_round(state, output);
        input
    })
}

struct Scaling {
    /// What each round's true input is multiplied by.
    factors: [Goldilocks; 4],
    c1: Goldilocks,
    c2: Goldilocks,
    c3: Goldilocks,
}

impl Scaling {
    fn new() -> Self {
        // What an S-box's output adds to the inputs of the next three.
        let after_one = partial_round([Form::ZERO; LANES], Form::variable(0));
        let lags = inputs_ahead(after_one, [Form::ZERO; 4]).map(|input| input.0[0]);
        let mut scales = [Goldilocks::new(FIRST_SCALE); 4];
        for round in 1..4 {
            scales[round] = lags[0] * scales[round - 1].exp7();
        }
        let factors = scales.map(|scale| inverse(scale.as_canonical_u64()));
        let c1 = lags[1] * scales[0].exp7() * factors[2];
        let c2 = lags[1] * scales[1].exp7() * factors[3];
        Self { factors, c1, c2, c3: lags[2] * scales[0].exp7() * factors[3] - c1 * c2 }
    }

    /// k0 to k3, from what the inputs would be if the block's own S-boxes gave nothing.
    fn forms(&self, inputs: [Form; 4]) -> [Form; 4] {
        let [k0, k1, third, fourth] = from_fn(|round| inputs[round] * self.factors[round]);
        let k2 = third - k1 * self.c1;
        [k0, k1, k2, fourth - k2 * self.c2 - k1 * (self.c3 + self.c1 * self.c2)]
    }
}

/// Four forms in terms of the window.
pub struct Step {
    pub coefficients: [[Goldilocks; WINDOW]; 4],
    /// What the tensor cores leave out.
    pub constants: [Goldilocks; 4],
}

/// Gauss-Jordan elimination, with an equation for each variable.
fn in_terms_of(window: &[Form; WINDOW], wanted: &[Form; 4]) -> Step {
    let equation = |at: usize| Vec::from_iter(window.iter().chain(wanted).map(|form| form.0[at]));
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
    let mut step = Step {
        coefficients: [[Goldilocks::ZERO; WINDOW]; 4],
        constants: wanted.map(|form| form.0[VARIABLES]),
    };
    for (place, row) in solved {
        for (form, &coefficient) in row[WINDOW..].iter().enumerate() {
            step.coefficients[form][place] = coefficient;
            step.constants[form] -= coefficient * window[place].0[VARIABLES];
        }
    }
    step
}

pub struct Schedule {
    /// One for each block, and then three for the state after the last, which leave out no constant.
    pub steps: Vec<Step>,
    pub c1: Goldilocks,
    pub c2: Goldilocks,
}

impl Schedule {
    pub fn new() -> Self {
        let scaling = Scaling::new();
        let Scaling { factors, c1, c2, c3 } = scaling;
        let added = Constants::new().after_partial_sbox.map(Form::constant);
        let mut window = from_fn(|place| if place < LANES { Form::variable(place) } else { Form::ZERO });
        let mut state: State = from_fn(|lane| {
            Form(from_fn(|at| Goldilocks::new(if at < LANES { external(lane, at) } else { 0 })))
        });
        let mut steps = Vec::new();

        for block in 0..BLOCKS {
            let rounds = 4 * block..PARTIAL_ROUNDS.min(4 * block + 4);
            let constants = from_fn(|round| added.get(rounds.start + round).copied().unwrap_or(Form::ZERO));
            let mut forms = scaling.forms(inputs_ahead(state, constants));
            let power = |round: usize| Form::variable(LANES + rounds.start + round) * factors[round].exp7();
            let x1 = forms[1] + power(0);
            let values = if rounds.len() == 4 {
                let x2 = forms[2] + power(1) + x1 * c1;
                let x3 = forms[3] + power(2) + x2 * c2 + x1 * c3;
                [x1, x2, x3, power(3)].map(Form::flipped)
            } else {
                // The window needs four forms all the same, and the state's last lanes are the last to be read.
                forms[2..].copy_from_slice(&state[LANES - 2..]);
                [x1.flipped(), Form::constant(Goldilocks::new(1)), Form::ZERO, power(1).flipped()]
            };

            let step = in_terms_of(&window, &forms);
            let computed = from_fn(|at| forms[at] - Form::constant(step.constants[at]));
            replace_tiles(&mut window, block % 3, computed, values);
            steps.push(step);
            for round in rounds {
                state = partial_round(state, Form::variable(LANES + round) + added[round]);
            }
        }

        // Four lanes of the last state take the place of a block's eight elements, so the window shrinks.
        for (tile, lanes) in state.as_chunks().0.iter().enumerate() {
            let lanes = lanes.map(Form::flipped);
            let mut step = in_terms_of(&window, &lanes);
            for (coefficients, constant) in step.coefficients.iter_mut().zip(&mut step.constants) {
                coefficients[PLACE_OF_ONE] = std::mem::replace(constant, Goldilocks::ZERO);
            }
            replace_tiles(&mut window, tile, lanes, [Form::ZERO; 4]);
            steps.push(step);
        }
        Self { steps, c1, c2 }
    }
}

fn replace_tiles(window: &mut [Form; WINDOW], tile: usize, forms: [Form; 4], values: [Form; 4]) {
    window[4 * tile..][..4].copy_from_slice(&forms);
    window[LANES + 4 * tile..][..4].copy_from_slice(&values);
}
