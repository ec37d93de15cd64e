//! The nice-only search. It keeps no statistics, and skips whatever cannot be nice: `docs/nice-only.md`
//! has the method.
//!
//! Nice numbers are too rare to show that a search misses none. So each search also tallies its witnesses:
//! the numbers in a root class with no repeat among the digits that the filters inspect. Every nice number
//! is one, no sound filter drops one, and there are plenty.

pub(crate) mod cpu;
mod field;
mod finds;
#[cfg(feature = "wgpu")]
mod gpu;
mod leading;
mod method;
mod reference;
pub(crate) mod roots;
mod stretch;

pub use field::Field;
pub use finds::Finds;
pub use method::{Inspected, Method, Scheme};

/// Without any, a base has no nice number, and needs no search.
pub fn has_roots(base: crate::Base) -> bool {
    !roots::roots(base).is_empty()
}
