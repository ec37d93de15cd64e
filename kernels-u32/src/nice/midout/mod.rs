//! The mid-out search. `src/nice/midout/` has the method and its terms.
//!
//! A dispatch searches some pieces of one slice, in five passes. Each leaves a list in the scratch buffer for
//! the later ones, and nothing there is kept from one dispatch to the next.

pub mod buffers;
mod certificates;
mod extensions;
mod join;
mod numbers;
mod panel;
mod records;
mod residues;
mod sets;
mod sums;
mod survivors;
mod table;
mod tops;
mod verdicts;

use std::ops::Range;

use super::list::UNIFORM;
use crate::Shader;
pub use join::Join;

/// The host's `Scheme`, spelled out, with the room that its lists need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Plan {
    /// At most 70.
    pub base: u32,
    pub roots: usize,
    /// f, which is 3 or 4.
    pub block_digits: usize,
    /// k.
    pub residue_digits: usize,
    pub root_limbs: usize,
    pub square: Power,
    pub cube: Power,
    /// For the residues of one class. It is a multiple of 32, and at most 2^16.
    pub residue_room: u32,
    /// For the tops of one remainder by [`Plan::pieces`].
    pub top_room: u32,
    pub is_cuda: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Power {
    pub digits: usize,
    /// No certificate has a digit below this position, which is at least k + 2.
    pub high_from: usize,
}

impl Plan {
    fn radix(self) -> u32 {
        self.base * self.base
    }

    fn classes(self) -> u32 {
        self.base - 1
    }

    /// In a slice. Piece number `class × b + digit` has that class of lows, and that digit k − 1.
    pub fn pieces(self) -> u32 {
        self.classes() * self.base
    }

    fn lows(self) -> u32 {
        self.base.pow(self.block_digits as u32)
    }

    /// Digits from 64 up have no place in the tables. They are tested once a pair has passed those.
    fn has_high_digits(self) -> bool {
        self.base > 64
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pass {
    Tops,
    Residues,
    Extensions,
    Join(Join),
    Verdicts,
}

/// In a workgroup of any pass but the join.
const THREADS: u32 = 256;

impl Pass {
    pub fn threads(self) -> u32 {
        match self {
            Self::Tops => tops::THREADS,
            Self::Join(join) => join.threads,
            _ => THREADS,
        }
    }

    pub fn shader(self, plan: Plan) -> Shader {
        let shader = Shader::with_scratch(self.threads(), |scope, input, output, scratch| match self {
            Self::Tops => tops::list::expand(scope, input, output, scratch, plan),
            Self::Residues => residues::list::expand(scope, input, output, scratch, plan),
            Self::Extensions => extensions::mark::expand(scope, input, output, scratch, plan),
            Self::Join(join) => join::search::expand(scope, input, output, scratch, plan, join),
            Self::Verdicts => verdicts::judge::expand(scope, input, output, scratch, plan),
        });
        match self {
            Self::Join(join) if join.group_digits == 8 => shader.with(UNIFORM).with(table::ROW_INDEX),
            Self::Extensions => shader.with(extensions::SHIFT_DOWN),
            _ => shader.with(UNIFORM),
        }
    }
}

/// For each pass in order, to search these pieces of a slice.
pub fn workgroups(plan: Plan, pieces: &Range<u32>) -> [u32; 5] {
    let classes = pieces.end.div_ceil(plan.base) - pieces.start / plan.base;
    let count = pieces.end - pieces.start;
    [
        plan.pieces(),
        classes * residues::workgroups_per_class(plan),
        classes * extensions::workgroups_per_class(plan),
        count,
        count.div_ceil(verdicts::PIECES_PER_WORKGROUP),
    ]
}
