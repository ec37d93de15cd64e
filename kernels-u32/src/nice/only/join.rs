//! The overlap join. A workgroup lists the residues of its piece once. It then lists prefixes a tile at a time,
//! pairs each tile with every residue, and judges the finalists together so that no thread idles.
//!
//! The cross-end test, that a pair shares no digit, loses no solution because the two sets come from different
//! positions.

use cubecl::prelude::*;

use super::buffers::input;
use super::certificates::certify;
use super::powers::{Place, lowest};
use super::verdicts::Judge;
use super::{Plan, THREADS, middle, residues};
use crate::nice::digit_set;

/// What WebGPU guarantees, less the counters and their padding.
const WORKGROUP_WORDS: u32 = (16_384 - 128) / 4;
/// A tile is paired once another round of prefixes might not fit.
const TILE: u32 = 3 * THREADS;
/// A finalist is its low, with its prefix's place in the tile above.
const LOW_BITS: u32 = 18;
/// The sampled piece has only this much of the queue, so that every spot check also covers a full one.
const SAMPLE_QUEUE: u32 = 4;

const WARP: u32 = 32;

const RESIDUES: usize = 0;
const PREFIXES: usize = 1;
const FINALISTS: usize = 2;

type Set = Vector<u32, Const<2>>;

/// Two to a word, with room for them all.
fn residue_words(plan: Plan) -> u32 {
    plan.lows_per_class().div_ceil(2)
}

fn queue_length(plan: Plan) -> u32 {
    WORKGROUP_WORDS - residue_words(plan) - 3 * TILE
}

#[derive(CubeType)]
struct Piece {
    middle: u32,
    class: u32,
    counts: SharedMemory<Atomic<u32>>,
    /// Each is its low's index within the class.
    residues: SharedMemory<Atomic<u32>>,
    tops: SharedMemory<u32>,
    certificates: SharedMemory<Set>,
    finalists: SharedMemory<u32>,
    judge: Judge,
}

/// Every thread must reach every barrier, so the number of rounds is fixed and no barrier is in a branch.
#[cube]
pub fn search(input: &Array<u32>, output: &mut Array<Atomic<u32>>, #[comptime] plan: Plan) {
    let mut piece = Piece::open(input[input::FIRST_PIECE] + CUBE_POS_X, plan);
    sync_cube();
    piece.list_residues(input, plan);

    let rounds = comptime!((plan.roots * plan.most_tops.div_ceil(plan.classes())).div_ceil(THREADS));
    for round in 0..rounds {
        piece.list_prefix(input, round * THREADS + UNIT_POS, plan);
        piece.empty(FINALISTS);
        sync_cube();

        let prefixes = piece.counts[PREFIXES].load();
        let is_due = prefixes > TILE - THREADS || round == rounds - 1 && prefixes > 0;
        if is_due {
            piece.pair(input, output, prefixes, plan);
        }
        sync_cube();

        if is_due {
            piece.judge_finalists(input, output, plan);
            piece.empty(PREFIXES);
        }
        sync_cube();
    }
    piece.judge.close(input, output);
}

#[cube]
impl Piece {
    fn open(number: u32, #[comptime] plan: Plan) -> Piece {
        let counts = SharedMemory::<Atomic<u32>>::new(3usize);
        let residues = SharedMemory::<Atomic<u32>>::new(comptime!(residue_words(plan) as usize));
        if UNIT_POS < 3 {
            counts[UNIT_POS as usize].store(0);
        }
        for word in range_stepped(UNIT_POS, comptime!(residue_words(plan)), THREADS) {
            residues[word as usize].store(0);
        }
        Piece {
            middle: number / comptime!(plan.classes()),
            class: number % comptime!(plan.classes()),
            counts,
            residues,
            tops: SharedMemory::<u32>::new(comptime!(TILE as usize)),
            certificates: SharedMemory::<Set>::new(comptime!(TILE as usize)),
            finalists: SharedMemory::<u32>::new(comptime!(queue_length(plan) as usize)),
            judge: Judge::open(),
        }
    }

    fn empty(&self, #[comptime] list: usize) {
        if UNIT_POS == 0 {
            self.counts[list].store(0);
        }
    }

    fn at_top_0(&self, index: u32, #[comptime] plan: Plan) -> Place {
        Place { top: 0, middle: self.middle, low: self.class + index * comptime!(plan.classes()) }
    }

    fn list_residues(&self, input: &Array<u32>, #[comptime] plan: Plan) {
        let mut taken = digit_set::empty(plan.base);
        taken[0] = input[input::TAKEN];
        taken[1] = input[input::TAKEN + 1];
        for index in range_stepped(UNIT_POS, comptime!(plan.lows_per_class()), THREADS) {
            let place = self.at_top_0(index, plan);
            if place.low < plan.lows && residues::fits(&lowest(input, place, 3usize, plan), &taken, plan) {
                let slot = self.counts[RESIDUES].fetch_add(1);
                self.residues[(slot / 2) as usize].fetch_or(index << (slot % 2 * 16));
            }
        }
    }

