//! Everything that is decided before the kernel is compiled for a base.

use super::{HISTOGRAM_COPIES, RUN};

pub(super) const DIGITS_PER_WORD: usize = 4;
/// The digit table has a row for every 6-bit value, so that a compiler can drop its bounds checks.
pub(super) const TABLE_ROWS: u32 = 64;
/// Sixteen 8-byte entries span all 32 memory banks: with a column each, threads never collide.
pub(super) const TABLE_COLUMNS: u32 = 16;

/// The facts about a base's range that the kernel depends on.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub base: u32,
    pub range_end: u128,
    pub square_digits: usize,
    pub cube_digits: usize,
}

/// How each word of a power, from the lowest up, is turned into a set of digits. Tables load the memory
/// units and shifts load the integer units, so the best mix depends on the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub name: &'static str,
    /// This many words are looked up two digits at a time, in a table of b² entries.
    pub pair_words: usize,
    /// The other words are looked up a digit at a time. Otherwise they are shifted into place.
    pub digit_table: bool,
}

/// The likeliest winner comes first.
pub const VARIANTS: [Variant; 3] = [
    Variant { name: "u32-digits", pair_words: 0, digit_table: true },
    Variant { name: "u32-pairs", pair_words: 3, digit_table: false },
    Variant { name: "u32-shifts", pair_words: 0, digit_table: false },
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Power {
    pub digits: usize,
    /// A whole run adds less than b^moving, so it carries into the higher digits once at most.
    pub moving: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Plan {
    pub(super) base: u32,
    pub(super) square: Power,
    pub(super) cube: Power,
    /// How many digits of the cube's step are kept up to date. A carry out of them is rare.
    pub(super) cube_step_moving: usize,
    pub(super) pair_words: usize,
    pub(super) digit_table: bool,
}

impl Plan {
    /// `None` where the variant's tables cannot serve this base.
    pub fn new(shape: Shape, variant: Variant) -> Option<Self> {
        let Shape { base, square_digits, cube_digits, .. } = shape;
        if base > TABLE_ROWS && (variant.digit_table || variant.pair_words > 0) {
            return None;
        }
        // The 1% covers both the steps' lower-order terms and floating-point rounding.
        let n = (shape.range_end as f64 + 1.0) * 1.01;
        let digits_of_run = |step: f64| (f64::from(RUN) * step).log(f64::from(base)) as usize + 1;
        let power = |digits: usize, step: f64| Power { digits, moving: digits_of_run(step).min(digits) };
        let (square, cube) = (power(square_digits, 2.0 * n), power(cube_digits, 3.0 * n * n));
        Some(Self {
            base,
            square,
            cube,
            cube_step_moving: digits_of_run(4096.0 * 6.0 * n)
                .next_multiple_of(DIGITS_PER_WORD)
                .min(cube.moving),
            pair_words: variant.pair_words.min(square.moving / DIGITS_PER_WORD),
            digit_table: variant.digit_table,
        })
    }

    pub fn workgroup_bytes(self) -> u32 {
        4 * self.base * HISTOGRAM_COPIES + 8 * (self.digit_table_len() + self.pair_table_len())
    }

    pub(super) fn digit_table_len(self) -> u32 {
        if self.digit_table { TABLE_ROWS * TABLE_COLUMNS } else { 0 }
    }

    pub(super) fn pair_table_len(self) -> u32 {
        if self.pair_words > 0 { self.base * self.base } else { 0 }
    }

    /// Limbs, in base b², that hold n.
    pub(super) fn root_limbs(self) -> usize {
        self.square.digits.div_ceil(4)
    }
}
