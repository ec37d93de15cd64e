//! The fourth pass pairs a piece's residues with its tops, in one workgroup. Each thread holds some residues' sets in
//! its registers, while the tiles of tops take turns in the table. The rare pairs that pass are queued, and then
//! tested together so that no thread idles.

use cubecl::prelude::*;

use super::buffers::{input, output, scratch};
use super::panel::{self, Panel, TILE};
use super::records::{extension, unpack_lines, unpack_top};
use super::table::{self, Key, Table, key};
use super::{Plan, extensions, residues, sets, survivors};
use crate::nice::digit_set;
use crate::nice::list::{Length, uniform};
use crate::shader::Quad;

/// The sizes that a device's limits and its timing decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Join {
    /// At least 256.
    pub threads: u32,
    /// The digit values in each of the table's groups: 4 or 8.
    pub group_digits: u32,
    /// The residues that a thread holds. It is even.
    pub held: u32,
    /// Of the list that residues pass through, which is the queue too. It is a multiple of the threads, and divides
    /// the residues that they hold between them.
    pub list_room: u32,
    pub tiles: u32,
}

impl Join {
    pub fn workgroup_bytes(self) -> u32 {
        const COUNTERS_AND_PADDING: u32 = 64;
        16 * table::quads(self)
            + self.tiles * panel::BYTES_PER_TILE
            + 4 * self.list_room
            + COUNTERS_AND_PADDING
    }

    pub(super) fn groups(self) -> u32 {
        64 / self.group_digits
    }

    pub(super) fn panel(self) -> u32 {
        self.tiles * TILE
    }

    fn round(self) -> u32 {
        self.held * self.threads
    }
}

/// The sampled piece has only this much of the queue, so that spot checks also cover a full one.
const SAMPLE_QUEUE: u32 = 128;
/// A queue's entry has the number of a bit, above it which of a quad's words have that bit, and then the residue.
const WORDS_AT: u32 = 5;
const RESIDUE_AT: u32 = 16;

#[derive(CubeType)]
struct Piece {
    number: u32,
    /// Of its class's first residue, among those of all classes.
    origin: u32,
    panel: Panel,
    table: Table,
    list: SharedMemory<u32>,
    length: Length,
    queue_room: u32,
}

/// The residues that a thread has yet to list.
#[derive(CubeType)]
struct Cursor {
    next_word: u32,
    words: u32,
    /// Those left of the last word that it read, and the first residue of that word.
    marks: u32,
    first: u32,
}

/// Thread t holds slots t, t + threads and so on.
#[derive(CubeType)]
struct Held {
    /// Two to a word, the first in the upper half.
    residues: Array<u32>,
    /// Of their keys.
    first_words: Array<u32>,
    second_words: Array<u32>,
}

