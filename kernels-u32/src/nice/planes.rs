//! Counts a block of 32 numbers at a time, so that a digit costs one atomic OR and nothing more.
//!
//! A thread has a *plane* in workgroup memory for each digit value: a word whose bit t says that the
//! block's number t has that digit. Adding up the planes bit by bit ([`Counts`]) then counts the distinct
//! digits of all 32. A thread's planes lie in one memory bank, so no two threads ever collide.

use cubecl::prelude::*;

use super::THREADS;
use super::plan::{Plan, Variant};
use super::report::{self, Memory, Run};
use super::stepper::Stepper;
use super::words::{DIGITS_PER_WORD, from_digit};
use crate::shader::{Intrinsic, intrinsic};

/// There is a plane for every 6-bit value, so that a compiler can drop its bounds checks.
pub const ROWS: u32 = 64;
const BLOCK: u32 = 32;
/// Where a thread's plane for one of a word's digits lies: that byte × `THREADS` + the thread.
pub const PLANE_INDEX: Intrinsic =
    Intrinsic { wgsl: include_str!("plane_index.wgsl"), cuda: include_str!("plane_index.cu") };
const _: () = assert!(THREADS == 64);
/// Enough to count to `ROWS`.
const COUNT_BITS: usize = 7;

#[cube]
pub fn search(
    output: &mut Array<Atomic<u32>>,
    memory: &Memory,
    stepper: &mut Stepper,
    run: Run,
    #[comptime] plan: Plan,
) {
    // Two bins share a word, which saves registers.
    let bin_words = comptime!(plan.base.div_ceil(2) as usize);
    let mut bins = Array::<u32>::new(bin_words);
    #[unroll]
    for word in 0..bin_words {
        bins[word] = 0;
    }

    let mut best = 0u32;
    for first_step in range_stepped(0, run.steps, BLOCK) {
        mark_block(memory, stepper, plan);
        let counts = Counts::take(memory, plan.base);
        let size = u32::min(BLOCK, run.steps - first_step);
        let wanted = u32::MAX.runtime() >> (BLOCK - size);

        #[unroll]
        for bin in 0..plan.base {
            let numbers = counts.equal_to(comptime!(bin + 1), wanted).count_ones();
            bins[comptime!(bin as usize / 2)] += numbers << comptime!(bin % 2 * 16);
        }
        let leader = counts.leader(wanted);
        let most = counts.of(leader);
        best = u32::max(best, report::score(most, first_step + leader));
        if most > run.cutoff {
            for number in 0..size {
                run.list(output, first_step + number, counts.of(number));
            }
        }
    }
    run.witness(output, best);

    // Once everyone's planes are clear, the memory becomes the histogram.
    sync_cube();
    #[unroll]
    for bin in 0..plan.base {
        let numbers = bins[comptime!(bin as usize / 2)] >> comptime!(bin % 2 * 16) & 0xffff;
        report::count(memory, comptime!(bin + 1).runtime(), numbers);
    }
}

#[cube]
fn mark_block(planes: &Memory, stepper: &mut Stepper, #[comptime] plan: Plan) {
    let mut number = 1u32;
    // The numbers whose high digits are still to be marked. That is done for all that share them at once.
    let mut unmarked = u32::MAX.runtime();
    while number != 0 {
        mark(planes, &stepper.square.moving, plan.square.moving, number, plan);
        mark(planes, &stepper.cube.moving, plan.cube.moving, number, plan);
        number <<= 1;

        let borrows = stepper.step(plan);
        if borrows.any() {
            mark_high_digits(planes, stepper, unmarked & (number - 1), plan);
            unmarked = 0 - number;
            stepper.repay(borrows, plan);
        }
    }
    mark_high_digits(planes, stepper, unmarked, plan);
}

#[cube]
fn mark_high_digits(planes: &Memory, stepper: &Stepper, numbers: u32, #[comptime] plan: Plan) {
    mark(planes, &stepper.square.high, plan.square.high, numbers, plan);
    mark(planes, &stepper.cube.high, plan.cube.high, numbers, plan);
}

#[cube]
fn mark(
    planes: &Memory,
    words: &Array<u32>,
    #[comptime] digits: usize,
    numbers: u32,
    #[comptime] plan: Plan,
) {
    #[unroll]
    for position in 0..digits {
        let word = words[comptime!(position / DIGITS_PER_WORD)];
        let byte = comptime!((position % DIGITS_PER_WORD) as u32);
        let plane = if comptime!(plan.variant == Variant::Planes) {
            intrinsic(word, byte.runtime(), UNIT_POS_X)
        } else {
            (from_digit(words, position) & 63) * THREADS | UNIT_POS_X
        };
        planes[plane as usize].fetch_or(numbers);
    }
}

/// Bit t of word k is bit k of the count of number t's distinct digits.
#[derive(CubeType)]
struct Counts {
    bits: Array<u32>,
}

#[cube]
impl Counts {
    /// Clears the planes.
    fn take(planes: &Memory, #[comptime] base: u32) -> Counts {
        // An odd term out is paired with a zero.
        let mut terms = Array::<u32>::new(comptime!(base as usize + 1));
        #[unroll]
        for digit in 0..base {
            terms[comptime!(digit as usize)] = planes[(digit * THREADS + UNIT_POS_X) as usize].swap(0);
        }

        // Full adders take the terms two at a time, and their carries are the next bit's terms.
        let mut bits = Array::<u32>::new(COUNT_BITS);
        #[unroll]
        for bit in 0..COUNT_BITS {
            let len = comptime!((base as usize).div_ceil(1 << bit));
            terms[len] = 0;
            let mut sum = 0u32;
            #[unroll]
            for pair in 0..comptime!(len.div_ceil(2)) {
                let left = terms[2 * pair];
                let right = terms[2 * pair + 1];
                terms[pair] = left & right | sum & (left ^ right);
                sum ^= left ^ right;
            }
            bits[bit] = sum;
        }
        Counts { bits }
    }

    fn of(&self, number: u32) -> u32 {
        let mut count = 0u32;
        #[unroll]
        for bit in 0..COUNT_BITS {
            count |= (self.bits[bit] >> number & 1) << comptime!(bit as u32);
        }
        count
    }

    /// Those of `numbers` that have this count.
    fn equal_to(&self, #[comptime] count: u32, numbers: u32) -> u32 {
        let mut equal = numbers;
        #[unroll]
        for rank in 0..COUNT_BITS {
            let bit = comptime!(COUNT_BITS - 1 - rank);
            equal &= if comptime!(count >> bit & 1 == 1) { self.bits[bit] } else { !self.bits[bit] };
        }
        equal
    }

    /// One of `numbers` with the highest count.
    fn leader(&self, numbers: u32) -> u32 {
        let mut leaders = numbers;
        #[unroll]
        for rank in 0..COUNT_BITS {
            let ahead = leaders & self.bits[comptime!(COUNT_BITS - 1 - rank)];
            leaders = select(ahead == 0, leaders, ahead);
        }
        31 - leaders.leading_zeros()
    }
}
