//! Counts a block of 32 numbers at a time, so that a digit costs one atomic OR and nothing more.
//!
//! A thread has a *plane* in workgroup memory for each digit value: a word whose bit t says that the
//! block's number t has that digit. Adding up the planes bit by bit ([`Counts`]) then counts the distinct
//! digits of all 32. A thread's planes lie in one memory bank, so no two threads ever collide.
//!
//! Under Vulkan, NVIDIA's cards have 48 KiB for all the workgroups of a multiprocessor, which is too little
//! to keep it busy. So [`Variant::Halves`] shares each word between two threads, and does a block in two turns.

use cubecl::prelude::*;

use super::counts::Counts;
use super::plan::{Plan, Variant};
use super::report::{self, Memory, Run};
use super::stepper::Stepper;
use super::words::DIGITS_PER_WORD;
use crate::shader::{Intrinsic, intrinsic};

const BLOCK: u32 = 32;
/// Where a plane lies: a word's bytes times their weights, plus the thread's column. Only one has a weight.
pub const PLANE_INDEX: Intrinsic = Intrinsic {
    name_and_mark: None,
    wgsl: include_str!("plane_index.wgsl"),
    cuda: include_str!("plane_index.cu"),
};

/// Returns how many steps it took.
#[cube]
pub fn search(
    output: &mut Array<Atomic<u32>>,
    memory: &Memory,
    stepper: &mut Stepper,
    run: Run,
    #[comptime] plan: Plan,
) -> u32 {
    // Two bins share a word, which saves registers.
    let bin_words = comptime!(plan.base.div_ceil(2) as usize);
    let mut bins = Array::<u32>::new(bin_words);
    #[unroll]
    for word in 0..bin_words {
        bins[word] = 0;
    }

    let mut planes = Planes::of_this_thread(plan);
    let mut best = 0u32;
    for first_step in range_stepped(0, run.steps, BLOCK) {
        let mut counts = Counts::zero();
        for _ in 0..comptime!(plan.sharers()) {
            planes.fill(memory, stepper, plan);
            planes.drain(memory, &mut counts, plan);
        }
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
    // No cutoff is this high, but a compiler cannot know that.
    if comptime!(plan.variant == Variant::Halves) && run.cutoff == u32::MAX {
        run.witness(output, planes.echo);
    }

    // Once everyone's planes are clear, the memory becomes the histogram.
    sync_cube();
    #[unroll]
    for bin in 0..plan.base {
        let numbers = bins[comptime!(bin as usize / 2)] >> comptime!(bin % 2 * 16) & 0xffff;
        report::count(memory, comptime!(bin + 1).runtime(), numbers);
    }
    run.steps.div_ceil(BLOCK) * BLOCK
}

/// A thread's part of the planes.
#[derive(CubeType)]
struct Planes {
    column: u32,
    first_bit: u32,
    /// What the atomics returned. Unless that is used, NVIDIA's Vulkan driver tries to merge every OR
    /// across its warp, and the kernel runs at a third of its rate.
    echo: u32,
}

#[cube]
impl Planes {
    fn of_this_thread(#[comptime] plan: Plan) -> Planes {
        let columns = comptime!(plan.columns());
        // Spelled out for a sole owner, since a compiler may not know how many threads there are.
        let (column, sharer) = if comptime!(plan.sharers() == 1) {
            (UNIT_POS_X, 0u32.runtime())
        } else {
            (UNIT_POS_X % columns, UNIT_POS_X / columns)
        };
        Planes { column, first_bit: sharer * comptime!(BLOCK / plan.sharers()), echo: 0u32 }
    }

    fn own_bits(&self, #[comptime] plan: Plan) -> u32 {
        comptime!(u32::MAX >> (BLOCK - BLOCK / plan.sharers())).runtime() << self.first_bit
    }

    /// Steps through a number for each of the thread's bits.
    fn fill(&mut self, memory: &Memory, stepper: &mut Stepper, #[comptime] plan: Plan) {
        let mut number = 1u32.runtime() << self.first_bit;
        // The numbers whose high digits are still to be marked. That is done for all that share them at once.
        let mut unmarked = self.own_bits(plan);
        // Browsers add a counter to any loop that they cannot see the end of.
        for _ in 0..comptime!(BLOCK / plan.sharers()) {
            let square = self.mark(memory, &stepper.square.moving, plan.square.moving, number, plan);
            let cube = self.mark(memory, &stepper.cube.moving, plan.cube.moving, number, plan);
            number <<= 1;

            let borrows = stepper.step(plan);
            if borrows.any() {
                // On this rare path, using them costs nothing.
                self.hear(&square, plan.square.moving);
                self.hear(&cube, plan.cube.moving);
                self.mark_high_digits(memory, stepper, unmarked & (number - 1), plan);
                unmarked &= 0 - number;
                stepper.repay(borrows, plan);
            }
        }
        self.mark_high_digits(memory, stepper, unmarked, plan);
    }

    fn mark_high_digits(&mut self, memory: &Memory, stepper: &Stepper, numbers: u32, #[comptime] plan: Plan) {
        let square = self.mark(memory, &stepper.square.high, plan.square.high, numbers, plan);
        let cube = self.mark(memory, &stepper.cube.high, plan.cube.high, numbers, plan);
        self.hear(&square, plan.square.high);
        self.hear(&cube, plan.cube.high);
    }

    /// Returns what each digit's plane held before.
    fn mark(
        &self,
        memory: &Memory,
        words: &Array<u32>,
        #[comptime] digits: usize,
        numbers: u32,
        #[comptime] plan: Plan,
    ) -> Array<u32> {
        let mut before = Array::<u32>::new(comptime!(digits.max(1)));
        #[unroll]
        for position in 0..digits {
            let word = words[comptime!(position / DIGITS_PER_WORD)];
            let weights = comptime!(plan.columns() << (position % DIGITS_PER_WORD * 8));
            before[position] =
                memory[intrinsic(word, weights.runtime(), self.column) as usize].fetch_or(numbers);
        }
        before
    }

    fn hear(&mut self, before: &Array<u32>, #[comptime] digits: usize) {
        #[unroll]
        for position in 0..digits {
            self.echo |= before[position];
        }
    }

    fn drain(&self, memory: &Memory, counts: &mut Counts, #[comptime] plan: Plan) {
        let mut terms = Array::<u32>::new(comptime!(plan.base as usize + 1));
        let others = !self.own_bits(plan);
        #[unroll]
        for digit in 0..plan.base {
            let plane = &memory[(comptime!(digit * plan.columns()) + self.column) as usize];
            terms[comptime!(digit as usize)] =
                if comptime!(plan.sharers() == 1) { plane.swap(0) } else { plane.fetch_and(others) };
        }
        counts.append(&mut terms, self.first_bit, comptime!(BLOCK / plan.sharers()), plan.base);
    }
}
