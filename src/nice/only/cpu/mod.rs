//! The nice-only search on the CPU, one stage a file. Powers are worked out for many numbers at once in
//! SIMD lanes, and their digits are gathered by table.

mod certificates;
mod digit_sets;
mod join;
mod lows;
mod middle;
mod pairs;
pub mod powers;
mod residues;
mod stride;
pub mod tables;
#[cfg(test)]
mod tests;
mod tops;
mod verdicts;

use fearless_simd::{Level, dispatch};

use super::{Field, Finds, Method};
use lendwatt_engine::Work;

pub fn search(level: Level, field: &Field) -> Finds {
    let finds = match field.scheme.method {
        Method::Stride => dispatch!(level, simd => stride::search(simd, field)),
        Method::Join if field.base().get() <= u64::BITS => {
            dispatch!(level, simd => join::search::<_, u64>(simd, field))
        }
        Method::Join => dispatch!(level, simd => join::search::<_, u128>(simd, field)),
    };
    Finds { pieces: field.size(), ..finds }
}
