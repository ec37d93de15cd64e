//! How n is cut into a top, a slice and a low, and the cut that is quickest in each base.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use lendwatt_input::whole_number;
use serde::{Deserialize, Serialize};

use super::{Coordinate, MidoutError};
use crate::Base;
use crate::only::roots::roots;

/// (f, k). The counts of a field depend on it, and its nice numbers do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shape {
    /// f: a block is b^f numbers, which differ in their lowest f digits and share a certificate.
    pub block_digits: u32,
    /// k: a residue is n's lowest k digits, which fix those of both powers.
    pub residue_digits: u32,
}

impl Shape {
    pub const fn new(block_digits: u32, residue_digits: u32) -> Self {
        Self { block_digits, residue_digits }
    }

    /// A longer residue leaves fewer pairs, but also fewer tops to share the cost of listing it. These
    /// leave each residue from about fifty tops to a few thousand.
    pub fn usual(base: Base) -> Option<Self> {
        match base.get() {
            40..=44 => Some(Self::new(3, 6)),
            45..=49 => Some(Self::new(3, 7)),
            50..=55 => Some(Self::new(4, 8)),
            57..=63 => Some(Self::new(4, 9)),
            64..=69 => Some(Self::new(4, 10)),
            70 => Some(Self::new(4, 11)),
            _ => None,
        }
    }

    /// The nearest to the usual one that cuts this coordinate's fields into whole slices.
    pub fn for_coordinate(base: Base, coordinate: Coordinate) -> Self {
        let usual = Self::usual(base).unwrap_or(Self::new(3, 0));
        Self::new(usual.block_digits.min(coordinate.q0), usual.residue_digits.max(coordinate.k1 + 1))
    }

    pub fn fits(self, coordinate: Coordinate) -> bool {
        self.block_digits <= coordinate.q0 && coordinate.k1 < self.residue_digits
    }
}

impl FromStr for Shape {
    type Err = MidoutError;

    fn from_str(text: &str) -> Result<Self, MidoutError> {
        let read = || {
            let (f, k) = text.trim().trim_start_matches('(').trim_end_matches(')').split_once(',')?;
            let digits = |text: &str| whole_number::<u32>(text).ok();
            Some(Self::new(digits(f)?, digits(k)?))
        };
        read()
            .filter(|shape| shape.block_digits.saturating_add(1) < shape.residue_digits)
            .ok_or_else(|| MidoutError::Shape(text.chars().take(40).collect()))
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{},{}", self.block_digits, self.residue_digits)
    }
}

impl TryFrom<String> for Shape {
    type Error = MidoutError;

    fn try_from(text: String) -> Result<Self, MidoutError> {
        text.parse()
    }
}

impl From<Shape> for String {
    fn from(shape: Shape) -> Self {
        shape.to_string()
    }
}

/// A base with a shape that can be searched in it. Kernels are specialised to this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scheme {
    base: Base,
    shape: Shape,
}

impl Scheme {
    pub const MAX_BASE: u32 = 70;
    /// These two bound a piece's time and memory. They admit 70^4 lows, and base 69's usual shape.
    const MAX_LOWS: u128 = 1 << 25;
    const MAX_TOPS: u128 = 1 << 28;
    const MAX_SLICES: u128 = 1 << 48;

    pub fn new(base: Base, shape: Shape) -> Result<Self, MidoutError> {
        let Shape { block_digits: f, residue_digits: k } = shape;
        if base.get() > Self::MAX_BASE {
            return Err(MidoutError::BaseTooLarge(base));
        }
        if f.saturating_add(1) >= k {
            return Err(MidoutError::Shape(shape.to_string()));
        }
        if k > base.digits() {
            let what = format!("the shape {shape}");
            return Err(MidoutError::TooFewDigits { base, digits: base.digits(), what });
        }
        let Range { start, end } = base.range();
        let why = if base.power(f) > Self::MAX_LOWS {
            "its blocks are too large, so lower the first number"
        } else if (end - start) / base.power(k - 1) > Self::MAX_TOPS {
            "its slices are too large, so raise the second number"
        } else if base.power(k - 1 - f) > Self::MAX_SLICES {
            "it has too many slices, so bring the two numbers closer"
        } else {
            return Ok(Self { base, shape });
        };
        Err(MidoutError::Impractical { base, shape, why })
    }

    pub fn usual(base: Base) -> Result<Self, MidoutError> {
        if base.get() > Self::MAX_BASE {
            return Err(MidoutError::BaseTooLarge(base));
        }
        Self::new(base, Shape::usual(base).ok_or(MidoutError::NoUsualShape(base))?)
    }

    pub fn base(self) -> Base {
        self.base
    }

    pub fn shape(self) -> Shape {
        self.shape
    }

    /// The coordinate whose step t is slice t. It makes the smallest fields.
    pub fn slice_coordinate(self) -> Coordinate {
        let Shape { block_digits: f, residue_digits: k } = self.shape;
        Coordinate { k0: f, k1: k - 1, q0: f }
    }

    /// b − 1. A number's class is its remainder by this.
    pub fn classes(self) -> u32 {
        self.base.get() - 1
    }

    /// The classes that a nice number can lie in.
    pub fn roots(self) -> Vec<u32> {
        roots(self.base)
    }

    /// b^f.
    pub fn lows(self) -> u32 {
        self.base.power(self.shape.block_digits) as u32
    }

    /// How many slices the whole base has.
    pub fn slices(self) -> u64 {
        (self.top_weight() / u128::from(self.lows())) as u64
    }

    pub fn slice_of(self, n: u128) -> u64 {
        (n % self.top_weight() / u128::from(self.lows())) as u64
    }

    /// b^(k−1).
    pub fn top_weight(self) -> u128 {
        self.base.power(self.shape.residue_digits - 1)
    }

    /// One for each class of lows and each value of digit k − 1.
    pub fn pieces_per_slice(self) -> u64 {
        u64::from(self.classes() * self.base.get())
    }

    pub fn number(self, top: u32, slice: u64, low: u32) -> u128 {
        u128::from(top) * self.top_weight() + u128::from(slice) * u128::from(self.lows()) + u128::from(low)
    }

    /// The tops whose blocks in this slice have a number in the base's range.
    pub fn tops(self, slice: u64) -> Range<u32> {
        let Range { start, end } = self.base.range();
        self.first_top_reaching(start, slice, self.lows() - 1)..self.first_top_reaching(end, slice, 0)
    }

    /// Those whose blocks lie wholly in it. A base has at most two others, at the ends of its range.
    pub fn whole_tops(self, slice: u64) -> Range<u32> {
        let Range { start, end } = self.base.range();
        self.first_top_reaching(start, slice, 0)..self.first_top_reaching(end, slice, self.lows() - 1)
    }

    /// No range ends as high as 8 times its size, so `MAX_TOPS` keeps a top within 31 bits.
    fn first_top_reaching(self, n: u128, slice: u64, low: u32) -> u32 {
        n.saturating_sub(self.number(0, slice, low)).div_ceil(self.top_weight()) as u32
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "base {}, shape {}", self.base, self.shape)
    }
}
