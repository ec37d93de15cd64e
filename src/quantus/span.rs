//! Some nonces to try against one header and target, and what came of them.

use std::collections::BinaryHeap;
use std::fmt;
use std::ops::Range;

use crate::{Flaw, PuzzleError};
use fearless_simd::Level;
use ruint::aliases::U512;
use serde::{Deserialize, Serialize};

use super::wire::NoncePrefix;
use super::{Bytes, Difficulty, Header, Nonce, Target, Walk, hash, simd};
use lendwatt_engine::Work;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub(super) header: Header,
    pub(super) target: Target,
    pub(super) walk: Walk,
    pub(super) origin: Nonce,
    /// The position of the first nonce in the walk.
    pub(super) first: u64,
    size: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SpanFindings {
    pub hashes: u64,
    /// Depends on every hash, so that comparing two findings_list compares more than their rare candidates.
    pub checksum: u32,
    /// Nonces whose hash has top 64 bits no higher than the target's, in the order of the walk within
    /// each batch. [`Span::hits`] finishes the comparison.
    pub candidates: Vec<Nonce>,
}

impl SpanFindings {
    pub(super) fn count(&mut self, span: &Span, offset: u64, top_of_hash: u64) {
        self.hashes += 1;
        self.checksum =
            self.checksum.wrapping_add(top_of_hash as u32).wrapping_add((top_of_hash >> 32) as u32);
        if top_of_hash <= span.top_of_target() {
            self.candidates.push(span.nonce(offset));
        }
    }
}

/// The hits among the first candidates of a findings that is still growing.
#[derive(Default)]
pub struct Hits {
    compared: usize,
    nonces: Vec<Nonce>,
}

impl Hits {
    /// Compares the whole hash of each new candidate with the target, by the reference.
    pub fn catch_up(&mut self, span: &Span, found: &SpanFindings) {
        let is_hit = |nonce: &&Nonce| span.target.is_met_by(hash(&span.header, nonce));
        self.nonces.extend(found.candidates[self.compared..].iter().filter(is_hit));
        self.compared = found.candidates.len();
    }

    pub fn ascending(self) -> Vec<Nonce> {
        ascending(self.nonces)
    }
}

impl Span {
    pub const MAX_SIZE: u64 = Walk::LINE_POSITIONS;
    const MAX_SCAN_HITS: f64 = 1e6;

    pub fn consecutive(
        header: Header,
        target: Target,
        origin: Nonce,
        size: u64,
    ) -> Result<Self, PuzzleError> {
        if size > Self::MAX_SIZE {
            return Err(PuzzleError::TooManyNonces(size));
        }
        if U512::from_be_bytes(origin.0).checked_add(U512::from(size.saturating_sub(1))).is_none() {
            return Err(PuzzleError::PastLastNonce(size));
        }
        Ok(Self { header, target, walk: Walk::Consecutive, origin, first: 0, size })
    }

    pub fn for_scan(
        header: Header,
        difficulty: Difficulty,
        origin: Nonce,
        size: u64,
    ) -> Result<Self, PuzzleError> {
        let hits = size as f64 / difficulty.target().expected_hashes();
        if hits > Self::MAX_SCAN_HITS {
            return Err(PuzzleError::TooManyHits(hits));
        }
        Self::consecutive(header, difficulty.target(), origin, size)
    }

    /// Decades of work on the nonce line. Spans with different prefixes or numbers share no nonce.
    pub fn on_line(header: Header, target: Target, prefix: &NoncePrefix, number: u32) -> Self {
        let mut origin = [0; 64];
        origin[..24].copy_from_slice(&prefix.0);
        origin[24..28].copy_from_slice(&number.to_be_bytes());
        Self { header, target, walk: Walk::Line, origin: Bytes(origin), first: 0, size: Self::MAX_SIZE }
    }

    /// A made-up job with a pool's difficulty.
    pub fn for_bench() -> Self {
        let target = Difficulty::at_least_one(10_000_000_000).target();
        Self::on_line(Bytes(patterned(1)), target, &Bytes(patterned(2)), 0)
    }

    pub fn nonce(&self, offset: u64) -> Nonce {
        self.walk.nonce(&self.origin, self.first + offset)
    }

