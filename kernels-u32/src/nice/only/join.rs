//! The overlap join. A workgroup lists the residues of its piece, and then its prefixes a tile at a time. Each
//! thread pairs one residue with the whole tile, and the finalists are judged together so that no thread idles.

use cubecl::prelude::*;

use super::buffers::{input, table};
use super::middle::Lines;
use super::powers::{Place, lowest};
use super::tile::{self, AT_ONCE, TILE, Tile};
use super::tops::Tops;
use super::verdicts::Judge;
use super::{Plan, residues};
use crate::nice::list::{Length, goes_on, uniform};
use crate::nice::{digit_set, limbs::digit};

/// What WebGPU guarantees, less the counters and their padding.
const WORKGROUP_WORDS: u32 = (16_384 - 192) / 4;
const RESIDUES: u32 = 1024;
/// A finalist is its low, with its prefix's place in the tile above.
const LOW_BITS: u32 = 19;
/// The sampled piece has only this much of the queue, so that spot checks also cover a full one.
const SAMPLE_QUEUE: u32 = 64;

fn queue_length(plan: Plan) -> u32 {
    WORKGROUP_WORDS - RESIDUES - tile::words(plan)
}

#[derive(CubeType)]
struct Piece {
    middle: u32,
    /// Each is its low.
    residues: SharedMemory<u32>,
    residue_count: Length,
    tile: Tile,
    prefix_count: Length,
    finalists: SharedMemory<u32>,
    finalist_count: Length,
    queue_room: u32,
}

/// The first pair that a thread has yet to deal with.
#[derive(CubeType)]
struct Cursor {
    residue: u32,
    prefix: u32,
}

#[cube]
pub fn search(input: &Array<u32>, output: &mut Array<Atomic<u32>>, #[comptime] plan: Plan) {
    let number = input[input::FIRST_PIECE] + CUBE_POS_X;
    let class = number % comptime!(plan.classes());
    let mut piece = Piece::open(input, number / comptime!(plan.classes()), plan);
    let tops = Tops::of_piece(input, piece.middle, class, plan);
    let judge = Judge::open();
    sync_cube();

    let mut next_low = input[table::LOWS + class as usize] + UNIT_POS;
    loop {
        next_low = piece.list_residues(input, next_low, input[table::LOWS + class as usize + 1], plan);
        let residues = piece.residue_count.close();
        let mut next_top = UNIT_POS;
        loop {
            next_top = piece.list_prefixes(input, &tops, next_top, plan);
            let prefixes = piece.prefix_count.close();
            piece.join(input, output, &judge, u32::min(residues, RESIDUES), u32::min(prefixes, TILE), plan);
            if prefixes < TILE {
                break;
            }
        }
        if residues < RESIDUES {
            break;
        }
    }
    judge.close(input, output);
}

#[cube]
impl Piece {
    fn open(input: &Array<u32>, middle: u32, #[comptime] plan: Plan) -> Piece {
        let whole_queue = comptime!(queue_length(plan));
        Piece {
            middle,
            residues: SharedMemory::<u32>::new(comptime!(RESIDUES as usize)),
            residue_count: Length::open(),
            tile: Tile::new(plan),
            prefix_count: Length::open(),
            finalists: SharedMemory::<u32>::new(comptime!(whole_queue as usize)),
            finalist_count: Length::open(),
            queue_room: uniform(select(
                CUBE_POS_X == input[input::SAMPLE],
                SAMPLE_QUEUE,
                whole_queue.runtime(),
            )),
        }
    }

    /// Returns where this thread must go on.
    fn list_residues(&mut self, input: &Array<u32>, first: u32, end: u32, #[comptime] plan: Plan) -> u32 {
        let mut taken = digit_set::empty(plan.base);
        #[unroll]
        for word in 0..comptime!(plan.words()) {
            taken[word] = input[input::TAKEN + word];
        }
        let mut next = first;
        let mut is_open = next < end;
        while goes_on(is_open, plan.is_cuda) {
            if is_open {
                let place = Place { top: 0, middle: self.middle, low: input[next as usize] };
                let powers = lowest(input, place, comptime!(plan.digits_below_top.div_ceil(2)), plan);
                if residues::fits(&powers, &taken, plan) {
                    let slot = self.residue_count.take_slot();
                    is_open = slot < RESIDUES;
                    if is_open {
                        self.residues[slot as usize] = place.low;
                    }
                }
                next += select(is_open, plan.threads, 0u32);
                is_open = is_open && next < end;
            }
        }
        next
    }

