//! Finds the survivors: the pairs of a top and a residue that share no digit.
//!
//! For a tile of tops, a table says which of them have none of each subset of each group of digit values. A
//! residue then meets the whole tile with one load and one AND for each group. Under one pair in a thousand
//! survives, at places that no branch predictor could guess, so the hits are queued without a branch.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x2, u64x4, u64x8};

use super::certificates::Top;
use super::extension::{BLOCK, Block, Extended, MAX_GROUPS};
use super::middle::{Middle, Pair};
use crate::Base;

pub const MAX_TILE: usize = 512;
/// Hits are handed over once another block's might not fit.
const QUEUE: usize = 3 * BLOCK;
/// A page has 256 bytes for each subset, which groups share. It has room to spare, so that no `u16` can point
/// past it, and the hot loop checks no bounds.
const SUBSET_BYTES: usize = 256;
const PAGE_BYTES: usize = (1 << 16) + SUBSET_BYTES;
const PAGES: usize = (MAX_GROUPS * MAX_TILE / 8).div_ceil(SUBSET_BYTES);

#[repr(align(64))]
struct Pages([u8; PAGES * PAGE_BYTES]);

/// By group and subset, a bit for each of a tile's tops that has none of those digits.
pub struct Table(Box<Pages>);

/// The residues that fit some of a tile's tops. A hit's place is that of its first word.
#[repr(C, align(64))]
struct Hits {
    fits: [u64; (QUEUE + 1) * MAX_TILE / 64],
    residues: [u32; QUEUE * MAX_TILE / 64],
}

impl Table {
    pub fn new() -> Self {
        Self(Box::new(Pages([0; _])))
    }

    pub fn pair(&mut self, level: Level, base: Base, tops: &[Top], blocks: &[Block], middle: &mut Middle) {
        for tops in tops.chunks(MAX_TILE) {
            middle.load(tops);
            if base.get() <= 64 {
                self.pair_tile::<8>(level, tops, blocks, middle);
            } else {
                self.pair_tile::<MAX_GROUPS>(level, tops, blocks, middle);
            }
        }
    }

    /// A narrower tile is quicker to tabulate and to visit, so a piece's last tops take the least that holds them.
    fn pair_tile<const GROUPS: usize>(
        &mut self,
        level: Level,
        tops: &[Top],
        blocks: &[Block],
        middle: &mut Middle,
    ) {
        let pages = &mut *self.0;
        if tops.len() <= 128 {
            dispatch!(level, simd => pages.pair::<_, u64x2<_>, GROUPS>(simd, tops, blocks, middle));
        } else if tops.len() <= 256 {
            dispatch!(level, simd => pages.pair::<_, u64x4<_>, GROUPS>(simd, tops, blocks, middle));
        } else {
            dispatch!(level, simd => pages.pair::<_, u64x8<_>, GROUPS>(simd, tops, blocks, middle));
        }
    }
}

impl Pages {
    /// `V` has a bit for each top.
    #[inline(always)]
    fn pair<S: Simd, V: SimdInt<S, Element = u64>, const GROUPS: usize>(
        &mut self,
        simd: S,
        tops: &[Top],
        blocks: &[Block],
        middle: &mut Middle,
    ) {
        self.fill::<S, V, GROUPS>(simd, tops);
        let mut hits = Hits { fits: [0; _], residues: [0; _] };
        let mut sets = Extended([[0; BLOCK]; MAX_GROUPS]);
        let mut end = 0;
        let mut first_residue = 0;
        for block in blocks {
            let mut alive = block.extend::<S, GROUPS>(simd, &mut sets);
            while alive != 0 {
                let lane = alive.trailing_zeros() as usize % BLOCK;
                alive &= alive.wrapping_sub(1);
                let mut fit: V = self.get(simd, 0, sets.0[0][lane]);
                for group in 1..GROUPS {
                    fit &= self.get::<S, V>(simd, group, sets.0[group][lane]);
                }
                hits.residues[end] = (first_residue | lane) as u32;
                fit.store_slice(&mut hits.fits[end..][..V::LEN]);
                end += V::LEN * usize::from(fit.simd_eq(0).any_false());
            }
            first_residue += BLOCK;
            if end > (QUEUE - BLOCK) * V::LEN || first_residue == blocks.len() * BLOCK {
                hits.hand_over::<S, V>(simd, end / V::LEN, middle);
                end = 0;
            }
        }
    }

