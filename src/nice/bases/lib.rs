//! Settles whole bases with no server: in parts, whose files anyone can merge and check. `docs/bases.md` defines
//! the files and the counts.

mod any_base;
mod cluster;
pub mod commands;
pub mod file;
mod merge;
mod parts;
mod public_search;
mod statistics;
mod subject;
#[cfg(test)]
mod testing;
mod work;

pub use any_base::AnyBase;
pub use parts::{Assignment, Part};
pub use public_search::coverage;
pub use statistics::expected_nice_numbers;
pub use subject::{Method, Piece, Subject};