    /// The candidates whose whole hash, by the reference, is below the target. Ascending.
    pub fn hits(&self, found: SpanFindings) -> Vec<Nonce> {
        let mut hits = Hits::default();
        hits.catch_up(self, &found);
        hits.ascending()
    }

    pub(super) fn top_of_target(&self) -> u64 {
        top(U512::from_be_bytes(self.target.0.0))
    }
}

fn top(hash: U512) -> u64 {
    hash.as_limbs()[7]
}

/// `sort` would add 20 kB to the wasm, for keys this wide.
fn ascending(nonces: Vec<Nonce>) -> Vec<Nonce> {
    BinaryHeap::from(nonces).into_sorted_vec()
}

/// No two bytes are alike, so that a mistake in byte order shows.
fn patterned<const N: usize>(seed: u8) -> [u8; N] {
    std::array::from_fn(|index| (index as u8 ^ seed).wrapping_mul(167))
}

impl Work for Span {
    const NAME: &'static str = "quantus";
    type Kind = Walk;
    type Findings = SpanFindings;
    type Flaw = Flaw;

    fn kind(&self) -> Walk {
        self.walk
    }

    fn size(&self) -> u64 {
        self.size
    }

    fn slice(&self, offsets: Range<u64>) -> Self {
        Self { first: self.first + offsets.start, size: offsets.end - offsets.start, ..*self }
    }

    fn longest_batch(&self, offset: u64) -> u64 {
        self.walk.left_in_stretch(&self.origin, self.first + offset)
    }

    fn merge(total: &mut SpanFindings, part: &SpanFindings) {
        total.hashes += part.hashes;
        total.checksum = total.checksum.wrapping_add(part.checksum);
        total.candidates.extend(&part.candidates);
    }

    fn shares_in(found: &SpanFindings) -> u64 {
        found.candidates.len() as u64
    }

    fn search_plainly(&self) -> SpanFindings {
        let mut found = SpanFindings::default();
        for offset in 0..self.size {
            found.count(self, offset, top(hash(&self.header, &self.nonce(offset))));
        }
        found
    }

    fn search_with_simd(&self, level: Level) -> SpanFindings {
        simd::search(level, self)
    }

    /// The end and the start of a stretch, each more than a workgroup long.
    ///
    /// At a pool's difficulty a hash's second word decides, and at one that a small case can meet it never would. So
    /// each target is made from one of the case's own hashes, which is just listed in one and just left out in the other.
    fn known_answer_cases(walk: Walk) -> Vec<Self> {
        const SIZE: u64 = 150;
        let (header, origin) = (Bytes(patterned(3)), Bytes(patterned(4)));
        let boundary = walk.left_in_stretch(&origin, 0);
        let case = |(first, lowered_by): (u64, u64)| {
            let tops = (first..first + 16).map(|at| top(hash(&header, &walk.nonce(&origin, at))));
            let least = tops.fold(u64::MAX, u64::min);
            let mut target = [0xff; 64];
            target[..8].copy_from_slice(&(least - lowered_by).to_be_bytes());
            Self { header, target: Target(Bytes(target)), walk, origin, first, size: SIZE }
        };
        [(boundary - SIZE, 0), (boundary, 1)].map(case).into()
    }

    fn verify(&self, found: &SpanFindings, _truncated: bool) -> Result<(), Flaw> {
        if found.hashes != self.size {
            return Err(Flaw::Count { counted: found.hashes, size: self.size });
        }
        if found.candidates.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(Flaw::ListedTwice);
        }
        match found.candidates.iter().find(|nonce| top(hash(&self.header, nonce)) > self.top_of_target()) {
            Some(nonce) => Err(Flaw::NoCandidate(*nonce)),
            None => Ok(()),
        }
    }

    fn agree(left: &SpanFindings, right: &SpanFindings) -> bool {
        // Batches complete in any order.
        let sorted = |found: &SpanFindings| ascending(found.candidates.clone());
        (left.hashes, left.checksum, sorted(left)) == (right.hashes, right.checksum, sorted(right))
    }
}

impl fmt::Display for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} nonces for the header {}", self.size, self.header)
    }
}
