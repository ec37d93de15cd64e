//! The kernel's entry point.

use cubecl::prelude::*;

use super::plan::{Plan, Variant};
use super::report::{self, Memory, Run};
use super::stepper::Stepper;
use super::{THREADS, planes, shifts};

#[cube]
pub fn search(input: &Array<u32>, output: &mut Array<Atomic<u32>>, #[comptime] plan: Plan) {
    let words = comptime!(plan.workgroup_words());
    let memory = Memory::new(comptime!(words as usize));
    for word in range_stepped(UNIT_POS_X, words, THREADS) {
        memory[word as usize].store(0);
    }
    sync_cube();

    let run = Run::of_this_thread(input);
    let mut stepper = Stepper::new(input, run.last, plan);
    let steps = if comptime!(plan.variant == Variant::Shifts) {
        shifts::search(output, &memory, &mut stepper, run, plan)
    } else {
        planes::search(output, &memory, &mut stepper, run, plan)
    };
    report::drift(output, stepper.is_at(input, run.last - steps, plan));
    sync_cube();

    report::bins(input, output, &memory, plan.base);
}
