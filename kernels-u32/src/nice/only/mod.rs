//! The nice-only search. `src/nice/only/` has the method, and each stage here has its twin in `cpu/` there.
//!
//! A workgroup searches one piece from start to finish in its own memory, so the host does nothing between
//! stages, and no list can run out of room unnoticed.

pub mod buffers;
mod certificates;
mod join;
mod middle;
mod powers;
mod residues;
mod stride;
mod tile;
mod tops;
mod verdicts;

use crate::Shader;

/// The bits below the point in a top's leading digits.
pub const FRACTION_BITS: u32 = 6;

/// The host's `Scheme`, spelled out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Plan {
    pub base: u32,
    pub roots: u32,
    pub root_limbs: usize,
    pub digits_below_top: usize,
    pub lows: u32,
    /// This many of each power's lowest digits are inspected.
    pub low_digits: usize,
    pub threads: u32,
    /// CUDA has 64-bit shifts, and its threads that part in a loop do not meet again unless told to.
    pub is_cuda: bool,
    pub square: Power,
    pub cube: Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Power {
    pub digits: usize,
    /// Digits are inspected from here up.
    pub high_from: usize,
}

impl Plan {
    fn radix(self) -> u32 {
        self.base * self.base
    }

    /// Residues modulo b - 1.
    fn classes(self) -> u32 {
        self.base - 1
    }

    /// Of a set of digits.
    fn words(self) -> usize {
        super::digit_set::words(self.base)
    }

    fn lows_per_class(self) -> u32 {
        self.lows.div_ceil(self.classes())
    }
}

pub fn join(plan: Plan) -> Shader {
    Shader::new(plan.threads, |scope, input, output| join::search::expand(scope, input, output, plan))
        .with(super::list::UNIFORM)
}

pub fn stride(plan: Plan) -> Shader {
    Shader::new(plan.threads, |scope, input, output| stride::search::expand(scope, input, output, plan))
}
