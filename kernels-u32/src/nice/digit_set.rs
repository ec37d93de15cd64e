//! Sets of digits, as bit masks of a few words, and the tables that fill them quickly.

use cubecl::prelude::*;

use super::THREADS;
use super::plan::{DIGITS_PER_WORD, Plan, TABLE_COLUMNS, TABLE_ROWS};

type Entry = Vector<u32, Const<2>>;

/// The tables' entries always have two.
pub fn words(base: u32) -> usize {
    base.div_ceil(32).max(2) as usize
}

#[cube]
pub fn empty(#[comptime] base: u32) -> Array<u32> {
    let mut set = Array::<u32>::new(comptime!(words(base)));
    #[unroll]
    for word in 0..comptime!(words(base)) {
        set[word] = 0;
    }
    set
}

#[cube]
pub fn copy(into: &mut Array<u32>, from: &Array<u32>, #[comptime] base: u32) {
    #[unroll]
    for word in 0..comptime!(words(base)) {
        into[word] = from[word];
    }
}

#[cube]
pub fn union(left: &Array<u32>, right: &Array<u32>, #[comptime] base: u32) -> Array<u32> {
    let mut set = Array::<u32>::new(comptime!(words(base)));
    #[unroll]
    for word in 0..comptime!(words(base)) {
        set[word] = left[word] | right[word];
    }
    set
}

#[cube]
pub fn count(set: &Array<u32>, #[comptime] base: u32) -> u32 {
    let mut total = 0u32;
    #[unroll]
    for word in 0..comptime!(words(base)) {
        total += set[word].count_ones();
    }
    total
}

/// Inserts the digit in the lowest byte of `digits`.
#[cube]
pub fn insert(set: &mut Array<u32>, digits: u32, #[comptime] base: u32) {
    let word_bits = comptime!((words(base).next_power_of_two() as u32 - 1) * 32);
    let bit = 1u32 << (digits & 31);
    #[unroll]
    for word in 0..comptime!(words(base)) {
        set[word] |= select(digits & word_bits == comptime!(word as u32 * 32), bit, 0);
    }
}

/// Cheaper than [`insert`], where a repeat need only be noticed: it spoils the set, and leaves its count short.
/// `wanted` is 1 or 0.
#[cube]
pub fn add(set: &mut Array<u32>, digit: u32, wanted: u32, #[comptime] base: u32) {
    let bit = wanted << (digit & 31);
    if comptime!(words(base) == 2) {
        let high_bit = bit * (digit >> 5);
        set[0] += bit - high_bit;
        set[1] += high_bit;
    } else {
        #[unroll]
        for word in 0..comptime!(words(base)) {
            set[word] += select(digit >> 5 == comptime!(word as u32), bit, 0);
        }
    }
}

/// The sets of every digit and of every pair of digits, in workgroup memory.
#[derive(CubeType)]
pub struct Tables {
    digits: SharedMemory<Entry>,
    pairs: SharedMemory<Entry>,
}

#[cube]
impl Tables {
    /// The whole workgroup calls this, and must meet at a barrier before using the tables.
    pub fn fill(#[comptime] plan: Plan) -> Tables {
        let digit_entries = comptime!(plan.digit_table_len());
        let pair_entries = comptime!(plan.pair_table_len());
        // Shader text declares only the tables that it uses.
        let mut digits = SharedMemory::<Entry>::new(comptime!(digit_entries as usize));
        let mut pairs = SharedMemory::<Entry>::new(comptime!(pair_entries as usize));
        if comptime!(digit_entries > 0) {
            for index in range_stepped(UNIT_POS, digit_entries, THREADS) {
                let digit = index / TABLE_COLUMNS;
                digits[index as usize] = entry(digit, digit, plan);
            }
        }
        if comptime!(pair_entries > 0) {
            for pair in range_stepped(UNIT_POS, pair_entries, THREADS) {
                pairs[pair as usize] = entry(pair % plan.base, pair / plan.base, plan);
            }
        }
        Tables { digits, pairs }
    }

    /// Inserts the lowest `digits` digits of a number packed as in [`super::words`].
    pub fn insert_all(
        &self,
        set: &mut Array<u32>,
        words: &Array<u32>,
        #[comptime] digits: usize,
        #[comptime] plan: Plan,
    ) {
        #[unroll]
        for position in 0..digits {
            let word = comptime!(position / DIGITS_PER_WORD);
            let field = words[word] >> comptime!((position % DIGITS_PER_WORD) as u32 * 8);
            if comptime!(word < plan.pair_words) {
                if comptime!(position % 2 == 0) {
                    merge(set, self.pairs[(field & 0xffff) as usize]);
                }
            } else if comptime!(plan.digit_table) {
                let index = field % TABLE_ROWS * TABLE_COLUMNS + UNIT_POS % TABLE_COLUMNS;
                merge(set, self.digits[index as usize]);
            } else {
                insert(set, field, plan.base);
            }
        }
    }
}

#[cube]
fn entry(first: u32, second: u32, #[comptime] plan: Plan) -> Entry {
    let mut set = empty(plan.base);
    insert(&mut set, first, plan.base);
    insert(&mut set, second, plan.base);
    let mut both = Entry::empty();
    both[0] = set[0];
    both[1] = set[1];
    both
}

#[cube]
fn merge(set: &mut Array<u32>, entry: Entry) {
    set[0] |= entry[0];
    set[1] |= entry[1];
}
