//! The CPU kernel: one source for wasm simd128, SSE, AVX2, AVX-512 and NEON.
//!
//! The span is cut into one run of consecutive numbers for each byte lane, and a vector holds one digit
//! position of all the lanes. Powers are stepped by finite differences ([`digits`]), so the loop has no
//! multiplication or division. Only their low digits move from one number to the next: the set of the
//! others ([`digit_set`]) is kept, and rebuilt after the occasional carry into them.

mod digit_set;
mod digits;
mod histogram;

use fearless_simd::{Level, dispatch, prelude::*};

use super::{Span, Tally};
use crate::engine::Work;
use digit_set::DigitSet;
use digits::{Digits, Radix};
use histogram::{BLOCK_STEPS, Lanes};

/// A digit counts as moving unless, on average, a lane takes this many steps to carry into it.
const STEPS_PER_CARRY: f64 = 256.0;

pub fn search(level: Level, span: &Span) -> Tally {
    // A plane holds eight digit values. Each count is a copy of the loop, so the bases that the public
    // search has left behind, or will never reach, share the nearest one.
    match span.base().get().div_ceil(8) {
        ..=5 => dispatch!(level, simd => search_in_planes::<_, 5>(simd, span)),
        6 => dispatch!(level, simd => search_in_planes::<_, 6>(simd, span)),
        7 => dispatch!(level, simd => search_in_planes::<_, 7>(simd, span)),
        8 => dispatch!(level, simd => search_in_planes::<_, 8>(simd, span)),
        _ => dispatch!(level, simd => search_in_planes::<_, 13>(simd, span)),
    }
}

#[inline(always)]
fn search_in_planes<S: Simd, const PLANES: usize>(simd: S, span: &Span) -> Tally {
    let lanes = Lanes { span, run: span.size().div_ceil(S::u8s::LEN as u64) };
    let mut stepper = Stepper::<S, PLANES>::new(simd, &lanes);
    let mut tally = Tally::empty(span.base());
    let mut block = [S::u8s::splat(simd, 0); BLOCK_STEPS];
    for first_step in (0..lanes.run).step_by(BLOCK_STEPS) {
        let block = &mut block[..(lanes.run - first_step).min(BLOCK_STEPS as u64) as usize];
        for uniques in block.iter_mut() {
            *uniques = stepper.count_uniques();
            stepper.advance();
        }
        lanes.record(simd, block, first_step, &mut tally);
    }
    tally.listed.sort();
    tally
}

/// Adds one in the lanes of the mask.
#[inline(always)]
fn count_where<S: Simd>(counts: S::u8s, mask: S::mask8s) -> S::u8s {
    // AVX-512 has masked additions. Elsewhere a mask is a vector of minus ones.
    if S::u8s::LEN == 64 {
        mask.select(counts + 1, counts)
    } else {
        counts - mask.to_vector().bitcast::<S::u8s>()
    }
}

struct Stepper<S: Simd, const PLANES: usize> {
    simd: S,
    radix: Radix<S>,
    square: Digits<S>,
    /// 2n + 1
    square_step: Digits<S>,
    cube: Digits<S>,
    /// 3n² + 3n + 1
    cube_step: Digits<S>,
    /// 6n + 6
    cube_acceleration: Digits<S>,
    high_digits: DigitSet<S, PLANES>,
}

impl<S: Simd, const PLANES: usize> Stepper<S, PLANES> {
    #[inline(always)]
    fn new(simd: S, lanes: &Lanes) -> Self {
        let base = lanes.span.base();
        let n = lanes.span.numbers().end as f64;
        let moving = |step: f64| (step * STEPS_PER_CARRY).log(base.get().into()) as usize + 1;
        let (squares, cubes) = (base.square_digits(), base.cube_digits());
        let mut stepper = Self {
            simd,
            radix: Radix::new(simd, base.get() as u8),
            square: Digits::zero(simd, squares, moving(2.0 * n)),
            square_step: Digits::zero(simd, squares, moving(2.0)),
            cube: Digits::zero(simd, cubes, moving(3.0 * n * n)),
            cube_step: Digits::zero(simd, cubes, moving(6.0 * n)),
            cube_acceleration: Digits::zero(simd, cubes, moving(6.0)),
            high_digits: DigitSet::empty(simd),
        };
        for lane in 0..S::u8s::LEN {
            let values = digits::seed(base, lanes.number(lane, 0));
            stepper.square.set_lane(lane, &values.square);
            stepper.square_step.set_lane(lane, &values.square_step);
            stepper.cube.set_lane(lane, &values.cube);
            stepper.cube_step.set_lane(lane, &values.cube_step);
            stepper.cube_acceleration.set_lane(lane, &values.cube_acceleration);
        }
        stepper.gather_high_digits();
        stepper
    }

    #[inline(always)]
    fn count_uniques(&self) -> S::u8s {
        let mut seen = self.high_digits;
        seen.insert_all(self.simd, self.square.moving());
        seen.insert_all(self.simd, self.cube.moving());
        seen.count()
    }

    #[inline(always)]
    fn advance(&mut self) {
        let square_carried = self.square.add(&self.square_step, self.radix);
        let cube_carried = self.cube.add(&self.cube_step, self.radix);
        self.cube_step.add(&self.cube_acceleration, self.radix);
        self.square_step.add_digit(S::u8s::splat(self.simd, 2), self.radix);
        self.cube_acceleration.add_digit(S::u8s::splat(self.simd, 6), self.radix);
        if square_carried || cube_carried {
            self.gather_high_digits();
        }
    }

    #[inline(always)]
    fn gather_high_digits(&mut self) {
        let mut set = DigitSet::empty(self.simd);
        set.insert_all(self.simd, self.square.high());
        set.insert_all(self.simd, self.cube.high());
        self.high_digits = set;
    }
}
