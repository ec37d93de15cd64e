//! Flips each bit of a thread's state in turn, in the middle of its run.

use cubecl::prelude::*;

use super::super::buffers::input;
use super::super::{Plan, Shape, Variant};
use super::Stepper;

const STEPS: u32 = 1024;
const VALUES: usize = 7;
/// More than any value has.
const BITS: usize = 512;

#[cube]
fn flip(words: &mut Array<u32>, #[comptime] digits: usize, bit: u32, is_wanted: bool) -> u32 {
    let is_done = is_wanted && bit < comptime!(8 * digits as u32);
    #[unroll]
    for word in 0..comptime!(digits.div_ceil(4)) {
        words[word] ^= select(is_done && bit / 32 == comptime!(word as u32), 1u32 << (bit % 32), 0u32);
    }
    u32::cast_from(is_done)
}

/// Each thread reports whether it flipped a bit, and whether it noticed one.
#[cube]
fn exercise(input: &Array<u32>, output: &mut Array<Atomic<u32>>, #[comptime] plan: Plan) {
    let case = CUBE_POS_X * 64 + UNIT_POS;
    let bit = case % comptime!(BITS as u32);
    let mut stepper = Stepper::new(input, case + STEPS - 1, plan);
    let mut flips = 0u32;
    for step in 0..STEPS {
        let value = select(step == case * 37 % STEPS, case / comptime!(BITS as u32), 99u32);
        flips += flip(&mut stepper.square.moving, plan.square.moving, bit, value == 0);
        flips += flip(&mut stepper.square.high, plan.square.high, bit, value == 1);
        flips += flip(&mut stepper.square.step, plan.square.moving, bit, value == 2);
        flips += flip(&mut stepper.cube.moving, plan.cube.moving, bit, value == 3);
        flips += flip(&mut stepper.cube.high, plan.cube.high, bit, value == 4);
        flips += flip(&mut stepper.cube.step, plan.cube.moving, bit, value == 5);
        flips += flip(&mut stepper.acceleration, plan.cube_step_moving, bit, value == 6);
        let borrows = stepper.step(plan);
        stepper.repay(borrows, plan);
    }
    output[2 * case as usize].store(flips);
    output[2 * case as usize + 1].store(u32::cast_from(!stepper.is_at(input, case - 1, plan)));
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a GPU")]
async fn every_flipped_bit_is_noticed_and_nothing_else_is() {
    for (base, square_digits, cube_digits, start) in
        [(50, 20, 30, 62 * 10u128.pow(15)), (64, 26, 38, 5 << 73)]
    {
        let plan =
            Plan::new(Shape { base, range_end: 2 * start, square_digits, cube_digits }, Variant::Shifts);
        let mut words = vec![0; input::START];
        words.extend(
            (0..8).map(|limb| (start / u128::from(base * base).pow(limb) % u128::from(base * base)) as i32),
        );
        let shader =
            crate::Shader::new(64, |scope, input, output| exercise::expand(scope, input, output, plan));
        let output = crate::test_gpu::run(shader, VALUES * BITS / 64, &words, 2 * VALUES * BITS).await;

        let cases = output.as_chunks::<2>().0;
        assert!(cases.iter().filter(|[flips, _]| *flips == 1).count() > 700);
        for (case, [flips, noticed]) in cases.iter().enumerate() {
            assert_eq!(flips, noticed, "base {base}, value {}, bit {}", case / BITS, case % BITS);
        }
    }
}
