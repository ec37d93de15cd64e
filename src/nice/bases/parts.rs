//! Cuts a base into pieces, and deals them out to parts.
//!
//! The pieces do not depend on the number of parts, so searches with any N can be merged and compared. They are
//! dealt in turn, as cards are, so that every part gets its share of the costly regions.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use lendwatt_input::whole_number;

use crate::{Method, Subject};

/// A base has at least about this many pieces, unless it is tiny, so that hundreds of parts still cost the same.
const FEWEST_PIECES: u128 = 4096;

/// Part `index` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    index: u32,
    count: u32,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PartError {
    #[error("give I/N, such as 3/16, or auto")]
    Form,
    #[error("parts count from 1, so there is no part {index} of {count}")]
    NoSuchPart { index: u32, count: u32 },
    #[error("there may be from 1 to {} parts", Part::MAX_COUNT)]
    Count,
}

impl Part {
    pub const WHOLE: Self = Self { index: 1, count: 1 };
    pub const MAX_COUNT: u32 = 1_000_000;

    pub fn new(index: u32, count: u32) -> Result<Self, PartError> {
        if !(1..=Self::MAX_COUNT).contains(&count) {
            return Err(PartError::Count);
        }
        if !(1..=count).contains(&index) {
            return Err(PartError::NoSuchPart { index, count });
        }
        Ok(Self { index, count })
    }

    pub fn index(self) -> u32 {
        self.index
    }

    pub fn count(self) -> u32 {
        self.count
    }
}

impl FromStr for Part {
    type Err = PartError;

    fn from_str(text: &str) -> Result<Self, PartError> {
        let (index, count) = text.split_once('/').ok_or(PartError::Form)?;
        let number = |text| whole_number(text).map_err(|_| PartError::Form);
        Self::new(number(index)?, number(count)?)
    }
}

impl fmt::Display for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

/// The pieces of one part. They are numbered from 0 within it.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub part: Part,
    /// In positions. The base's last piece may be shorter.
    pub piece_size: u128,
    positions: Range<u128>,
}

impl Assignment {
    pub fn usual(subject: Subject, part: Part) -> Self {
        Self::new(subject, part, usual_piece_size(subject))
    }

    /// The size must be above 0.
    pub fn new(subject: Subject, part: Part, piece_size: u128) -> Self {
        Self { part, piece_size, positions: subject.positions() }
    }

    pub fn pieces_in_base(&self) -> u128 {
        (self.positions.end - self.positions.start).div_ceil(self.piece_size)
    }

    pub fn pieces(&self) -> u128 {
        self.pieces_in_base().saturating_sub((self.part.index - 1).into()).div_ceil(self.part.count.into())
    }

    pub fn piece(&self, number: u128) -> Range<u128> {
        let in_base = number * u128::from(self.part.count) + u128::from(self.part.index - 1);
        let start = self.positions.start + in_base * self.piece_size;
        start..self.positions.end.min(start.saturating_add(self.piece_size))
    }

    /// `None` if this is not one of the part's pieces.
    pub fn number_of(&self, piece: &Range<u128>) -> Option<u128> {
        let number = self.in_base(piece.start) / u128::from(self.part.count);
        (number < self.pieces() && self.piece(number) == *piece).then_some(number)
    }

    /// The indices of the parts, of this many, that hold any of these positions.
    pub fn parts_holding(&self, positions: &Range<u128>) -> impl Iterator<Item = u32> + use<> {
        let count = self.part.count;
        let pieces = self.in_base(positions.start)..=self.in_base(positions.end - 1);
        pieces.take(count as usize).map(move |piece| (piece % u128::from(count)) as u32 + 1)
    }

    fn in_base(&self, position: u128) -> u128 {
        position.saturating_sub(self.positions.start) / self.piece_size
    }
}

/// Parts of two releases cover a base together only while these sizes stay the same.
fn usual_piece_size(subject: Subject) -> u128 {
    let positions = subject.positions();
    let size = positions.end - positions.start;
    let even_share = size.div_ceil(FEWEST_PIECES);
    let numbers_up_to = |most: u128| even_share.max(size.isqrt()).clamp(1, most);
    match subject.method {
        Method::Roots => size.max(1),
        Method::Histogram => numbers_up_to(10u128.pow(10)),
        Method::Witnesses(_) | Method::List => numbers_up_to(10u128.pow(11)),
        Method::MidOut(scheme) => even_share.min(slices_in_a_minute(scheme.base().get())),
    }
}

/// On one thread, roughly. Smaller bases have shorter pieces, so as to have enough of them.
fn slices_in_a_minute(base: u32) -> u128 {
    match base {
        ..=58 => 128,
        60 | 70 => 32,
        62 | 68 => 8,
        69 => 4,
        _ => 64,
    }
}

#[cfg(test)]
mod tests {
    use lendwatt_nice::Mode;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::subject;

    proptest! {
        #[test]
        fn the_parts_hold_every_piece_once(base in 2..=22u32, count in 1..=40u32) {
            let subject = subject(base, Mode::Detailed);
            let mut all = Vec::new();
            for index in 1..=count {
                let assignment = Assignment::usual(subject, Part::new(index, count).unwrap());
                for number in 0..assignment.pieces() {
                    let piece = assignment.piece(number);
                    prop_assert_eq!(assignment.number_of(&piece), Some(number));
                    prop_assert_eq!(Vec::from_iter(assignment.parts_holding(&piece)), [index]);
                    all.push(piece);
                }
            }
            all.sort_by_key(|piece| piece.start);
            let whole = Assignment::usual(subject, Part::WHOLE);
            prop_assert_eq!(&all, &Vec::from_iter((0..whole.pieces()).map(|number| whole.piece(number))));
            prop_assert!(all.into_iter().flatten().eq(subject.positions()));
        }
    }

    /// Were one to change, parts that were begun with an earlier release would no longer fit those of this one.
    #[test]
    fn the_methods_and_pieces_stay_as_they_are() {
        for (base, method, size) in [
            (10, "witnesses:2,4,6", 7),
            (34, "witnesses:2,9,16", 1_759_076),
            (38, "midout:3,6", 1),
            (40, "midout:3,6", 1),
            (45, "midout:3,7", 23),
            (50, "midout:4,8", 31),
            (58, "midout:4,9", 128),
            (60, "midout:4,9", 32),
            (64, "midout:4,10", 64),
            (70, "midout:4,11", 32),
        ] {
            let subject = subject(base, Mode::NiceOnly);
            assert_eq!((subject.method.to_string().as_str(), usual_piece_size(subject)), (method, size));
        }
    }

    #[test]
    fn the_largest_base_has_a_last_piece() {
        let subject = subject(97, Mode::Detailed);
        let whole = Assignment::usual(subject, Part::WHOLE);
        assert_eq!(whole.piece(whole.pieces() - 1).end, subject.positions().end);
    }

    #[test]
    fn a_part_is_read_as_people_type_it() {
        assert_eq!(" 03 / 1e2 ".parse(), Part::new(3, 100));
        assert_eq!("0/4".parse::<Part>(), Err(PartError::NoSuchPart { index: 0, count: 4 }));
        assert_eq!("5/4".parse::<Part>(), Err(PartError::NoSuchPart { index: 5, count: 4 }));
        assert_eq!("1/0".parse::<Part>(), Err(PartError::Count));
        assert_eq!("3".parse::<Part>(), Err(PartError::Form));
    }
}