#[cube]
pub fn search(
    input: &Array<u32>,
    output: &mut Array<Atomic<u32>>,
    scratch: &mut Array<Quad>,
    #[comptime] plan: Plan,
    #[comptime] join: Join,
) {
    let number = input[input::FIRST_PIECE] + CUBE_POS_X;
    let class = number / plan.base;
    let is_sample = number == input[input::SAMPLE];
    let mut piece = Piece {
        number,
        origin: class * plan.residue_room,
        panel: Panel::new(join),
        table: Table::new(join),
        list: SharedMemory::<u32>::new(comptime!(join.list_room as usize)),
        length: Length::open(),
        queue_room: uniform(select(is_sample, SAMPLE_QUEUE, join.list_room.runtime())),
    };
    let words = residues::count(output, class, plan).div_ceil(32);
    let mut survivors = 0u32;
    // How many slots are paired before the queue is emptied. If it overflows, they are done again in halves.
    let mut span = comptime!(join.round()).runtime();

    let mut first_top = 0u32;
    loop {
        let tops_left = piece.panel.fill(input, scratch, number, first_top, plan, join);
        let tiles = u32::min(tops_left.div_ceil(TILE), join.tiles);
        let mut cursor = Cursor { next_word: UNIT_POS, words, marks: 0u32, first: 0u32 };
        let mut is_full = tiles > 0;
        while is_full {
            let mut held = Held::new(join);
            let slots = piece.take_residues(scratch, &mut cursor, &mut held, plan, join);
            let mut tile = select(slots > 0, 0u32, tiles);
            let mut from = 0u32;
            while tile < tiles {
                if from == 0 {
                    piece.table.build(&piece.panel, tile, join);
                }
                sync_cube();
                piece.pair(&held, from, u32::min(span, slots - from), join);
                let queued = piece.length.close();
                let had_room = queued <= piece.queue_room;
                survivors +=
                    piece.empty_queue(output, scratch, select(had_room, queued, 0u32), tile, plan, join);

                from += select(had_room, span, 0u32);
                span = select(had_room, span, span.div_ceil(2));
                tile += u32::cast_from(from >= slots);
                from = select(from >= slots, 0u32, from);
            }
            sync_cube();
            is_full = slots == comptime!(join.round());
        }
        if tops_left <= comptime!(join.panel()) {
            break;
        }
        first_top += comptime!(join.panel());
    }

    piece.length.take_slots(survivors);
    let total = piece.length.close();
    if UNIT_POS == 0 {
        output[output::COUNTS + output::COUNT_WORDS * class as usize].fetch_add(total);
        if is_sample {
            output[output::SAMPLE_COUNTS].store(total);
        }
        output[output::ENDED].fetch_add(1);
    }
}

#[cube]
impl Held {
    fn new(#[comptime] join: Join) -> Held {
        let count = comptime!(join.held as usize);
        Held {
            residues: Array::<u32>::new(comptime!(count / 2)),
            first_words: Array::<u32>::new(count),
            second_words: Array::<u32>::new(count),
        }
    }

    /// As it is in a queue's entry.
    fn residue(&self, #[comptime] turn: usize, one: u32) -> u32 {
        let both = self.residues[comptime!(turn / 2)];
        if comptime!(turn.is_multiple_of(2)) {
            both & (one * 0xffff_0000u32)
        } else {
            both * (one << RESIDUE_AT)
        }
    }
}

#[cube]
impl Piece {
    /// Shares out the next residues that the piece's digit extends, and returns how many slots they fill.
    fn take_residues(
        &mut self,
        scratch: &Array<Quad>,
        cursor: &mut Cursor,
        held: &mut Held,
        #[comptime] plan: Plan,
        #[comptime] join: Join,
    ) -> u32 {
        let per_list = comptime!(join.list_room / join.threads);
        let mut slots = 0u32;
        #[unroll]
        for list in 0..comptime!(join.held / per_list) {
            self.list_residues(scratch, cursor, plan, join);
            let listed = u32::min(self.length.close(), join.list_room);
            #[unroll]
            for turn in 0..per_list {
                let slot = comptime!(turn * join.threads) + UNIT_POS;
                let residue = select(slot < listed, self.list[slot as usize], 0u32);
                let word = comptime!((list * per_list + turn) as usize / 2);
                held.residues[word] = if comptime!((list * per_list + turn).is_multiple_of(2)) {
                    residue << RESIDUE_AT
                } else {
                    held.residues[word] | residue
                };
            }
            slots += listed;
            sync_cube();
        }

        #[unroll]
        for turn in 0..comptime!(join.held as usize) {
            let steps =
                scratch[(scratch::STEPS + self.origin + (held.residue(turn, 1u32) >> RESIDUE_AT)) as usize];
            let digits = extension(steps, self.number % plan.base, plan);
            let mut added = digit_set::empty(plan.base);
            sets::add(&mut added, digits.square, plan);
            sets::add(&mut added, digits.cube, plan);
            let key = key(steps[0] | added[0], steps[1] | added[1], join);
            held.first_words[turn] = key.first;
            held.second_words[turn] = key.second;
        }
        slots
    }

