//! Finds the survivors: the pairs of a top and a residue that share no digit.
//!
//! For a tile of tops, a table says which of them have none of each subset of each group of digit values. A
//! residue then meets the whole tile with one load and one AND for each group.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x2, u64x4, u64x8};

use super::certificates::Top;
use super::extension::{BLOCK, Block, Extended, MAX_GROUPS};
use super::fits::{BlockFits, Fits, RUN};
use super::middle::{Middle, Pair};
use crate::Base;

pub const MAX_TILE: usize = 512;
/// Survivors are handed on once there are this many.
const ENOUGH_PAIRS: usize = 2048;
/// A page has 256 bytes for each subset, which groups share. It has room to spare, so that no `u16` can point
/// past it, and the hot loop checks no bounds.
const SUBSET_BYTES: usize = 256;
const PAGE_BYTES: usize = (1 << 16) + SUBSET_BYTES;
const PAGES: usize = (MAX_GROUPS * MAX_TILE / 8).div_ceil(SUBSET_BYTES);

/// By group and subset, a bit for each of a tile's tops that has none of those digits.
#[repr(align(64))]
struct Pages([u8; PAGES * PAGE_BYTES]);

pub struct Table {
    pages: Box<Pages>,
    fits: Box<Fits>,
    pairs: Vec<Pair>,
}

impl Table {
    pub fn new() -> Self {
        Self { pages: Box::new(Pages([0; _])), fits: Box::new(Fits::new()), pairs: Vec::new() }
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
        if tops.len() <= 128 {
            dispatch!(level, simd => self.pair_with::<_, u64x2<_>, GROUPS>(simd, tops, blocks, middle));
        } else if tops.len() <= 256 {
            dispatch!(level, simd => self.pair_with::<_, u64x4<_>, GROUPS>(simd, tops, blocks, middle));
        } else {
            dispatch!(level, simd => self.pair_with::<_, u64x8<_>, GROUPS>(simd, tops, blocks, middle));
        }
    }

    /// `V` has a bit for each top.
    #[inline(always)]
    fn pair_with<S: Simd, V: SimdInt<S, Element = u64>, const GROUPS: usize>(
        &mut self,
        simd: S,
        tops: &[Top],
        blocks: &[Block],
        middle: &mut Middle,
    ) {
        let Self { pages, fits, pairs } = self;
        pages.fill::<S, V, GROUPS>(simd, tops);
        let mut sets = Extended::new();
        for (run, blocks) in blocks.chunks(RUN / BLOCK).enumerate() {
            for ((block, block_fits), hits) in blocks.iter().zip(&mut fits.blocks).zip(&mut fits.hits) {
                let alive = block.extend::<S, GROUPS>(simd, &mut sets);
                *hits = if V::LEN > S::u64s::LEN {
                    pages.visit::<S, V, S::u64s, GROUPS>(simd, &sets, alive, block_fits)
                } else {
                    pages.visit::<S, V, V, GROUPS>(simd, &sets, alive, block_fits)
                };
            }
            fits.drain::<S, V>(simd, run * RUN, pairs);
            if pairs.len() >= ENOUGH_PAIRS {
                middle.test(simd.level(), pairs);
                pairs.clear();
            }
        }
        middle.test(simd.level(), pairs);
        pairs.clear();
    }
}

impl Pages {
    /// Stores the tops that each live residue fits, and returns a bit for each that fits any.
    ///
    /// A tile that is wider than a register is finished one `Part` at a time. Otherwise a wasm engine would do
    /// all the loads first, and run out of registers.
    #[inline(always)]
    fn visit<S: Simd, V: SimdInt<S>, Part: SimdInt<S, Element = u64>, const GROUPS: usize>(
        &self,
        simd: S,
        sets: &Extended,
        mut alive: u64,
        fits: &mut BlockFits,
    ) -> u64 {
        let mut hits = 0;
        while alive != 0 {
            let lane = alive.trailing_zeros() as usize % BLOCK;
            alive &= alive.wrapping_sub(1);
            let entries: [&[u8]; GROUPS] =
                std::array::from_fn(|group| &self.0[Self::place::<V>(group, sets.subset_start(group, lane))]);
            let mut any = Part::splat(simd, 0);
            for word in (0..V::LEN).step_by(Part::LEN) {
                let mut fit = Part::splat(simd, u64::MAX);
                for entry in entries {
                    let bytes = &entry[8 * word..][..8 * Part::LEN];
                    fit &= Part::from_bytes(Part::ByteVector::from_slice(simd, bytes));
                }
                fit.store_slice(&mut fits[lane][word..][..Part::LEN]);
                any |= fit;
            }
            hits |= u64::from(any.simd_eq(0).any_false()) << lane;
        }
        hits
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
