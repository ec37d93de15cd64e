//! n² and n³ in every lane, and the differences that take them to the next n.
//!
//! Only the low digits of each value move from one number to the next. The high ones change by a rare carry.

use fearless_simd::prelude::*;

use super::digits::Radix;
use super::histogram::Lanes;

/// A digit counts as moving unless, on average, it takes this many steps for any lane to carry into it.
const STEPS_PER_CARRY: f64 = 16.0;

struct Stepped<S: Simd> {
    digits: Vec<S::u8s>,
    /// Whatever is added has no more digits than this.
    moving: usize,
}

impl<S: Simd> Stepped<S> {
    /// Returns whether any lane's high digits changed.
    #[inline(always)]
    fn add(&mut self, addend: &[S::u8s], radix: Radix<S>, visit: impl FnMut(S::u8s)) -> bool {
        let (moving, high) = self.digits.split_at_mut(self.moving);
        radix.ripple(high, radix.add(moving, addend, visit))
    }
}

pub struct Stepper<S: Simd> {
    radix: Radix<S>,
    square: Stepped<S>,
    cube: Stepped<S>,
    /// 2n + 1
    square_step: Stepped<S>,
    /// 3n² + 3n + 1
    cube_step: Stepped<S>,
    /// 6n + 6
    acceleration: Stepped<S>,
    two: Vec<S::u8s>,
    six: Vec<S::u8s>,
}

impl<S: Simd> Stepper<S> {
    #[inline(never)]
    pub fn new(simd: S, lanes: &Lanes, step: u64) -> Self {
        let base = lanes.span.base();
        let (radix, squares, cubes) = (Radix::new(simd, base), base.square_digits(), base.cube_digits());
        let starts: Vec<_> = (0..S::u8s::LEN).map(|lane| lanes.number(lane, step)).collect();
        let zero = vec![radix.zero(); cubes];
        let mut one = zero.clone();
        one[0] += 1;
        let times_n = |factor: &[_]| radix.multiply_add(factor, &starts, &zero);
        let times = |multiplier, factor: &[_], addend: &[_]| {
            radix.multiply_add(factor, &vec![multiplier; S::u8s::LEN], addend)
        };
        let n = times_n(&one);
        let square = times_n(&n);
        let six = times(6, &one, &zero);

        let stepped = |mut digits: Vec<_>, count: usize, step: f64| {
            digits.truncate(count);
            let moving = (step * STEPS_PER_CARRY * S::u8s::LEN as f64).log(base.get().into()) as usize + 1;
            Stepped { digits, moving: moving.min(count) }
        };
        let last = lanes.span.numbers().end as f64;
        Self {
            radix,
            cube: stepped(times_n(&square), cubes, 3.0 * last * last),
            cube_step: stepped(times(3, &square, &times(3, &n, &one)), cubes, 6.0 * last),
            acceleration: stepped(times(6, &n, &six), cubes, 6.0),
            square: stepped(square, squares, 2.0 * last),
            square_step: stepped(times(2, &n, &one), squares, 2.0),
            two: times(2, &one, &zero),
            six,
        }
    }

    /// Every digit of its state.
    pub fn digits(&mut self) -> impl Iterator<Item = &mut u8> {
        let Self { square, cube, square_step, cube_step, acceleration, two, six, .. } = self;
        let values = [square, cube, square_step, cube_step, acceleration].map(|value| &mut value.digits);
        values.into_iter().chain([two, six]).flatten().flat_map(|digits| digits.as_mut_slice())
    }

    #[inline(always)]
    pub fn high_digits(&self) -> [&[S::u8s]; 2] {
        [&self.square.digits[self.square.moving..], &self.cube.digits[self.cube.moving..]]
    }

    /// Shows the powers' moving digits to `visit` before they change. Returns whether their high ones did.
    #[inline(always)]
    #[expect(clippy::redundant_closure, reason = "a call through `&mut visit` need not be inlined")]
    pub fn advance(&mut self, mut visit: impl FnMut(S::u8s)) -> bool {
        let square_carried = self.square.add(
            &self.square_step.digits,
            self.radix,
            #[inline(always)]
            |digit| visit(digit),
        );
        let cube_carried = self.cube.add(&self.cube_step.digits, self.radix, visit);
        self.square_step.add(&self.two, self.radix, drop);
        self.cube_step.add(&self.acceleration.digits, self.radix, drop);
        self.acceleration.add(&self.six, self.radix, drop);
        square_carried || cube_carried
    }
}
