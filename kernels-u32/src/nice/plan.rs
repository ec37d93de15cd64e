//! Everything that is decided before the kernel is compiled for a base.

use super::words::DIGITS_PER_WORD;
use super::{HISTOGRAM_COPIES, THREADS};

/// A digit counts as moving unless, on average, it takes this many steps to borrow from it.
const STEPS_PER_CARRY: f64 = 512.0;

/// The facts about a base's range that the kernel depends on.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub base: u32,
    pub range_end: u128,
    pub square_digits: usize,
    pub cube_digits: usize,
}

/// How distinct digits are counted. The first two load the memory units, and the last the integer units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variant {
    Halves,
    Planes,
    Shifts,
}

/// The likeliest winner comes first.
pub const VARIANTS: [(&str, Variant); 3] =
    [("u32-halves", Variant::Halves), ("u32-planes", Variant::Planes), ("u32-shifts", Variant::Shifts)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Power {
    /// The lowest digits. A step has no more than these.
    pub moving: usize,
    /// The others, which change only by a rare borrow.
    pub high: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Plan {
    pub(super) base: u32,
    pub(super) square: Power,
    pub(super) cube: Power,
    /// How many digits of the cube's step move, in whole words.
    pub(super) cube_step_moving: usize,
    pub(super) variant: Variant,
}

impl Plan {
    pub fn new(shape: Shape, variant: Variant) -> Self {
        let n = shape.range_end as f64;
        let moving = |step: f64| (step * STEPS_PER_CARRY).log(shape.base.into()) as usize + 1;
        let power = |digits: usize, step: f64| {
            let moving = moving(step).min(digits);
            Power { moving, high: digits - moving }
        };
        let cube = power(shape.cube_digits, 3.0 * n * n);
        Self {
            base: shape.base,
            square: power(shape.square_digits, 2.0 * n),
            cube,
            cube_step_moving: moving(6.0 * n).min(cube.moving).next_multiple_of(DIGITS_PER_WORD),
            variant,
        }
    }

    pub fn workgroup_bytes(self) -> u32 {
        4 * self.workgroup_words()
    }

    /// The histogram takes the planes' place once they are done with.
    pub(super) fn workgroup_words(self) -> u32 {
        let columns = if self.variant == Variant::Shifts { 0 } else { self.columns() };
        self.base * columns.max(HISTOGRAM_COPIES)
    }

    /// How many threads have their planes in the same words.
    pub(super) fn sharers(self) -> u32 {
        if self.variant == Variant::Halves { 2 } else { 1 }
    }

    /// The words that hold one digit's planes.
    pub(super) fn columns(self) -> u32 {
        THREADS / self.sharers()
    }

    /// Limbs, in base b², that hold n.
    pub(super) fn root_limbs(self) -> usize {
        (self.square.moving + self.square.high).div_ceil(4)
    }

    /// Limbs that hold n³, and so any other value.
    pub(super) fn limbs(self) -> usize {
        (self.cube.moving + self.cube.high).div_ceil(2)
    }
}