    /// Counts through the tops that put this piece's numbers in a root class.
    fn list_prefix(&mut self, input: &Array<u32>, index: u32, #[comptime] plan: Plan) {
        let classes = comptime!(plan.classes());
        let class_at_top_0 = (input[input::ORIGIN_CLASS] + self.middle + self.class) % classes;
        let root = input[input::ROOTS + (index % plan.roots) as usize];
        let top = (root + classes - class_at_top_0) % classes + index / plan.roots * classes;
        if top < input[input::TOPS] {
            let mut set = digit_set::empty(plan.base);
            if certify(input, top, self.middle, &mut set, plan) {
                let slot = self.counts[PREFIXES].fetch_add(1) as usize;
                let mut certificate = Set::empty();
                certificate[0] = set[0];
                certificate[1] = set[1];
                self.tops[slot] = top;
                self.certificates[slot] = certificate;
            }
        }
    }

    fn pair(
        &mut self,
        input: &Array<u32>,
        output: &mut Array<Atomic<u32>>,
        prefixes: u32,
        #[comptime] plan: Plan,
    ) {
        let residues = self.counts[RESIDUES].load();
        // The threads of a warp go round together, so that they can wait for each other.
        for first_slot in range_stepped(UNIT_POS / WARP * WARP, residues, THREADS) {
            let slot = first_slot + UNIT_POS % WARP;
            let entry = u32::min(slot, residues - 1);
            let place =
                self.at_top_0(self.residues[(entry / 2) as usize].load() >> (entry % 2 * 16) & 0xffff, plan);
            let powers = lowest(input, place, 4usize, plan);
            let digits = residues::digits(&powers, plan);
            for first in range_stepped(0u32, prefixes, 32u32) {
                let mut fitting = select(slot < residues, self.fitting(&digits, first, prefixes), 0);
                let mut passed = 0u32;
                while fitting != 0 {
                    let bit = fitting.trailing_zeros();
                    fitting &= fitting - 1;
                    let top = self.tops[(first + bit) as usize];
                    let certificate = self.certificates[(first + bit) as usize];
                    let fits = middle::fits(
                        &powers,
                        top,
                        digits[0] | certificate[0],
                        digits[1] | certificate[1],
                        plan,
                    );
                    passed |= u32::cast_from(fits) << bit;
                }
                if passed != 0 {
                    self.enqueue(input, output, first, passed, place.low, plan);
                }
                if comptime!(plan.must_regroup) {
                    sync_plane();
                }
            }
        }
    }

    /// A finalist that finds the queue full is judged on the spot, which is slower and loses nothing.
    fn enqueue(
        &mut self,
        input: &Array<u32>,
        output: &mut Array<Atomic<u32>>,
        first: u32,
        passed: u32,
        low: u32,
        #[comptime] plan: Plan,
    ) {
        let mut turn = self.counts[FINALISTS].fetch_add(passed.count_ones());
        let mut left = passed;
        while left != 0 {
            let prefix = first + left.trailing_zeros();
            left &= left - 1;
            if turn < queue_room(input, plan) {
                self.finalists[turn as usize] = prefix << LOW_BITS | low;
            } else {
                self.judge.judge(
                    input,
                    output,
                    Place { top: self.tops[prefix as usize], middle: self.middle, low },
                    plan,
                );
            }
            turn += 1;
        }
    }

    /// A bit for each of 32 prefixes that passes the cross-end test. Places past the list's end hold anything.
    fn fitting(&self, digits: &Array<u32>, first: u32, prefixes: u32) -> u32 {
        let mut bits = 0u32;
        #[unroll]
        for bit in 0..32u32 {
            let certificate = self.certificates[(first + bit) as usize];
            let shared = certificate[0] & digits[0] | certificate[1] & digits[1];
            bits |= select(shared == 0, comptime!(1u32 << bit).runtime(), 0u32);
        }
        bits & u32::MAX >> (32 - u32::min(prefixes - first, 32))
    }

    fn judge_finalists(&self, input: &Array<u32>, output: &mut Array<Atomic<u32>>, #[comptime] plan: Plan) {
        let queued = u32::min(self.counts[FINALISTS].load(), queue_room(input, plan));
        for turn in range_stepped(UNIT_POS, queued, THREADS) {
            let finalist = self.finalists[turn as usize];
            let top = self.tops[(finalist >> LOW_BITS) as usize];
            let low = finalist & comptime!((1u32 << LOW_BITS) - 1);
            self.judge.judge(input, output, Place { top, middle: self.middle, low }, plan);
        }
    }
}

#[cube]
fn queue_room(input: &Array<u32>, #[comptime] plan: Plan) -> u32 {
    select(CUBE_POS_X == input[input::SAMPLE], SAMPLE_QUEUE, comptime!(queue_length(plan)).runtime())
}
