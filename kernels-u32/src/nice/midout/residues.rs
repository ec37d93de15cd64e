//! The second pass lists the residues modulo b^(k−1) whose powers' lowest digits have no repeat, by class. Few
//! lows pass, so a workgroup gathers those first, and no thread idles while their records are made.

use cubecl::prelude::*;

use super::buffers::{input, output, scratch};
use super::numbers::{Low, Powers, lowest, split};
use super::records::{pack_lines, pack_steps};
use super::sums::{Sums, hidden_one};
use super::{Plan, THREADS};
use crate::nice::digit_set;
use crate::nice::limbs::digit;
use crate::nice::list::Length;
use crate::shader::Quad;

/// If all of a workgroup's lows passed, they would still fit in its memory.
const MOST_TURNS: u32 = 14;

/// A class's lows lie in lines of b². Down a column, their first limb stays the same.
fn lines(plan: Plan) -> u32 {
    plan.lows().div_ceil(plan.classes() * plan.radix())
}

fn workgroups_across(plan: Plan) -> u32 {
    plan.radix().div_ceil(THREADS)
}

fn workgroups_down(plan: Plan) -> u32 {
    lines(plan).div_ceil(MOST_TURNS)
}

pub fn workgroups_per_class(plan: Plan) -> u32 {
    workgroups_across(plan) * workgroups_down(plan)
}

#[cube]
pub fn list(
    input: &Array<u32>,
    output: &mut Array<Atomic<u32>>,
    scratch: &mut Array<Quad>,
    #[comptime] plan: Plan,
) {
    let classes = comptime!(plan.classes());
    let radix = comptime!(plan.radix());
    let turns = comptime!(lines(plan).div_ceil(workgroups_down(plan)));
    let class = input[input::FIRST_PIECE] / plan.base + CUBE_POS_X / comptime!(workgroups_per_class(plan));
    let within = CUBE_POS_X % comptime!(workgroups_per_class(plan));
    let column = within % comptime!(workgroups_across(plan)) * THREADS + UNIT_POS;
    let first_line = within / comptime!(workgroups_across(plan)) * turns;
    let mut places = SharedMemory::<u32>::new(comptime!((turns * THREADS) as usize));
    let length = Length::open();
    sync_cube();

    let in_first_line = split(class + classes * column, plan);
    let lines_in_column = (comptime!(plan.lows() / radix + classes - 1) - in_first_line.second) / classes;
    if column < radix {
        for line in first_line..u32::min(first_line + turns, lines_in_column) {
            let low = Low { first: in_first_line.first, second: in_first_line.second + classes * line };
            let set = digits(input, &lowest(input, low, comptime!(plan.residue_digits - 1), plan), plan);
            if digit_set::count(&set, plan.base) == comptime!(2 * plan.residue_digits as u32 - 2) {
                places[length.take_slot() as usize] = line * radix + column;
            }
        }
    }

    for turn in range_stepped(UNIT_POS, length.close(), THREADS) {
        let place = places[turn as usize];
        let powers =
            lowest(input, split(class + classes * place, plan), comptime!(plan.residue_digits + 2), plan);
        let set = digits(input, &powers, plan);
        let slot = output[output::RESIDUES + class as usize].fetch_add(1);
        if slot < plan.residue_room {
            let at = class * plan.residue_room + slot;
            scratch[(scratch::STEPS + at) as usize] = pack_steps(&powers, &set, plan);
            scratch[(comptime!(scratch::lines(plan)) + at) as usize] = pack_lines(&powers, &set, place, plan);
        } else {
            output[output::OVERFLOWED].store(1);
        }
    }
    if UNIT_POS == 0 {
        output[output::ENDED].fetch_add(1);
    }
}

/// How many of a class have records.
#[cube]
pub fn count(output: &Array<Atomic<u32>>, class: u32, #[comptime] plan: Plan) -> u32 {
    u32::min(output[output::RESIDUES + class as usize].load(), plan.residue_room)
}

/// Both powers' lowest k − 1. A repeat leaves the set's count short.
#[cube]
fn digits(input: &Array<u32>, powers: &Powers, #[comptime] plan: Plan) -> Array<u32> {
    let mut sums = Sums::new(hidden_one(input));
    #[unroll]
    for position in 0..comptime!(plan.residue_digits - 1) {
        sums.add(digit(&powers.square, position, plan.base), plan.base);
        sums.add(digit(&powers.cube, position, plan.base), plan.base);
    }
    sums.set(plan.base)
}
