//! Extends a row's residues by n's digit k − 1. Each time that rises by one, the powers' digits there rise by
//! fixed steps, modulo b.
//!
//! A set of digits is kept as a byte for each *group* of eight values, and each group's bytes lie together. So
//! a vector works on as many residues as it has bytes, and the pairing reads its table indexes ready made.

use fearless_simd::prelude::*;
use fearless_simd::{Bytes, u8x16};

use crate::Base;

pub const BLOCK: usize = 64;
pub const MAX_GROUPS: usize = 9;

/// Residues with their 2(k − 1) digits, and the two that the current piece adds.
#[derive(Clone)]
#[repr(align(64))]
pub struct Block {
    groups: [[u8; BLOCK]; MAX_GROUPS],
    /// Of the square and the cube.
    digits: [[u8; BLOCK]; 2],
    steps: [[u8; BLOCK]; 2],
}

/// A block's sets with all their 2k digits. Each byte is times 256, which is where the table has that subset.
#[repr(align(64))]
pub struct Extended(pub [[u16; BLOCK]; MAX_GROUPS]);

#[derive(Default)]
pub struct Extension {
    count: usize,
    pub blocks: Vec<Block>,
}

impl Extension {
    pub fn clear(&mut self) {
        self.count = 0;
        self.blocks.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, set: u128, digits: [u8; 2], steps: [u8; 2]) {
        let lane = self.count % BLOCK;
        if lane == 0 {
            // A lane with no residue has every digit, and so is never alive.
            let groups = [[u8::MAX; BLOCK]; MAX_GROUPS];
            self.blocks.push(Block { groups, digits: [[0; BLOCK]; 2], steps: [[0; BLOCK]; 2] });
        }
        let block = &mut self.blocks[self.count / BLOCK];
        for (group, byte) in block.groups.iter_mut().zip(set.to_le_bytes()) {
            group[lane] = byte;
        }
        for power in 0..2 {
            block.digits[power][lane] = digits[power];
            block.steps[power][lane] = steps[power];
        }
        self.count += 1;
    }

    pub fn go_to_next_piece(&mut self, base: Base) {
        let base = base.get() as u8;
        for block in &mut self.blocks {
            for (digit, &step) in block.digits.as_flattened_mut().iter_mut().zip(block.steps.as_flattened()) {
                let sum = digit.wrapping_add(step);
                *digit = sum.min(sum.wrapping_sub(base));
            }
        }
    }
}

impl Block {
    /// Returns a bit for each residue that is *alive*: it still has no repeat.
    #[inline(always)]
    pub fn extend<S: Simd, const GROUPS: usize>(&self, simd: S, extended: &mut Extended) -> u64 {
        let bit_at = S::u8s::block_splat(u8x16::from_fn(simd, |place| 1 << (place % 8)));
        let none = S::u8s::splat(simd, 0);
        let mut alive = 0;
        for vector in 0..BLOCK / S::u8s::LEN {
            let lanes = vector * S::u8s::LEN..(vector + 1) * S::u8s::LEN;
            let square = S::u8s::from_slice(simd, &self.digits[0][lanes.clone()]);
            let cube = S::u8s::from_slice(simd, &self.digits[1][lanes.clone()]);
            let square_bit = bit_at.swizzle_dyn_within_blocks(square & 7);
            let cube_bit = bit_at.swizzle_dyn_within_blocks(cube & 7);
            let mut repeated = none;
            for group in 0..GROUPS {
                let least = 8 * group as u8;
                let added = (square & !7).simd_eq(least).select(square_bit, none)
                    | (cube & !7).simd_eq(least).select(cube_bit, none);
                let before = S::u8s::from_slice(simd, &self.groups[group][lanes.clone()]);
                repeated |= before & added;
                let (lower, upper) = none.interleave(before | added);
                let halves = extended.0[group][lanes.clone()].split_at_mut(S::u16s::LEN);
                S::u16s::from_bytes(lower).store_slice(halves.0);
                S::u16s::from_bytes(upper).store_slice(halves.1);
            }
            alive |= (repeated.simd_eq(none) & !square.simd_eq(cube)).to_bitmask() << lanes.start;
        }
        alive
    }
}
