//! The detailed nice numbers search: how many distinct digits do n² and n³ have, for every n in a span?
//!
//! A thread works out both powers once, and then steps through a run of consecutive numbers by finite
//! differences ([`stepper`]) on packed digits ([`words`]), with no multiplication or division. It counts
//! their distinct digits either 32 numbers at a time ([`planes`]) or one at a time ([`shifts`]).

pub mod buffers;
mod counts;
mod digit_set;
mod kernel;
mod limbs;
mod list;
pub mod midout;
pub mod only;
mod plan;
mod planes;
mod report;
mod shifts;
mod stepper;
mod words;

pub use plan::{Plan, Shape, VARIANTS, Variant};

use crate::Shader;

/// Consecutive numbers that one thread steps through.
const RUN: u32 = 1024;
pub const THREADS: u32 = 64;
pub const NUMBERS_PER_WORKGROUP: u32 = THREADS * RUN;
/// Offsets are 32 bits wide, and WebGPU guarantees no more than 65,535 workgroups.
pub const MAX_NUMBERS: u32 = 1 << 31;

/// A workgroup's histogram has a copy for each memory bank, so that its atomics never collide.
const HISTOGRAM_COPIES: u32 = 32;
/// The threads that share a copy search this many consecutive numbers, which makes any copy a sample
/// of live work that the host can recompute.
pub const SAMPLE_SIZE: u32 = NUMBERS_PER_WORKGROUP / HISTOGRAM_COPIES;

pub fn shader(plan: Plan) -> Shader {
    let shader =
        Shader::new(THREADS, |scope, input, output| kernel::search::expand(scope, input, output, plan));
    if plan.variant == Variant::Shifts { shader } else { shader.with(planes::PLANE_INDEX) }
}
