//! n² and n³, and the differences that take them from n down to n - 1.
//!
//! A step takes from the low digits of each value alone. The rare borrows of those are passed on apart.

#[cfg(test)]
mod tests;

use cubecl::prelude::*;

use super::buffers::input;
use super::limbs::{multiply, normalise};
use super::plan::{Plan, Power};
use super::words::{DIGITS_PER_WORD, differences, pack, ripple, subtract, subtract_word};

#[derive(CubeType)]
pub struct Stepped {
    pub moving: Array<u32>,
    /// With a 0 above them, where a borrow that should never come leaves its mark.
    pub high: Array<u32>,
    step: Array<u32>,
}

#[derive(CubeType)]
pub struct Stepper {
    pub square: Stepped,
    pub cube: Stepped,
    /// 6n - 6, the step of the cube's step.
    acceleration: Array<u32>,
}

/// What a step leaves, as in [`super::words`].
#[derive(CubeType, Clone, Copy)]
pub struct Borrows {
    square: i32,
    cube: i32,
    square_step: i32,
    cube_step: i32,
    acceleration: i32,
}

#[cube]
impl Borrows {
    pub fn any(&self) -> bool {
        self.square | self.cube | self.square_step | self.cube_step | self.acceleration < 0
    }
}

#[cube]
impl Stepper {
    /// At this offset from the input's first number. It may have wrapped below 0.
    pub fn new(input: &Array<u32>, offset: u32, #[comptime] plan: Plan) -> Stepper {
        let root_limbs = comptime!(plan.root_limbs());
        // Unused limbs cost nothing once compiled.
        let limbs = comptime!(plan.limbs() + 2);

        let mut n = Array::<u32>::new(limbs);
        let mut previous = Array::<u32>::new(limbs);
        #[unroll]
        for limb in 0..limbs {
            n[limb] = 0;
            previous[limb] = 0;
            if comptime!(limb < root_limbs) {
                n[limb] =
                    input[input::START + limb] + (offset + input::LEAD) * comptime!(u32::from(limb == 0));
                // Adding the highest value that the limbs can hold takes one away.
                previous[limb] = n[limb] + comptime!(plan.base * plan.base - 1);
            }
        }
        normalise(&mut n, root_limbs, plan.base);
        normalise(&mut previous, root_limbs, plan.base);

        let square = multiply(&n, root_limbs, &n, root_limbs, limbs, plan.base);
        let cube = multiply(&n, root_limbs, &square, comptime!(2 * root_limbs), limbs, plan.base);

        let mut square_step = Array::<u32>::new(limbs);
        let mut cube_step = multiply(&n, root_limbs, &previous, root_limbs, limbs, plan.base);
        let mut acceleration = Array::<u32>::new(limbs);
        #[unroll]
        for limb in 0..limbs {
            square_step[limb] = n[limb] + previous[limb];
            cube_step[limb] = 3 * cube_step[limb] + comptime!(u32::from(limb == 0));
            acceleration[limb] = 6 * previous[limb];
        }
        normalise(&mut square_step, limbs, plan.base);
        normalise(&mut cube_step, limbs, plan.base);
        normalise(&mut acceleration, limbs, plan.base);

        Stepper {
            square: stepped(&square, &square_step, plan.square, plan.base),
            cube: stepped(&cube, &cube_step, plan.cube, plan.base),
            acceleration: pack(&acceleration, 0usize, plan.cube_step_moving, plan.base),
        }
    }

    /// Each step follows from the last, so a bit that flipped in any of them still shows at the end.
    pub fn is_at(&self, input: &Array<u32>, offset: u32, #[comptime] plan: Plan) -> bool {
        let right = Stepper::new(input, offset, plan);
        let powers = self.square.differences(&right.square, plan.square)
            | self.cube.differences(&right.cube, plan.cube);
        powers | differences(&self.acceleration, &right.acceleration, plan.cube_step_moving) == 0
    }

    /// If there is any borrow, [`Self::repay`] must follow.
    pub fn step(&mut self, #[comptime] plan: Plan) -> Borrows {
        let square = subtract(&mut self.square.moving, &self.square.step, plan.square.moving, plan.base);
        let cube = subtract(&mut self.cube.moving, &self.cube.step, plan.cube.moving, plan.base);
        let square_step = subtract_word(&mut self.square.step, 2u32, 0usize, plan.base);
        let cube_step = subtract(&mut self.cube.step, &self.acceleration, plan.cube_step_moving, plan.base);
        let acceleration = subtract_word(&mut self.acceleration, 6u32, 0usize, plan.base);
        Borrows { square, cube, square_step, cube_step, acceleration }
    }

    pub fn repay(&mut self, borrows: Borrows, #[comptime] plan: Plan) {
        ripple(&mut self.square.high, borrows.square, 0usize, comptime!(plan.square.high + 1), plan.base);
        ripple(&mut self.cube.high, borrows.cube, 0usize, comptime!(plan.cube.high + 1), plan.base);
        ripple(&mut self.square.step, borrows.square_step, DIGITS_PER_WORD, plan.square.moving, plan.base);
        ripple(&mut self.cube.step, borrows.cube_step, plan.cube_step_moving, plan.cube.moving, plan.base);
        ripple(
            &mut self.acceleration,
            borrows.acceleration,
            DIGITS_PER_WORD,
            plan.cube_step_moving,
            plan.base,
        );
    }
}

#[cube]
impl Stepped {
    fn differences(&self, other: &Stepped, #[comptime] power: Power) -> u32 {
        differences(&self.moving, &other.moving, power.moving)
            | differences(&self.high, &other.high, comptime!(power.high + 1))
            | differences(&self.step, &other.step, power.moving)
    }
}

#[cube]
fn stepped(
    value: &Array<u32>,
    step: &Array<u32>,
    #[comptime] power: Power,
    #[comptime] base: u32,
) -> Stepped {
    Stepped {
        moving: pack(value, 0usize, power.moving, base),
        high: pack(value, power.moving, comptime!(power.high + 1), base),
        step: pack(step, 0usize, power.moving, base),
    }
}
