//! Counts one number at a time, in a set that stays in registers. It serves every base.

use cubecl::prelude::*;

use super::digit_set;
use super::plan::Plan;
use super::report::{self, Memory, Run};
use super::stepper::Stepper;
use super::words::from_digit;

/// Returns how many steps it took.
#[cube]
pub fn search(
    output: &mut Array<Atomic<u32>>,
    histogram: &Memory,
    stepper: &mut Stepper,
    run: Run,
    #[comptime] plan: Plan,
) -> u32 {
    let mut high = high_digits(stepper, plan);
    let mut best = 0u32;
    for step in 0..run.steps {
        let mut seen = digit_set::empty(plan.base);
        digit_set::copy(&mut seen, &high, plan.base);
        insert_all(&mut seen, &stepper.square.moving, plan.square.moving, plan.base);
        insert_all(&mut seen, &stepper.cube.moving, plan.cube.moving, plan.base);
        let uniques = digit_set::count(&seen, plan.base);

        report::count(histogram, uniques, 1u32);
        best = u32::max(best, report::score(uniques, step));
        run.list(output, step, uniques);

        let borrows = stepper.step(plan);
        if borrows.any() {
            report::drift(output, digit_set::equal(&high, &high_digits(stepper, plan), plan.base));
            stepper.repay(borrows, plan);
            digit_set::copy(&mut high, &high_digits(stepper, plan), plan.base);
        }
    }
    run.witness(output, best);
    report::drift(output, digit_set::equal(&high, &high_digits(stepper, plan), plan.base));
    run.steps
}

#[cube]
fn high_digits(stepper: &Stepper, #[comptime] plan: Plan) -> Array<u32> {
    let mut set = digit_set::empty(plan.base);
    insert_all(&mut set, &stepper.square.high, plan.square.high, plan.base);
    insert_all(&mut set, &stepper.cube.high, plan.cube.high, plan.base);
    set
}

#[cube]
fn insert_all(set: &mut Array<u32>, words: &Array<u32>, #[comptime] digits: usize, #[comptime] base: u32) {
    #[unroll]
    for position in 0..digits {
        digit_set::insert(set, from_digit(words, position), base);
    }
}
