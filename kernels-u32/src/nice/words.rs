//! Numbers held as four base-b digits to a word, a byte each and lowest first, and their subtraction.
//!
//! A byte that borrows turns negative, so the machine's borrows are the digits' own. An addition would
//! need a bias for that, and an instruction more. A *borrow* here is any word that is negative if there is one.

use cubecl::prelude::*;

use super::limbs;

pub const DIGITS_PER_WORD: usize = 4;
const ONES: u32 = 0x0101_0101;

/// Packs the `digits` digits from position `from` of a number in base b².
#[cube]
pub fn pack(
    number: &Array<u32>,
    #[comptime] from: usize,
    #[comptime] digits: usize,
    #[comptime] base: u32,
) -> Array<u32> {
    let words = comptime!(digits.div_ceil(DIGITS_PER_WORD).max(1));
    let mut packed = Array::<u32>::new(words);
    #[unroll]
    for word in 0..words {
        packed[word] = 0;
    }
    #[unroll]
    for position in 0..digits {
        let digit = limbs::digit(number, comptime!(from + position), base);
        packed[comptime!(position / DIGITS_PER_WORD)] |= digit << comptime!(shift(position));
    }
    packed
}

fn shift(position: usize) -> u32 {
    (position % DIGITS_PER_WORD) as u32 * 8
}

/// The digit at this position in the lowest byte, and some that follow it in the others.
#[cube]
pub fn from_digit(words: &Array<u32>, #[comptime] position: usize) -> u32 {
    words[comptime!(position / DIGITS_PER_WORD)] >> comptime!(shift(position))
}

/// Takes from one word, and returns it with the top bit set in each byte that borrowed.
#[cube]
pub fn subtract_word(
    number: &mut Array<u32>,
    taken: u32,
    #[comptime] word: usize,
    #[comptime] base: u32,
) -> i32 {
    let difference = number[word] - taken;
    // A byte borrows 256, of which it may keep only b.
    number[word] = difference - (difference >> 7 & ONES) * comptime!(256 - base);
    i32::cast_from(difference)
}

/// Takes from the words that hold the lowest `digits` digits, and returns the borrow of those digits.
#[cube]
pub fn subtract(
    number: &mut Array<u32>,
    taken: &Array<u32>,
    #[comptime] digits: usize,
    #[comptime] base: u32,
) -> i32 {
    let mut borrow = subtract_word(number, taken[0], 0usize, base);
    #[unroll]
    for word in 1..comptime!(digits.div_ceil(DIGITS_PER_WORD)) {
        borrow = subtract_word(number, taken[word] + (u32::cast_from(borrow) >> 31), word, base);
    }
    borrow << comptime!(24 - shift(digits - 1) as i32)
}

/// Passes a borrow on through the digits from `from`, which begins a word, up to `digits`.
#[cube]
pub fn ripple(
    number: &mut Array<u32>,
    first_borrow: i32,
    #[comptime] from: usize,
    #[comptime] digits: usize,
    #[comptime] base: u32,
) {
    let mut borrow = first_borrow;
    #[unroll]
    for word in comptime!(from / DIGITS_PER_WORD)..comptime!(digits.max(from).div_ceil(DIGITS_PER_WORD)) {
        borrow = subtract_word(number, u32::cast_from(borrow) >> 31, word, base);
    }
}

/// 0 if the lowest `digits` digits agree. The bytes above them hold whatever borrows have left there.
#[cube]
pub fn differences(left: &Array<u32>, right: &Array<u32>, #[comptime] digits: usize) -> u32 {
    let mut all = 0u32;
    #[unroll]
    for word in 0..comptime!(digits.div_ceil(DIGITS_PER_WORD)) {
        let spare = comptime!(((word + 1) * DIGITS_PER_WORD).saturating_sub(digits) as u32);
        all |= (left[word] ^ right[word]) & comptime!(u32::MAX >> (8 * spare));
    }
    all
}
