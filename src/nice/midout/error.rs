//! What can be wrong with the description of a mid-out field.

use super::{Coordinate, Scheme, Shape};
use crate::{Base, RangeError};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MidoutError {
    #[error(transparent)]
    Range(#[from] RangeError),
    #[error(
        "{0:?} is not a coordinate, such as midout:4,8,5, whose third number is from the first to below the second"
    )]
    Coordinate(String),
    #[error("{0:?} is not a shape: give two whole numbers, the first the smaller by 2 or more, such as 4,10")]
    Shape(String),
    #[error("mid-out searches bases up to {most}, not {0}", most = Scheme::MAX_BASE)]
    BaseTooLarge(Base),
    #[error("base {0} has no usual mid-out shape: those are for the bases from 40 to 70")]
    NoUsualShape(Base),
    #[error("base {0} has no nice number, since no square and cube have the right digit sum")]
    NoRoots(Base),
    #[error("base {base}'s numbers have {digits} digits, which is too few for {what}")]
    TooFewDigits { base: Base, digits: u32, what: String },
    #[error("the shape {shape} cannot be searched in base {base}: {why}")]
    Impractical { base: Base, shape: Shape, why: &'static str },
    #[error("the shape {shape} does not fit the coordinate {coordinate}")]
    Misfit { shape: Shape, coordinate: Coordinate },
    #[error("{start} to {end} is not a field of base {base} in {coordinate}")]
    NotAField { base: Base, coordinate: Coordinate, start: u128, end: u128 },
    #[error("{count} from slice {first} cannot be searched. Give at least one slice, all from 0 to {last}")]
    NoSuchSlices { first: u64, count: u64, last: u64 },
}