    /// Returns where this thread must go on.
    fn list_prefixes(&mut self, input: &Array<u32>, tops: &Tops, first: u32, #[comptime] plan: Plan) -> u32 {
        let mut next = first;
        let mut is_open = next < tops.count;
        while goes_on(is_open, plan.is_cuda) {
            if is_open {
                let place = tops.place(input, next, plan);
                let mut certificate = digit_set::empty(plan.base);
                if tops.certify(input, place, &mut certificate, plan) {
                    let slot = self.prefix_count.take_slot();
                    is_open = slot < TILE;
                    if is_open {
                        self.tile.put(slot, input[place as usize], &certificate, plan);
                    }
                }
                next += select(is_open, plan.threads, 0u32);
                is_open = is_open && next < tops.count && self.prefix_count.so_far() < TILE;
            }
        }
        next
    }

    fn join(
        &mut self,
        input: &Array<u32>,
        output: &mut Array<Atomic<u32>>,
        judge: &Judge,
        residues: u32,
        prefixes: u32,
        #[comptime] plan: Plan,
    ) {
        self.tile.transpose(prefixes, plan);
        sync_cube();
        let mut cursor = Cursor { residue: UNIT_POS, prefix: 0u32 };
        loop {
            let mut is_open = cursor.residue < residues && prefixes > 0;
            while goes_on(is_open, plan.is_cuda) {
                let had_room = self.pair(input, &mut cursor, is_open, prefixes, plan);
                is_open = had_room && cursor.residue < residues;
            }
            let finalists = self.finalist_count.close();
            for turn in range_stepped(UNIT_POS, u32::min(finalists, self.queue_room), plan.threads) {
                let finalist = self.finalists[turn as usize];
                let top = self.tile.tops[(finalist >> LOW_BITS) as usize];
                let low = finalist % comptime!(1u32 << LOW_BITS);
                judge.judge(input, output, Place { top, middle: self.middle, low }, plan);
            }
            sync_cube();
            if finalists <= self.queue_room {
                break;
            }
        }
    }

    /// Queues one residue's finalists and moves the cursor on. Says whether the queue had room for them all.
    fn pair(
        &mut self,
        input: &Array<u32>,
        cursor: &mut Cursor,
        has_residue: bool,
        prefixes: u32,
        #[comptime] plan: Plan,
    ) -> bool {
        let k = plan.digits_below_top;
        let low = self.residues[select(has_residue, cursor.residue, 0u32) as usize];
        let powers =
            lowest(input, Place { top: 0, middle: self.middle, low }, comptime!(k.div_ceil(2) + 1), plan);
        let lines = Lines::new(&powers, plan);
        let set = residues::digits(&powers, plan);
        let mut digits = Array::<u32>::new(comptime!(2 * k));
        #[unroll]
        for position in 0..k {
            digits[position] = digit(&powers.square, position, plan.base);
            digits[k + position] = digit(&powers.cube, position, plan.base);
        }

        // The first prefix that has found the queue full. So will every later one.
        let mut refused = TILE.runtime();
        for turn in 0..prefixes.div_ceil(AT_ONCE) {
            let mut words = self.tile.fitting(turn, &digits, has_residue && refused == TILE, plan);
            let mut last = turn * AT_ONCE + 31;
            // One loop for all four words, so that a warp waits for its slowest thread only once.
            while goes_on(words[0] | words[1] | words[2] | words[3] != 0, plan.is_cuda) {
                let is_spent = words[0] == 0;
                #[unroll]
                for word in 0..3usize {
                    words[word] = select(is_spent, words[word + 1], words[word]);
                }
                words[3] = select(is_spent, 0u32, words[3]);
                last += select(is_spent, 32u32, 0u32);
                if words[0] != 0 {
                    let bit = 31 - words[0].leading_zeros();
                    words[0] ^= 1u32.runtime() << bit;
                    let prefix = last - bit;
                    let seen = digit_set::union(&set, &self.tile.certificate(prefix, plan), plan.base);
                    if lines.fits(self.tile.tops[prefix as usize], &seen, plan) {
                        let is_new = prefix >= cursor.prefix;
                        let slot = self.finalist_count.take_slot_if(is_new);
                        if is_new && slot < self.queue_room {
                            self.finalists[slot as usize] = prefix << LOW_BITS | low;
                        }
                        refused =
                            select(is_new && slot >= self.queue_room, u32::min(refused, prefix), refused);
                    }
                }
            }
        }
        let is_open = has_residue && refused == TILE;
        if refused < TILE {
            cursor.prefix = refused;
        }
        if is_open {
            cursor.residue += plan.threads;
            cursor.prefix = 0;
        }
        is_open
    }
}