    #[inline(always)]
    fn get<S: Simd, V: SimdInt<S>>(&self, simd: S, group: usize, subset_start: u16) -> V {
        V::from_bytes(V::ByteVector::from_slice(simd, &self.0[Self::place::<V>(group, subset_start)]))
    }

    #[inline(always)]
    fn put<S: Simd, V: SimdInt<S>>(&mut self, group: usize, subset_start: u16, tops: V) {
        tops.to_bytes().store_slice(&mut self.0[Self::place::<V>(group, subset_start)]);
    }

    #[inline(always)]
    fn place<V>(group: usize, subset_start: u16) -> Range<usize> {
        let before = group * size_of::<V>();
        let start = before / SUBSET_BYTES * PAGE_BYTES + before % SUBSET_BYTES + usize::from(subset_start);
        start..start + size_of::<V>()
    }

    #[inline(always)]
    fn fill<S: Simd, V: SimdInt<S, Element = u64>, const GROUPS: usize>(&mut self, simd: S, tops: &[Top]) {
        let none = V::splat(simd, 0);
        let mut present = none;
        // Once transposed: for each digit, a bit for each top that has it.
        let mut holders = [[none; 64]; 2];
        for (word, tops) in tops.chunks(64).enumerate() {
            present[word] = u64::MAX >> (64 - tops.len());
            for (bit, top) in tops.iter().enumerate() {
                holders[0][bit][word] = top.low_digits;
                if GROUPS > 8 {
                    holders[1][bit][word] = top.high_digits.into();
                }
            }
        }
        for half in &mut holders[..GROUPS.div_ceil(8)] {
            transpose(half);
        }
        for (group, holders) in holders.as_flattened().chunks_exact(8).take(GROUPS).enumerate() {
            let lower = lacking_each_subset(present, &holders[..4]);
            let upper = lacking_each_subset(present, &holders[4..]);
            for (high, &upper) in upper.iter().enumerate() {
                for (low, &lower) in lower.iter().enumerate() {
                    self.put(group, ((16 * high + low) * SUBSET_BYTES) as u16, upper & lower);
                }
            }
        }
    }
}

/// For four digits.
#[inline(always)]
fn lacking_each_subset<S: Simd, V: SimdInt<S>>(present: V, holders: &[V]) -> [V; 16] {
    let mut lacking = [present; 16];
    for subset in 1..16usize {
        lacking[subset] = lacking[subset & (subset - 1)] & !holders[subset.trailing_zeros() as usize];
    }
    lacking
}

impl Hits {
    /// Each round takes one top from every hit that has any left.
    #[inline(always)]
    fn hand_over<S: Simd, V: SimdInt<S, Element = u64>>(
        &mut self,
        simd: S,
        mut count: usize,
        middle: &mut Middle,
    ) {
        let mut open: [u8; 256] = std::array::from_fn(|hit| hit as u8);
        let mut pairs = [Pair::default(); QUEUE];
        while count > 0 {
            let mut left = 0u8;
            for at in 0..count.min(QUEUE) {
                let hit = open[at];
                let place = usize::from(hit) * V::LEN;
                let residue = self.residues[place];
                let fit = &mut self.fits[place..][..V::LEN];
                let words = (!V::from_slice(simd, fit).simd_eq(0)).to_bitmask();
                let word = words.trailing_zeros() as usize % V::LEN;
                let bits = fit[word];
                pairs[at] = Pair::new(residue, (word << 6) as u32 | bits.trailing_zeros());
                fit[word] = bits & bits.wrapping_sub(1);
                let other_words = words & words.wrapping_sub(1);
                open[usize::from(left)] = hit;
                left = left.wrapping_add(u8::from(fit[word] | other_words != 0));
            }
            middle.test(&pairs[..count]);
            count = left.into();
        }
    }
}

/// Of each word's square of bits, by swapping ever smaller blocks.
#[inline(always)]
fn transpose<S: Simd, V: SimdInt<S, Element = u64>>(rows: &mut [V; 64]) {
    for width in [32u32, 16, 8, 4, 2, 1] {
        let low_blocks = u64::MAX / ((1 << width) + 1);
        for both in rows.chunks_exact_mut(2 * width as usize) {
            let (upper, lower) = both.split_at_mut(width as usize);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let swapped = ((*upper >> width) ^ *lower) & low_blocks;
                *upper ^= swapped << width;
                *lower ^= swapped;
            }
        }
    }
}
