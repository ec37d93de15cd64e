//! Extends a row's residues by n's digit k − 1. Each time that rises by one, the powers' digits there rise by
//! fixed steps, modulo b.
//!
//! A set of digits is kept as a byte for each *group* of eight values, and each group's bytes lie together. So
//! a vector works on as many residues as it has bytes, and the pairing reads its table indexes nearly ready made.

use fearless_simd::prelude::*;
use fearless_simd::{Bytes, u8x16};

use super::low_powers::LowPowers;
use crate::Base;
use crate::midout::Scheme;
use crate::only::cpu::powers::LANES;

pub const BLOCK: usize = LANES;
pub const MAX_GROUPS: usize = 9;

/// Residues with their 2(k − 1) digits, and the two that the current piece adds.
#[repr(align(64))]
pub struct Block {
    groups: [[u8; BLOCK]; MAX_GROUPS],
    /// Of the square and the cube.
    digits: [[u8; BLOCK]; 2],
    steps: [[u8; BLOCK]; 2],
}

/// A block's sets with all their 2k digits. Two groups share a `u16`, which halves the loads that fetch them.
#[repr(align(64))]
pub struct Extended([[u16; BLOCK]; MAX_GROUPS.div_ceil(2)]);

impl Extended {
    #[inline(always)]
    pub fn new() -> Self {
        Self([[0; _]; _])
    }

    /// A group's byte times 256, which is where the table has that subset.
    #[inline(always)]
    pub fn subset_start(&self, group: usize, lane: usize) -> u16 {
        let both = self.0[group / 2][lane];
        if group.is_multiple_of(2) { both << 8 } else { both & 0xff00 }
    }
}

pub struct Extension {
    pub blocks: Vec<Block>,
}

impl Extension {
    pub fn go_to_next_piece(&mut self, base: Base) {
        let base = base.get() as u8;
        for block in &mut self.blocks {
            for (digit, &step) in block.digits.as_flattened_mut().iter_mut().zip(block.steps.as_flattened()) {
                *digit = add(*digit, step, base);
            }
        }
    }
}

impl Block {
    /// Of the first `count` lanes.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, scheme: Scheme, powers: &LowPowers, count: usize) -> Self {
        let base = scheme.base().get() as u8;
        let fixed = scheme.shape().residue_digits as usize - 1;
        let mut groups = [[0; BLOCK]; MAX_GROUPS];
        for first in (0..BLOCK).step_by(S::u8s::LEN) {
            let lanes = first..first + S::u8s::LEN;
            let mut sets = [S::u8s::splat(simd, 0); MAX_GROUPS];
            for digits in powers.square[..fixed].iter().chain(&powers.cube[..fixed]) {
                let digit = Digit::new(simd, &digits[lanes.clone()]);
                for (group, set) in sets.iter_mut().enumerate() {
                    *set |= digit.set_in(group);
                }
            }
            for (group, set) in groups.iter_mut().zip(sets) {
                set.store_slice(&mut group[lanes.clone()]);
            }
        }
        if count < BLOCK {
            // A lane with no residue has every digit, and so is never alive.
            for group in &mut groups {
                group[count..].fill(u8::MAX);
            }
        }
        // The lowest digits of the derivatives, 2n and 3n².
        let mut steps = [powers.n[0], powers.square[0]];
        for n in &mut steps[0] {
            *n = add(*n, *n, base);
        }
        for square in &mut steps[1] {
            *square = add(add(*square, *square, base), *square, base);
        }
        Self { groups, digits: [powers.square[fixed], powers.cube[fixed]], steps }
    }

    /// Each residue's set of the values below 64.
    #[inline(always)]
    pub fn low_digits(&self) -> [u64; BLOCK] {
        let mut sets = [[0; 8]; BLOCK];
        for (lane, set) in sets.iter_mut().enumerate() {
            for (byte, group) in set.iter_mut().zip(&self.groups) {
                *byte = group[lane];
            }
        }
        sets.map(u64::from_le_bytes)
    }

    #[inline(always)]
    pub fn high_digits(&self) -> &[u8; BLOCK] {
        &self.groups[8]
    }

    /// Returns a bit for each residue that is *alive*: it still has no repeat.
    #[inline(always)]
    pub fn extend<S: Simd, const GROUPS: usize>(&self, simd: S, extended: &mut Extended) -> u64 {
        let none = S::u8s::splat(simd, 0);
        let mut alive = 0;
        for vector in 0..BLOCK / S::u8s::LEN {
            let lanes = vector * S::u8s::LEN..(vector + 1) * S::u8s::LEN;
            let square = Digit::new(simd, &self.digits[0][lanes.clone()]);
            let cube = Digit::new(simd, &self.digits[1][lanes.clone()]);
            let mut repeated = none;
            for two in 0..GROUPS.div_ceil(2) {
                let mut sets = [none; 2];
                for (group, set) in (2 * two..GROUPS).zip(&mut sets) {
                    let added = square.set_in(group) | cube.set_in(group);
                    let before = S::u8s::from_slice(simd, &self.groups[group][lanes.clone()]);
                    repeated |= before & added;
                    *set = before | added;
                }
                let (lower, upper) = sets[0].interleave(sets[1]);
                let halves = extended.0[two][lanes.clone()].split_at_mut(S::u16s::LEN);
                S::u16s::from_bytes(lower).store_slice(halves.0);
                S::u16s::from_bytes(upper).store_slice(halves.1);
            }
            alive |= (repeated.simd_eq(none) & !square.value.simd_eq(cube.value)).to_bitmask() << lanes.start;
        }
        alive
    }
}

/// One digit in each lane.
struct Digit<S: Simd> {
    value: S::u8s,
    bit: S::u8s,
}

impl<S: Simd> Digit<S> {
    #[inline(always)]
    fn new(simd: S, digits: &[u8]) -> Self {
        let value = S::u8s::from_slice(simd, digits);
        Self { value, bit: bit_in_group(simd, value) }
    }

    /// This group's byte of the set that holds only the digit.
    #[inline(always)]
    fn set_in(&self, group: usize) -> S::u8s {
        self.bit & (self.value & !7).simd_eq(8 * group as u8).to_vector().bitcast::<S::u8s>()
    }
}

/// Each digit's bit in its group's byte.
#[inline(always)]
pub fn bit_in_group<S: Simd>(simd: S, digits: S::u8s) -> S::u8s {
    let bit_at = S::u8s::block_splat(u8x16::from_fn(simd, |place| 1 << (place % 8)));
    bit_at.swizzle_dyn_within_blocks(digits & 7)
}

/// Modulo the base.
#[inline(always)]
fn add(left: u8, right: u8, base: u8) -> u8 {
    let sum = left.wrapping_add(right);
    sum.min(sum.wrapping_sub(base))
}
