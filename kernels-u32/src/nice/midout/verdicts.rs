//! The last pass works out every digit of the checked numbers, and tallies them by class.

use cubecl::prelude::*;

use super::buffers::{input, output, scratch};
use super::numbers::{split, whole};
use super::{Plan, THREADS};
use crate::nice::digit_set;
use crate::nice::limbs::{gather, lowest_word};
use crate::shader::Quad;

pub const PIECES_PER_WORKGROUP: u32 = 8;
const COUNT_WORDS: u32 = output::COUNT_WORDS as u32;
/// The workgroup's own copy of the counts.
const TALLY_WORDS: u32 = (output::LIST - output::COUNTS) as u32;
const _: () = assert!(TALLY_WORDS <= THREADS);

#[cube]
pub fn judge(
    input: &Array<u32>,
    output: &mut Array<Atomic<u32>>,
    scratch: &mut Array<Quad>,
    #[comptime] plan: Plan,
) {
    let tally = SharedMemory::<Atomic<u32>>::new(comptime!(THREADS as usize));
    tally[UNIT_POS as usize].store(0);
    sync_cube();

    let workgroups = (input[input::END_PIECE] - input[input::FIRST_PIECE]).div_ceil(PIECES_PER_WORKGROUP);
    let count = u32::min(output[output::CHECKED].load(), scratch::CHECKED_ROOM);
    for slot in range_stepped(CUBE_POS_X * THREADS + UNIT_POS, count, workgroups * THREADS) {
        let entry = scratch[(scratch::CHECKED + slot) as usize];
        let piece = entry[2];
        let powers = whole(input, entry[0], split(entry[1], plan), plan);
        let mut set = digit_set::empty(plan.base);
        gather(&mut set, &powers.square, 0usize, plan.square.digits, plan.base);
        gather(&mut set, &powers.cube, 0usize, plan.cube.digits, plan.base);
        let uniques = digit_set::count(&set, plan.base);

        let checksum = lowest_word(&powers.n, plan.root_limbs, plan.base) * uniques;
        add(&tally, piece / plan.base, checksum);
        if piece == input[input::SAMPLE] {
            add(&tally, comptime!(output::MOST_CLASSES as u32).runtime(), checksum);
        }
        if uniques > input[input::CUTOFF] {
            list(output, entry, uniques);
        }
    }

    sync_cube();
    let total = tally[UNIT_POS as usize].load();
    if UNIT_POS < TALLY_WORDS && total != 0 {
        output[output::COUNTS + UNIT_POS as usize].fetch_add(total);
    }
    if UNIT_POS == 0 {
        output[output::ENDED].fetch_add(1);
    }
}

#[cube]
fn add(tally: &SharedMemory<Atomic<u32>>, class: u32, checksum: u32) {
    tally[(COUNT_WORDS * class + 1) as usize].fetch_add(1);
    tally[(COUNT_WORDS * class + 2) as usize].fetch_add(checksum);
}

#[cube]
fn list(output: &mut Array<Atomic<u32>>, entry: Quad, uniques: u32) {
    let slot = output[output::LISTED].fetch_add(1) as usize;
    if slot < output::LIST_CAPACITY {
        let at = output::LIST + output::ENTRY_WORDS * slot;
        #[unroll]
        for word in 0..3usize {
            output[at + word].store(entry[word]);
        }
        output[at + 3].store(uniques);
    }
}
