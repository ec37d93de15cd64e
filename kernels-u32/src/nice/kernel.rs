//! The kernel's entry point and its inner loop.

use cubecl::prelude::*;

use super::buffers::{input, output};
use super::digit_set::{self, Tables};
use super::plan::Plan;
use super::seed::seed;
use super::words::{add, add_digit};
use super::{HISTOGRAM_COPIES, RUN, SAMPLE_SIZE, THREADS};

#[cube]
pub fn search(input: &Array<u32>, output: &mut Array<Atomic<u32>>, #[comptime] plan: Plan) {
    let tables = Tables::fill(plan);
    let counters = comptime!(plan.base * HISTOGRAM_COPIES);
    let histogram = SharedMemory::<Atomic<u32>>::new(comptime!(counters as usize));
    for counter in range_stepped(UNIT_POS, counters, THREADS) {
        histogram[counter as usize].store(0);
    }
    sync_cube();

    let slice = CUBE_POS_X * HISTOGRAM_COPIES + UNIT_POS % HISTOGRAM_COPIES;
    let first = slice * SAMPLE_SIZE + UNIT_POS / HISTOGRAM_COPIES * RUN;
    if first < input[input::SIZE] {
        search_run(input, output, &tables, &histogram, first, plan);
    }
    sync_cube();

    if UNIT_POS < plan.base {
        report_bin(input, output, &histogram, UNIT_POS);
    }
}

#[cube]
fn search_run(
    input: &Array<u32>,
    output: &mut Array<Atomic<u32>>,
    tables: &Tables,
    histogram: &SharedMemory<Atomic<u32>>,
    first: u32,
    #[comptime] plan: Plan,
) {
    let cutoff = input[input::CUTOFF];
    let steps = u32::min(RUN, input[input::SIZE] - first);
    let mut step = 0u32;
    let mut best = 0u32;

    // The differences are kept up to date in their low digits only. About one run in 3,000 carries out
    // of those, and goes round again from a fresh seed.
    while step < steps {
        let mut state = seed(input, first + step, plan);
        let mut high = digit_set::union(&state.square.high, &state.cube.high, plan.base);
        loop {
            let mut seen = digit_set::empty(plan.base);
            digit_set::copy(&mut seen, &high, plan.base);
            tables.insert_all(&mut seen, &state.square.low, plan.square.moving, plan);
            tables.insert_all(&mut seen, &state.cube.low, plan.cube.moving, plan);
            let uniques = digit_set::count(&seen, plan.base);

            histogram[((uniques - 1) * HISTOGRAM_COPIES + UNIT_POS % HISTOGRAM_COPIES) as usize].fetch_add(1);
            best = u32::max(best, uniques * RUN + step);
            if uniques > cutoff {
                list(output, first + step, uniques);
            }

            let square_carry = add(&mut state.square.low, &state.square.step, plan.square.moving, plan);
            let cube_carry = add(&mut state.cube.low, &state.cube.step, plan.cube.moving, plan);
            let outgrown = add(&mut state.cube.step, &state.cube_acceleration, plan.cube_step_moving, plan)
                | add_digit(&mut state.square.step, 2u32, plan)
                | add_digit(&mut state.cube_acceleration, 6u32, plan);
            step += 1;

            if square_carry | cube_carry | outgrown | u32::cast_from(step == steps) != 0 {
                if outgrown != 0 || step == steps {
                    break;
                }
                if square_carry != 0 {
                    digit_set::copy(&mut state.square.high, &state.square.high_after_carry, plan.base);
                }
                if cube_carry != 0 {
                    digit_set::copy(&mut state.cube.high, &state.cube.high_after_carry, plan.base);
                }
                let changed = digit_set::union(&state.square.high, &state.cube.high, plan.base);
                digit_set::copy(&mut high, &changed, plan.base);
            }
        }
    }
    // Threads race to write here, and any winner will do.
    output[output::WITNESSES + (best / RUN - 1) as usize].store(first + best % RUN);
}

#[cube]
fn list(output: &mut Array<Atomic<u32>>, offset: u32, uniques: u32) {
    let slot = output[output::LISTED].fetch_add(1) as usize;
    if slot < output::LIST_CAPACITY {
        output[output::LIST + 2 * slot].store(offset);
        output[output::LIST + 2 * slot + 1].store(uniques);
    }
}

#[cube]
fn report_bin(
    input: &Array<u32>,
    output: &mut Array<Atomic<u32>>,
    histogram: &SharedMemory<Atomic<u32>>,
    bin: u32,
) {
    let mut total = 0u32;
    for turn in 0..HISTOGRAM_COPIES {
        // Each thread starts at another copy, and so in another memory bank.
        let copy = (bin + turn) % HISTOGRAM_COPIES;
        let count = histogram[(bin * HISTOGRAM_COPIES + copy) as usize].load();
        total += count;
        if CUBE_POS_X * HISTOGRAM_COPIES + copy == input[input::SAMPLE] {
            output[output::SAMPLE_BINS + bin as usize].store(count);
        }
    }
    if total > 0 {
        output[output::BINS + bin as usize].fetch_add(total);
    }
}
