//! The nice-only search on the CPU, one stage a file. Powers are worked out for many numbers at once in
//! SIMD lanes, and their digits are gathered by table.

mod certificates;
mod digit_sets;
mod join;
mod middle;
mod pairs;
mod powers;
mod residues;
mod stride;
#[cfg(test)]
mod tests;
mod verdicts;

use fearless_simd::{Level, dispatch};

use super::{Field, Finds, Method};
use lendwatt_engine::Work;

pub fn search(level: Level, field: &Field) -> Finds {
    let finds = match field.scheme.method {
        Method::Stride => dispatch!(level, simd => stride::search(simd, field)),
        Method::Join => dispatch!(level, simd => join::search(simd, field)),
    };
    Finds { pieces: field.size(), ..finds }
}
