//! As many of a piece's tops as a workgroup has room for, in tiles of 128, with their certificates turned on their
//! side: for each digit value, a bit for each top that lacks it.

use cubecl::prelude::*;

use super::buffers::input;
use super::tops::list_for;
use super::{Join, Plan};
use crate::nice::list::uniform;
use crate::shader::{Quad, quad};

pub const TILE: u32 = 128;
/// For each top, its place and 64 bits.
pub const BYTES_PER_TILE: u32 = TILE * (4 + 8);

#[derive(CubeType)]
pub struct Panel {
    /// Of each top's record, in the scratch buffer.
    pub places: SharedMemory<u32>,
    lacks: SharedMemory<u32>,
}

#[cube]
impl Panel {
    pub fn new(#[comptime] join: Join) -> Panel {
        Panel {
            places: SharedMemory::<u32>::new(comptime!(join.panel() as usize)),
            lacks: SharedMemory::<u32>::new(comptime!(2 * join.panel() as usize)),
        }
    }

    /// Takes the piece's tops from the `first` on, and returns how many it has from there, even beyond the room.
    /// The whole workgroup must call it, and meet at a barrier before and after.
    pub fn fill(
        &mut self,
        input: &Array<u32>,
        scratch: &Array<Quad>,
        piece: u32,
        first: u32,
        #[comptime] plan: Plan,
        #[comptime] join: Join,
    ) -> u32 {
        let mut lists = Array::<u32>::new(plan.roots);
        let mut counts = Array::<u32>::new(plan.roots);
        #[unroll]
        for root in 0..plan.roots {
            lists[root] = list_for(input, piece, input[input::ROOTS + root], plan);
            let heading = scratch[lists[root] as usize];
            counts[root] = heading[0];
        }
        for slot in range_stepped(UNIT_POS, comptime!(join.panel()), join.threads) {
            // A slot past the last top has the place 0, which can be read and is masked out.
            let mut place = 0u32;
            let mut index = first + slot;
            #[unroll]
            for root in 0..plan.roots {
                place = select(index < counts[root], lists[root] + 1 + index, place);
                // Once its list is passed, this wraps round to more than any count.
                index -= counts[root];
            }
            self.places[slot as usize] = place;
        }
        let mut total = 0u32;
        #[unroll]
        for root in 0..plan.roots {
            total += counts[root];
        }
        let left = uniform(total - first);
        self.transpose(scratch, u32::min(left, comptime!(join.panel())), join);
        left
    }

    /// A thread takes 32 tops, and one digit from each byte of a word of their certificates.
    fn transpose(&mut self, scratch: &Array<Quad>, tops: u32, #[comptime] join: Join) {
        for task in range_stepped(UNIT_POS, tops.div_ceil(TILE) * 64, join.threads) {
            let row = task / 16;
            let half = task / 8 % 2;
            let bit = task % 8;
            let mut holders = Array::<u32>::new(4usize);
            #[unroll]
            for byte in 0..4usize {
                holders[byte] = 0;
            }
            for eight in 0..4u32 {
                let mut bytes = 0u32;
                #[unroll]
                for top in 0..8u32 {
                    let record = scratch[self.places[(32 * row + 8 * eight + top) as usize] as usize];
                    bytes |= (select(half == 0, record[0], record[1]) >> bit & 0x0101_0101) << top;
                }
                #[unroll]
                for byte in 0..4usize {
                    holders[byte] = holders[byte] >> 8 | (bytes >> comptime!(8 * byte as u32)) << 24;
                }
            }
            // A slot with no top lacks nothing, and every residue has some digit below 64.
            let filled = u32::max(tops, 32 * row) - 32 * row;
            let empty = select(filled < 32, u32::MAX.runtime() << (filled & 31), 0u32);
            #[unroll]
            for byte in 0..4usize {
                let digit = 32 * half + comptime!(8 * byte as u32) + bit;
                let at = index(row / 4, digit / join.group_digits, digit % join.group_digits, row % 4, join);
                self.lacks[at] = (holders[byte] | empty) ^ u32::MAX;
            }
        }
    }

    /// A bit for each of a tile's tops that lacks this member of a group of digit values.
    pub fn lacking(&self, tile: u32, group: u32, member: u32, #[comptime] join: Join) -> Quad {
        quad(
            self.lacks[index(tile, group, member, 0u32, join)],
            self.lacks[index(tile, group, member, 1u32, join)],
            self.lacks[index(tile, group, member, 2u32, join)],
            self.lacks[index(tile, group, member, 3u32, join)],
        )
    }
}

#[cube]
fn index(tile: u32, group: u32, member: u32, word: u32, #[comptime] join: Join) -> usize {
    (((tile * join.group_digits + member) * 4 + word) * comptime!(join.groups()) + group) as usize
}
