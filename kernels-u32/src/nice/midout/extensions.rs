//! The third pass marks, for each value of digit k − 1, the residues that it extends with no repeat. That is about
//! half of them. A repeat of a digit from 64 up is left for the join to find.

use cubecl::prelude::*;

use super::buffers::{input, output, scratch};
use super::records::extension;
use super::{Plan, THREADS, residues};
use crate::shader::{Intrinsic, Quad, intrinsic, quad};

/// Brings one of two words' 64 bits to the lowest place.
pub const SHIFT_DOWN: Intrinsic = Intrinsic {
    name_and_mark: None,
    wgsl: include_str!("shift_down.wgsl"),
    cuda: include_str!("shift_down.cu"),
};

fn fours(plan: Plan) -> u32 {
    plan.base.div_ceil(4)
}

pub fn workgroups_per_class(plan: Plan) -> u32 {
    (fours(plan) * plan.residue_room / 32).div_ceil(THREADS)
}

/// A thread takes 32 residues, and four values of the digit.
#[cube]
pub fn mark(
    input: &Array<u32>,
    output: &mut Array<Atomic<u32>>,
    scratch: &mut Array<Quad>,
    #[comptime] plan: Plan,
) {
    let class = input[input::FIRST_PIECE] / plan.base + CUBE_POS_X / comptime!(workgroups_per_class(plan));
    let task = CUBE_POS_X % comptime!(workgroups_per_class(plan)) * THREADS + UNIT_POS;
    let first_digit = task % comptime!(fours(plan)) * 4;
    let word = task / comptime!(fours(plan));
    let count = residues::count(output, class, plan);

    if 32 * word < count {
        let first = scratch::STEPS + class * plan.residue_room + 32 * word;
        let mut repeats = Array::<u32>::new(4usize);
        #[unroll]
        for value in 0..4usize {
            repeats[value] = 0;
        }
        for eight in 0..4u32 {
            #[unroll]
            for residue in 0..8u32 {
                let steps = scratch[(first + 8 * eight + residue) as usize];
                #[unroll]
                for value in 0..4usize {
                    let digits = extension(steps, first_digit + comptime!(value as u32), plan);
                    let seen = from_digit(steps, digits.square) | from_digit(steps, digits.cube);
                    repeats[value] =
                        repeats[value] >> 1 | select(digits.square == digits.cube, 1u32, seen) << 31;
                }
            }
        }
        let listed = u32::MAX.runtime() >> (32 - u32::min(count - 32 * word, 32u32));
        scratch[(start_of_marks(class, first_digit, plan) + word) as usize] = quad(
            and_not(listed, repeats[0]),
            and_not(listed, repeats[1]),
            and_not(listed, repeats[2]),
            and_not(listed, repeats[3]),
        );
    }
    if UNIT_POS == 0 {
        output[output::ENDED].fetch_add(1);
    }
}

#[cube]
fn and_not(left: u32, right: u32) -> u32 {
    left & (right ^ u32::MAX)
}

#[cube]
fn start_of_marks(class: u32, digit: u32, #[comptime] plan: Plan) -> u32 {
    let row = class * comptime!(fours(plan)) + digit / 4;
    comptime!(scratch::extensions(plan)) + row * comptime!(plan.residue_room / 32)
}

/// A bit for each of 32 residues that this piece's digit extends.
#[cube]
pub fn marks(scratch: &Array<Quad>, class: u32, digit: u32, word: u32, #[comptime] plan: Plan) -> u32 {
    let four = scratch[(start_of_marks(class, digit, plan) + word) as usize];
    select(digit & 2 == 0, select(digit & 1 == 0, four[0], four[1]), select(digit & 1 == 0, four[2], four[3]))
}

/// Its lowest bit says whether the residue has this digit, and is 0 for a digit from 64 up.
#[cube]
fn from_digit(steps: Quad, digit: u32) -> u32 {
    intrinsic(steps[0], steps[1], digit)
}
