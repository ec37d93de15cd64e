//! Turns the bits of a run of residues against a tile into a list of survivors.
//!
//! Under one pair in a thousand survives, at places that no branch predictor could guess. So the list is made in
//! steps that seldom branch: the residues that have a bit, then their words that have one, and then the bits.

use fearless_simd::prelude::*;
use fearless_simd::u16x8;

use super::extension::BLOCK;
use super::middle::Pair;
use super::tile::MAX_TILE;

/// Enough residues that each step's loop is long.
pub const RUN: usize = 8 * BLOCK;
const WORDS: usize = MAX_TILE / 64;

/// For each of a block's residues, a bit for each top that it fits.
pub type BlockFits = [[u64; WORDS]; BLOCK];

/// For each byte, the places of its set bits.
static SET_BITS: [[u16; 8]; 256] = {
    let mut places = [[0; 8]; 256];
    let mut byte = 1usize;
    while byte < 256 {
        let highest = byte.ilog2();
        places[byte] = places[byte - (1 << highest)];
        places[byte][byte.count_ones() as usize - 1] = highest as u16;
        byte += 1;
    }
    places
};

#[repr(C, align(64))]
pub struct Fits {
    /// Each residue has a place of its own. A queue would be slower, since each store's address would have to wait
    /// for the previous residue's loads.
    pub blocks: [BlockFits; RUN / BLOCK],
    /// By block, a bit for each residue that fits some top. The others' bits may be stale.
    pub hits: [u64; RUN / BLOCK],
    hit_places: [u16; RUN + 8],
    word_places: [u16; RUN * WORDS + 8],
}

impl Fits {
    pub fn new() -> Self {
        Self { blocks: [[[0; _]; _]; _], hits: [0; _], hit_places: [0; _], word_places: [0; _] }
    }

    /// Adds the survivors to the list, and leaves no hits. `V` has a bit for each of the tile's tops.
    #[inline(always)]
    pub fn drain<S: Simd, V: SimdInt<S, Element = u64>>(
        &mut self,
        simd: S,
        first_residue: usize,
        pairs: &mut Vec<Pair>,
    ) {
        let fits = self.blocks.as_flattened_mut();
        let hit_bytes = std::mem::take(&mut self.hits).map(u64::to_le_bytes);
        let mut hits = Places::new(&mut self.hit_places);
        for (at, &byte) in hit_bytes.as_flattened().iter().enumerate() {
            hits.add(simd, at as u16, byte);
        }

        let mut words = Places::new(&mut self.word_places);
        for &hit in hits.listed() {
            let empty = V::from_slice(simd, &fits[usize::from(hit) % RUN][..V::LEN]).simd_eq(0).to_bitmask();
            words.add(simd, hit, (!empty & ((1 << V::LEN) - 1)) as u8);
        }

        // Each round takes one bit from every word that has any left.
        let first = Pair::first_of(first_residue);
        let fits = fits.as_flattened_mut();
        let mut count = words.listed().len();
        while count > 0 {
            let mut left = 0usize;
            let earlier = pairs.len();
            pairs.resize(earlier + count, first);
            for (at, pair) in (0..RUN * WORDS).zip(&mut pairs[earlier..]) {
                let word = usize::from(self.word_places[at]) % (RUN * WORDS);
                let bits = fits[word];
                let rest = bits & bits.wrapping_sub(1);
                *pair = first.plus((word << 6) as u32 | bits.trailing_zeros());
                fits[word] = rest;
                self.word_places[left % (RUN * WORDS)] = word as u16;
                left = left.wrapping_add(usize::from(rest != 0));
            }
            count = left;
        }
    }
}

/// Lists the places of the set bits in a string of bytes. Its room is for every bit, and eight more.
struct Places<'a, const ROOM: usize> {
    places: &'a mut [u16; ROOM],
    count: usize,
}

impl<'a, const ROOM: usize> Places<'a, ROOM> {
    #[inline(always)]
    fn new(places: &'a mut [u16; ROOM]) -> Self {
        Self { places, count: 0 }
    }

    /// It always stores eight places, and the next byte's overwrite those that are too many.
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, byte_place: u16, byte: u8) {
        let places = u16x8::from_slice(simd, &SET_BITS[usize::from(byte)]) + (byte_place << 3);
        places.store_slice(&mut self.places[self.count % (ROOM - 8)..][..8]);
        self.count = self.count.wrapping_add(byte.count_ones() as usize);
    }

    #[inline(always)]
    fn listed(&self) -> &[u16] {
        &self.places[..self.count]
    }
}