    /// A word marks about 16, so only as many threads take part as can fill the list at one go.
    fn list_residues(
        &mut self,
        scratch: &Array<Quad>,
        cursor: &mut Cursor,
        #[comptime] plan: Plan,
        #[comptime] join: Join,
    ) {
        let listers = comptime!(join.threads.min(join.list_room / 16));
        let mut is_open = UNIT_POS < listers;
        while is_open {
            if cursor.marks == 0 && cursor.next_word < cursor.words {
                let class = self.number / plan.base;
                cursor.marks =
                    extensions::marks(scratch, class, self.number % plan.base, cursor.next_word, plan);
                cursor.first = 32 * cursor.next_word;
                cursor.next_word += listers;
            }
            let start = self.length.take_slots(cursor.marks.count_ones());
            let end = start + cursor.marks.count_ones();
            for slot in start..u32::min(end, join.list_room) {
                let bit = 31 - cursor.marks.leading_zeros();
                cursor.marks ^= 1u32.runtime() << bit;
                self.list[slot as usize] = cursor.first + bit;
            }
            is_open = self.length.so_far() < join.list_room && cursor.next_word < cursor.words;
        }
    }

    /// Pairs `count` slots, which is at least 1, with the tile that is in the table.
    fn pair(&mut self, held: &Held, from: u32, count: u32, #[comptime] join: Join) {
        // If compilers knew this to be 1, they would work out every address once for all tiles, and run out of registers.
        let one = (count + 0xffff) >> 16;
        #[unroll]
        for turn in 0..comptime!(join.held as usize) {
            if comptime!(turn as u32 * join.threads) + UNIT_POS - from < count {
                let key = Key { first: held.first_words[turn], second: held.second_words[turn] };
                self.queue(held.residue(turn, one), self.table.fitting(key, one, join), one);
            }
        }
    }

    /// One loop serves all four words, so that a warp seldom goes round twice. The slots are taken before it: under
    /// CUDA, threads that part in a loop with an atomic do not meet again.
    fn queue(&mut self, residue: u32, tops: Quad, one: u32) {
        let mut left = tops[0] | tops[1] | tops[2] | tops[3];
        if left != 0 {
            let mut slot = self.length.take_slots_alone(left.count_ones(), UNIT_POS & (one - 1));
            loop {
                let bit = 31 - left.leading_zeros();
                let mask = 1u32.runtime() << bit;
                let mut entry = residue + bit;
                #[unroll]
                for word in 0..4usize {
                    if tops[word] & mask != 0 {
                        entry += comptime!(1u32 << (WORDS_AT + word as u32));
                    }
                }
                if slot < self.queue_room {
                    self.list[slot as usize] = entry;
                }
                slot += 1;
                left ^= mask;
                if left == 0 {
                    break;
                }
            }
        }
    }

    /// Returns how many survivors this thread found.
    fn empty_queue(
        &self,
        output: &mut Array<Atomic<u32>>,
        scratch: &mut Array<Quad>,
        queued: u32,
        tile: u32,
        #[comptime] plan: Plan,
        #[comptime] join: Join,
    ) -> u32 {
        let mut found = 0u32;
        for slot in range_stepped(UNIT_POS, queued, join.threads) {
            let entry = self.list[slot as usize];
            let at = comptime!(scratch::lines(plan)) + self.origin + (entry >> RESIDUE_AT);
            let lines = unpack_lines(scratch[at as usize], plan);
            let mut words = entry >> WORDS_AT & 15;
            while words != 0 {
                let word = 31 - words.leading_zeros();
                words ^= 1u32.runtime() << word;
                let place = self.panel.places[(tile * TILE + 32 * word + (entry & 31)) as usize];
                let top = unpack_top(scratch[place as usize], plan);
                found += survivors::test(output, scratch, self.number, &lines, &top, plan);
            }
        }
        found
    }
}
