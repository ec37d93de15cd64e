//! The mid-out search: nice-only, in fields that fix some of n's middle digits and let the leading ones run
//! over the whole base. `docs/nice-only.md` has the method, and defines the counts.
//!
//! Under a shape (f, k), n = top × b^(k-1) + slice × b^f + low. A slice has every top and every low.

mod coordinate;
mod cpu;
mod error;
mod field;
mod findings;
#[cfg(feature = "wgpu")]
pub mod gpu;
pub mod reference;
mod shape;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "wasm32")]
pub mod web;
pub mod wire;

pub use coordinate::{Coordinate, Layout};
pub use error::MidoutError;
pub use field::{Field, Row};
pub use findings::{Counts, Findings, Part};
pub use shape::{Scheme, Shape};
