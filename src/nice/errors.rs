//! What can be wrong with a range of numbers, or with what is said to be in it. Neither can pass.

use std::ops::RangeInclusive;

use lendwatt_input::InputError;

use crate::Base;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RangeError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("the base must be from 10 to 97, not {0}")]
    BaseOutOfRange(u32),
    #[error("base {0} has no range: no square and cube have {0} digits between them")]
    BaseWithoutRange(u32),
    #[error("{size} numbers from {start} do not lie in base {base}'s range, which runs from {} to {}", .range.start(), .range.end())]
    Outside { base: Base, start: u128, size: u128, range: RangeInclusive<u128> },
    #[error("the size may be at most {most:e}, not {size}")]
    TooLarge { size: u128, most: u64 },
    #[error("{size} is not the size of a field from {start} to {end}")]
    WrongSize { start: u128, end: u128, size: u128 },
    #[error("it has a coordinate, which belongs to another kind of search")]
    Coordinate,
    #[error("{0} are ruled out at once, which leaves nothing to measure")]
    NothingToMeasure(String),
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Flaw {
    #[error("there must be one bin for each num_uniques from 1 to {0}, in unique_distribution")]
    Bins(Base),
    #[error("the bins count {counted} numbers, not {size}")]
    Sum { counted: u128, size: u64 },
    #[error("a bit flipped while the powers were stepped")]
    Drifted,
    #[error("its claim is for a mid-out field, which has a route of its own")]
    OtherRoute,
    #[error("a count is too large")]
    HugeCount,
    #[error("{searched} pieces were searched, not {size}")]
    Pieces { searched: u64, size: u64 },
    #[error("a number is listed twice")]
    ListedTwice,
    #[error("{listed} numbers with {num_uniques} uniques are listed, not {expected}")]
    Listed { num_uniques: u32, listed: u64, expected: u64 },
    #[error("{0} is outside the range")]
    Outside(u128),
    #[error("{number} has {actual} uniques, not {num_uniques}")]
    Uniques { number: u128, actual: u32, num_uniques: u32 },
    #[error("{0} is listed, and is not nice")]
    NotNice(u128),
}
