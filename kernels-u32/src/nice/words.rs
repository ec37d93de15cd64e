//! Numbers held as four base-b digits to a word, lowest first, and their addition.
//!
//! A word is four 8-bit fields of one digit or, in the plan's `pair_words` lowest words, two 16-bit
//! fields of two digits (a value below b²). Either way the radix is under half the field's range.

use cubecl::prelude::*;

use super::plan::{DIGITS_PER_WORD, Plan};

#[derive(Clone, Copy)]
struct Fields {
    bits: u32,
    /// The lowest bit of every field.
    ones: u32,
    /// What a field must gain to overflow exactly when its value reaches the radix.
    bias: u32,
}

fn fields(plan: Plan, word: usize) -> Fields {
    let (bits, radix) = if word < plan.pair_words { (16, plan.base * plan.base) } else { (8, plan.base) };
    Fields { bits, ones: u32::MAX / ((1 << bits) - 1), bias: (1 << bits) - radix }
}

/// Which bit of its word's carry flags belongs to this digit.
fn carry_bit(plan: Plan, digit: usize) -> u32 {
    let Fields { bits, .. } = fields(plan, digit / DIGITS_PER_WORD);
    (digit % DIGITS_PER_WORD) as u32 * 8 / bits * bits
}

/// Packs the lowest `digits` digits, rounded up to whole words, of a number in base b².
#[cube]
pub fn pack(limbs: &Array<u32>, #[comptime] digits: usize, #[comptime] plan: Plan) -> Array<u32> {
    let words = comptime!(digits.div_ceil(DIGITS_PER_WORD));
    let spread = comptime!(256 - plan.base);
    let mut packed = Array::<u32>::new(words);
    #[unroll]
    for word in 0..words {
        let mut low = limbs[2 * word];
        let mut high = limbs[2 * word + 1];
        if comptime!(word >= plan.pair_words) {
            low += low / plan.base * spread;
            high += high / plan.base * spread;
        }
        packed[word] = low | high << 16;
    }
    packed
}

/// Adds to one word. Returns a flag in the lowest bit of each field that carried.
#[cube]
pub fn add_word(sum: &mut Array<u32>, addend: u32, #[comptime] word: usize, #[comptime] plan: Plan) -> u32 {
    let bits = comptime!(fields(plan, word).bits);
    let ones = comptime!(fields(plan, word).ones);
    let bias = comptime!(fields(plan, word).bias);
    let not_biases = comptime!(!(bias * ones));

    let plain = sum[word] + addend;
    // With the bias added, machine carries are digit carries, and they clear the top bit of the field
    // that they leave. The subtraction is that sum, inverted.
    let carried = (not_biases - plain) >> comptime!(bits - 1) & ones;
    sum[word] = plain + carried * bias;
    carried
}

/// Adds the words that hold the lowest `digits` digits, and returns the carry out of those digits.
#[cube]
pub fn add(
    sum: &mut Array<u32>,
    addend: &Array<u32>,
    #[comptime] digits: usize,
    #[comptime] plan: Plan,
) -> u32 {
    let mut carried = add_word(sum, addend[0], 0usize, plan);
    #[unroll]
    for word in 1..comptime!(digits.div_ceil(DIGITS_PER_WORD)) {
        let carry = carried >> comptime!(carry_bit(plan, word * DIGITS_PER_WORD - 1));
        carried = add_word(sum, addend[word] + carry, word, plan);
    }
    carried >> comptime!(carry_bit(plan, digits - 1)) & 1
}

/// Adds a single digit to the lowest word, and returns the carry out of that word.
#[cube]
pub fn add_digit(sum: &mut Array<u32>, digit: u32, #[comptime] plan: Plan) -> u32 {
    add_word(sum, digit, 0usize, plan) >> comptime!(carry_bit(plan, DIGITS_PER_WORD - 1))
}
