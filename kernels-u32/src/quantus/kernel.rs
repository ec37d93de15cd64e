//! The kernel's entry point: one nonce a thread, and no early exit.

use cubecl::prelude::*;

use super::buffers::{input, output};
use super::field::{Element, Words, canonical, element, sbox};
use super::permutation::{external, finish_sponge, load};
use super::{LANES, NONCES_PER_WORKGROUP, Plan, SAMPLE_SIZE};

#[cube]
pub fn search(input: &Array<u32>, output: &mut Array<Atomic<u32>>, #[comptime] plan: Plan) {
    let totals = SharedMemory::<Atomic<u32>>::new(2usize);
    if UNIT_POS < 2 {
        totals[UNIT_POS as usize].store(0);
    }
    sync_cube();

    let offset = CUBE_POS_X * NONCES_PER_WORKGROUP + UNIT_POS;
    if offset < input[input::SIZE] {
        let top = top_of_hash(input, input[input::COUNTER] + offset, plan);
        totals[output::HASHES].fetch_add(1);
        totals[output::CHECKSUM].fetch_add(top.high + top.low);
        if offset / SAMPLE_SIZE == input[input::SAMPLE] {
            output[output::SAMPLE_CHECKSUM].fetch_add(top.high + top.low);
        }
        let target_high = input[input::TARGET];
        if top.high < target_high || top.high == target_high && top.low <= input[input::TARGET + 1] {
            let slot = output[output::LISTED].fetch_add(1) as usize;
            if slot < output::LIST_CAPACITY {
                output[output::LIST + slot].store(offset);
            }
        }
    }
    sync_cube();

    if UNIT_POS < 2 {
        output[UNIT_POS as usize].fetch_add(totals[UNIT_POS as usize].load());
    }
}

fn slope(plan: Plan, lane: usize) -> i32 {
    plan.slopes[lane]
}

#[cube]
fn top_of_hash(input: &Array<u32>, counter: u32, #[comptime] plan: Plan) -> Words {
    // A consecutive nonce counts big-endian, and the hash reads it little-endian.
    let coordinate = if comptime!(plan.on_line) { counter } else { swap_bytes(counter) };
    let limbs = element(i32::cast_from(coordinate & 0xff_ffff), i32::cast_from(coordinate >> 24), 0i32, 0i32);

    let mut state = Array::<Element>::new(LANES);
    #[unroll]
    for lane in 0..LANES {
        let slope = comptime!(slope(plan, lane));
        state[lane] = load(input, comptime!(input::OPENING_STATE + 3 * lane)) + limbs * Element::new(slope);
        // On the line, the host has done the first round's S-boxes for the ten lanes that do not move.
        if comptime!(plan.on_line && slope != 0) {
            state[lane] = sbox(state[lane], plan.arithmetic);
        }
    }
    if comptime!(plan.on_line) {
        external(&mut state);
    }
    finish_sponge(&mut state, input, comptime!(u32::from(plan.on_line)), plan);

    // The lane is written little-endian, and the hash is read big-endian.
    let lane = canonical(state[0]);
    Words { high: swap_bytes(lane.low), low: swap_bytes(lane.high) }
}

#[cube]
fn swap_bytes(word: u32) -> u32 {
    word << 24 | (word & 0xff00) << 8 | (word >> 8) & 0xff00 | word >> 24
}
