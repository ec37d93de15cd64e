//! A set of digits in the making, where a repeat need only be noticed: it leaves the set's count short.
//!
//! Choosing a digit's word takes comparisons. Instead every digit's bit goes into the same three sums, each time with
//! another weight, and the words are solved for once at the end. That pays for many digits. For the join's few,
//! `sets::add` is no slower.

use cubecl::prelude::*;

use super::buffers::input;
use crate::nice::digit_set;

/// A dispatch has at least one piece, and a slice fewer than 2^16.
#[cube]
pub fn hidden_one(input: &Array<u32>) -> u32 {
    (input[input::END_PIECE] + 0xffff) >> 16
}

#[derive(CubeType)]
pub struct Sums {
    /// The set's words with the weights 1, 1 and 1.
    all: u32,
    /// With 0, 1 and 2.
    by_word: u32,
    third_word: u32,
    one: u32,
}

#[cube]
impl Sums {
    /// If compilers knew `one` to be 1, they would turn the multiplications into shifts, of which there are too many.
    pub fn new(one: u32) -> Sums {
        Sums { all: 0u32, by_word: 0u32, third_word: 0u32, one }
    }

    pub fn add(&mut self, digit: u32, #[comptime] base: u32) {
        self.add_times(digit, self.one, base);
    }

    /// `times` is 1 or 0, or else -1 to take a digit out again.
    pub fn add_times(&mut self, digit: u32, times: u32, #[comptime] base: u32) {
        let bit = times << (digit & 31);
        self.all += bit;
        self.by_word += bit * (digit >> 5);
        if comptime!(base > 64) {
            self.third_word += bit * (digit >> 6);
        }
    }

    /// For a base from 33 to 96.
    pub fn set(&self, #[comptime] base: u32) -> Array<u32> {
        let mut set = digit_set::empty(base);
        set[1] = self.by_word - 2 * self.third_word;
        set[0] = self.all - set[1] - self.third_word;
        if comptime!(base > 64) {
            set[2] = self.third_word;
        }
        set
    }
}
