//! The final test, on every digit of the numbers that the filters have let through, and the piece's tally.

use cubecl::prelude::*;

use super::Plan;
use super::buffers::{input, output};
use super::powers::{Place, whole};
use crate::nice::digit_set;
use crate::nice::limbs::{gather, lowest_word};

#[derive(CubeType)]
pub struct Judge {
    tally: SharedMemory<Atomic<u32>>,
}

/// The whole workgroup must open and close it, and meet at a barrier before and after judging.
#[cube]
impl Judge {
    pub fn open() -> Judge {
        let tally = SharedMemory::<Atomic<u32>>::new(2usize);
        if UNIT_POS < 2 {
            tally[UNIT_POS as usize].store(0);
        }
        Judge { tally }
    }

    pub fn judge(
        &self,
        input: &Array<u32>,
        output: &mut Array<Atomic<u32>>,
        place: Place,
        #[comptime] plan: Plan,
    ) {
        let powers = whole(input, place, plan);
        let mut set = digit_set::empty(plan.base);
        gather(&mut set, &powers.square, 0usize, plan.low_digits, plan.base);
        gather(&mut set, &powers.cube, 0usize, plan.low_digits, plan.base);
        gather(&mut set, &powers.square, plan.square.high_from, plan.square.digits, plan.base);
        gather(&mut set, &powers.cube, plan.cube.high_from, plan.cube.digits, plan.base);
        let skipped = comptime!(plan.square.high_from + plan.cube.high_from - 2 * plan.low_digits);
        let has_no_repeat = digit_set::count(&set, plan.base) == comptime!(plan.base - skipped as u32);

        if has_no_repeat && is_in_field(input, &powers.n, plan) {
            gather(&mut set, &powers.square, plan.low_digits, plan.square.high_from, plan.base);
            gather(&mut set, &powers.cube, plan.low_digits, plan.cube.high_from, plan.base);
            let uniques = digit_set::count(&set, plan.base);
            self.tally[0].fetch_add(1);
            self.tally[1].fetch_add(lowest_word(&powers.n, plan.root_limbs, plan.base) * uniques);
            if uniques > input[input::CUTOFF] {
                list(output, place, uniques);
            }
        }
    }

    pub fn close(&self, input: &Array<u32>, output: &mut Array<Atomic<u32>>) {
        if UNIT_POS < 2 {
            let total = self.tally[UNIT_POS as usize].load();
            output[output::TALLY + UNIT_POS as usize].fetch_add(total);
            if CUBE_POS_X == input[input::SAMPLE] {
                output[output::SAMPLE_TALLY + UNIT_POS as usize].store(total);
            }
        }
        if UNIT_POS == 0 {
            output[output::PIECES].fetch_add(1);
        }
    }
}

/// Two subtractions, of which only the borrows matter.
#[cube]
fn is_in_field(input: &Array<u32>, n: &Array<u32>, #[comptime] plan: Plan) -> bool {
    let mut is_before = 0u32;
    let mut is_after = 0u32;
    #[unroll]
    for limb in 0..plan.root_limbs {
        is_before = u32::cast_from(n[limb] < input[input::FIRST + limb] + is_before);
        is_after = u32::cast_from(input[input::LAST + limb] < n[limb] + is_after);
    }
    is_before | is_after == 0
}

#[cube]
fn list(output: &mut Array<Atomic<u32>>, place: Place, uniques: u32) {
    let slot = output[output::LISTED].fetch_add(1) as usize;
    if slot < output::LIST_CAPACITY {
        let at = output::LIST + output::ENTRY_WORDS * slot;
        output[at].store(CUBE_POS_X);
        output[at + 1].store(place.top);
        output[at + 2].store(place.middle);
        output[at + 3].store(place.low);
        output[at + 4].store(uniques);
    }
}
