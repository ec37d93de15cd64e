//! Cuts a field into stretches of tops, and those into pieces of about equal cost.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Method, Scheme, leading};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stretch {
    pub first_top: u128,
    pub tops: u64,
    /// Those that are to be searched.
    pub pieces: Range<u64>,
}

impl Stretch {
    /// More would spoil the middle digits' fractions, and fewer would list the same residues more often.
    pub const MOST_TOPS_TO_JOIN: u64 = 1 << 17;
    /// A stride's stretches serve only to rule parts of a field out.
    const STRIDE_STRETCHES: u128 = 64;

    /// Those that their leading digits do not rule out.
    pub fn all_of(scheme: Scheme, numbers: &Range<u128>) -> Vec<Self> {
        let tops = numbers.start / scheme.top_weight()..numbers.end.div_ceil(scheme.top_weight());
        let count = tops.end - tops.start;
        let each = match scheme.method {
            Method::Join => count.div_ceil(count.div_ceil(Self::MOST_TOPS_TO_JOIN.into())),
            Method::Stride => {
                count.div_ceil(Self::STRIDE_STRETCHES).next_multiple_of(Scheme::TOPS_PER_STRIDE.into())
            }
        };
        let stretch = |index| {
            let first_top = tops.start + index * each;
            let tops = each.min(tops.end - first_top) as u64;
            let pieces = match scheme.method {
                Method::Join => u64::from(scheme.middles() * scheme.classes()),
                Method::Stride => tops.div_ceil(Scheme::TOPS_PER_STRIDE),
            };
            Self { first_top, tops, pieces: 0..pieces }
        };
        let is_live = |stretch: &Self| !leading::rules_out(scheme, stretch.numbers(scheme, numbers));
        (0..count.div_ceil(each)).map(stretch).filter(is_live).collect()
    }

    /// The first and last tops may reach outside the field.
    pub fn numbers(&self, scheme: Scheme, field: &Range<u128>) -> Range<u128> {
        let [start, end] =
            [self.first_top, self.first_top + u128::from(self.tops)].map(|top| top * scheme.top_weight());
        start.max(field.start)..end.min(field.end)
    }

    pub fn with_pieces(&self, pieces: Range<u64>) -> Self {
        Self { pieces, ..self.clone() }
    }

    pub fn size(&self) -> u64 {
        self.pieces.end - self.pieces.start
    }

    /// The tops of some of a stride's pieces: the first, and how many.
    pub fn stride_tops(&self, pieces: Range<u64>) -> (u128, u64) {
        let [start, end] =
            [pieces.start, pieces.end].map(|piece| self.tops.min(piece * Scheme::TOPS_PER_STRIDE));
        (self.first_top + u128::from(start), end - start)
    }
}

/// A join's piece, as its middle and the class of its lows.
pub fn join_piece(scheme: Scheme, piece: u64) -> (u32, u32) {
    (piece as u32 / scheme.classes(), piece as u32 % scheme.classes())
}
