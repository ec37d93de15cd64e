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
mod verdicts;

use crate::Shader;

pub const THREADS: u32 = 128;

/// The host's `Scheme`, spelled out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Plan {
    pub base: u32,
    pub roots: u32,
    pub root_limbs: usize,
    /// 3 for the join, and 1 for the stride.
    pub limbs_below_top: usize,
    pub lows: u32,
    /// In one of the join's stretches.
    pub most_tops: u32,
    /// This many of each power's lowest digits are inspected.
    pub low_digits: usize,
    /// Under CUDA, threads that part in a loop do not meet again unless told to.
    pub must_regroup: bool,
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

    fn lows_per_class(self) -> u32 {
        self.lows.div_ceil(self.classes())
    }
}

pub fn join(plan: Plan) -> Shader {
    Shader::new(THREADS, |scope, input, output| join::search::expand(scope, input, output, plan))
}

pub fn stride(plan: Plan) -> Shader {
    Shader::new(THREADS, |scope, input, output| stride::search::expand(scope, input, output, plan))
}
