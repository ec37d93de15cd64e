//! The cross-end test, by table. The digit values below 64 are cut into groups. For every subset of each group, the
//! table says which of a tile's tops have none of it. So one load for each group pairs a residue with 128 tops.
//!
//! Eight neighbouring threads are served at once, if their quads lie in different banks. A group's quads all lie in
//! the same ones, and each of those threads starts at another group, so no load ever waits for another.

use cubecl::prelude::*;

use super::Join;
use super::panel::Panel;
use crate::shader::{Intrinsic, Quad, intrinsic};

/// A word's bytes times their weights, of which only one is not 0, plus both the first group and the turn. The
/// third operand has the one in its lowest three bits, and the other above.
pub const ROW_INDEX: Intrinsic = Intrinsic {
    name_and_mark: None,
    wgsl: include_str!("row_index.wgsl"),
    cuda: include_str!("row_index.cu"),
};

/// A row has a subset of each group. The first row comes again after the last: see [`key`].
pub fn quads(join: Join) -> u32 {
    join.groups() * ((1 << join.group_digits) + 1)
}

/// In a word of a set.
fn groups_per_word(join: Join) -> u32 {
    32 / join.group_digits
}

#[derive(CubeType)]
pub struct Table {
    quads: SharedMemory<Quad>,
}

#[cube]
impl Table {
    pub fn new(#[comptime] join: Join) -> Table {
        Table { quads: SharedMemory::<Quad>::new(comptime!(quads(join) as usize)) }
    }

    /// A thread fills in the subsets of one group that differ only in its lowest few members.
    pub fn build(&mut self, panel: &Panel, tile: u32, #[comptime] join: Join) {
        let few = comptime!(join.group_digits.ilog2());
        let groups = comptime!(join.groups());
        if UNIT_POS < comptime!((groups << join.group_digits) >> few) {
            let group = UNIT_POS % groups;
            let first = (UNIT_POS / groups) << few;
            let mut lacking_the_others = Quad::new(u32::MAX);
            #[unroll]
            for member in few..join.group_digits {
                if first >> member & 1 != 0 {
                    lacking_the_others &= panel.lacking(tile, group, member, join);
                }
            }
            if first == 0 {
                self.quads[(comptime!(groups << join.group_digits) + group) as usize] = lacking_the_others;
            }
            let mut lacking = Array::<Quad>::new(comptime!(few as usize));
            #[unroll]
            for member in 0..few {
                lacking[member as usize] = panel.lacking(tile, group, member, join);
            }
            #[unroll]
            for subset in 0..comptime!(1u32 << few) {
                let mut tops = lacking_the_others;
                #[unroll]
                for member in 0..few {
                    if comptime!(subset >> member & 1 != 0) {
                        tops &= lacking[member as usize];
                    }
                }
                self.quads[((first + subset) * groups + group) as usize] = tops;
            }
        }
    }

    /// A bit for each top that has no digit of the set with this key.
    pub fn fitting(&self, key: Key, one: u32, #[comptime] join: Join) -> Quad {
        let mut tops = Quad::new(u32::MAX);
        #[unroll]
        for turn in 0..comptime!(join.groups()) {
            let word = if comptime!(turn < groups_per_word(join)) { key.first } else { key.second };
            let shift = comptime!(turn % groups_per_word(join) * join.group_digits);
            let index = if comptime!(join.group_digits == 8) {
                intrinsic(word, one * comptime!(8u32 << shift), comptime!(turn << 3) | first_group())
            } else {
                (((word * one) >> shift & 15) << 4 | first_group()) + turn
            };
            tops &= self.quads[index as usize];
        }
        tops
    }
}

#[cube]
fn first_group() -> u32 {
    UNIT_POS % 8
}

/// A set of the digits below 64, as one thread looks it up.
#[derive(CubeType, Clone, Copy)]
pub struct Key {
    pub first: u32,
    pub second: u32,
}

/// Rotates the set to start at the thread's first group. The thread then steps from column to column, and past the
/// last comes to the first of the next row. So each subset that it meets from there on is made one less, and the empty
/// one becomes the last.
#[cube]
pub fn key(lower: u32, upper: u32, #[comptime] join: Join) -> Key {
    let rotation = first_group() * join.group_digits;
    let shift = rotation & 31;
    let first = select(rotation < 32, lower, upper);
    let second = select(rotation < 32, upper, lower);
    let wrapped = (u32::MAX.runtime() >> shift) ^ u32::MAX;
    Key {
        first: lessen(
            first >> shift | (second << 1) << (31 - shift),
            select(rotation < 32, 0u32, wrapped),
            join,
        ),
        second: lessen(
            second >> shift | (first << 1) << (31 - shift),
            select(rotation < 32, wrapped, u32::MAX),
            join,
        ),
    }
}

/// Takes 1 from each of the chosen subsets, with no borrow from its neighbour.
#[cube]
fn lessen(word: u32, chosen: u32, #[comptime] join: Join) -> u32 {
    let lowest_bits = comptime!(u32::MAX / ((1 << join.group_digits) - 1));
    let highest_bits = comptime!(lowest_bits << (join.group_digits - 1));
    ((word | highest_bits) - (chosen & lowest_bits)) ^ ((word ^ u32::MAX) & highest_bits)
}
