//! The mid-out search on a CPU.

use fearless_simd::Level;

use super::{Field, Findings, reference};

pub fn search(_level: Level, field: &Field) -> Findings {
    reference::search(field)
}
