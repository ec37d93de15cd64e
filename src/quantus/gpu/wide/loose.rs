//! Arithmetic that drops rare carries, for shaders, which have no carry flag. The field is that of [`super::field`].
//!
//! A product is wrong about once in 2^31, when its high word wraps, and a sum about once in 4e7: see [`fold`].

use cubecl::prelude::*;

/// Of a lane's high word, the bits that an estimate leaves out. A sum of 32 lanes then fits in it.
const DROPPED_BITS: u32 = 5;

#[cube]
pub fn low(x: u64) -> u32 {
    u32::cast_from(x)
}

#[cube]
pub fn high(x: u64) -> u32 {
    u32::cast_from(x >> 32)
}

#[cube]
pub fn widen(word: u32) -> u64 {
    u64::cast_from(word)
}

#[cube]
pub fn join(low: u32, high: u32) -> u64 {
    widen(high) << 32 | widen(low)
}

#[cube]
fn product(a: u32, b: u32) -> u64 {
    widen(a) * widen(b)
}

#[cube]
pub fn estimate(x: u64) -> u32 {
    high(x) >> DROPPED_BITS
}

/// A sum of up to 32 lanes, from its value modulo 2^64 and the sum of their estimates, which says how often that
/// wrapped. It is right unless the high word is within 2^10 of wrapping, or the low word is under 32.
#[cube]
pub fn fold(wrapped: u64, estimates: u32, #[comptime] lanes: u32) -> u64 {
    let wraps = (estimates + comptime!(lanes / 2)) >> comptime!(32 - DROPPED_BITS);
    join(low(wrapped) - wraps, high(wrapped) + wraps)
}

/// `first + middle × φ + top × φ² + more_top × φ²`, where a word at φ² moves to φ and to -1, and one at φ³ to -1.
#[cube]
fn reduce(first: u32, middle: u64, top: u64, more_top: u64) -> u64 {
    let third = more_top + widen(low(top));
    let second = middle + widen(low(third));
    let taken = high(top) + high(third) + high(second);
    join(first, low(second) + high(second)) - widen(low(third)) - widen(taken)
}

#[cube]
pub fn multiply_add(a: u64, b: u64, addend_low: u32, addend_high: u32) -> u64 {
    let bottom = product(low(a), low(b)) + widen(addend_low);
    let across = product(low(a), high(b)) + widen(addend_high);
    let other = product(high(a), low(b)) + widen(high(bottom));
    let middle = widen(low(across)) + widen(low(other));
    reduce(low(bottom), middle, product(high(a), high(b)), widen(high(across)) + widen(high(other)))
}

#[cube]
pub fn square(a: u64) -> u64 {
    let bottom = product(low(a), low(a));
    let across = product(low(a), high(a));
    // The cross term is added twice, and the second time it carries the bottom's high word.
    let other = across + widen(high(bottom));
    let middle = widen(low(across)) + widen(low(other));
    reduce(low(bottom), middle, product(high(a), high(a)), widen(high(across)) + widen(high(other)))
}

/// x^7 + addend
#[cube]
pub fn sbox(x: u64, addend_low: u32, addend_high: u32) -> u64 {
    let x2 = square(x);
    multiply_add(multiply_add(x2, x, 0u32, 0u32), square(x2), addend_low, addend_high)
}

/// A constant's word, and that of the constant times φ.
fn words(constant: u64, shift: u32) -> [u32; 2] {
    let shifted = (u128::from(constant) << 32) % u128::from(super::field::P);
    [(constant >> shift) as u32, (shifted >> shift) as u32]
}

#[derive(CubeType)]
struct Column {
    sum: u64,
    overflow: u32,
}

/// Half of the constants are too small to overflow.
#[cube]
fn column(x: u64, addend: u32, #[comptime] factors: [u32; 2]) -> Column {
    let first = product(low(x), comptime!(factors[0]).runtime()) + widen(addend);
    let sum = product(high(x), comptime!(factors[1]).runtime()) + first;
    let overflow = if comptime!(factors[0].checked_add(factors[1]).is_none()) {
        u32::cast_from(high(sum) < high(first))
    } else {
        0u32.runtime()
    };
    Column { sum, overflow }
}

/// x × constant + addend, as low(x) × constant + high(x) × (constant × φ), in two columns.
#[cube]
pub fn scale_and_add(x: u64, addend: u64, #[comptime] constant: u64) -> u64 {
    let first = column(x, low(addend), comptime!(words(constant, 0)));
    let second = column(x, high(addend), comptime!(words(constant, 32)));
    let middle = widen(high(first.sum)) + widen(low(second.sum)) + widen(high(second.sum));
    let wraps = high(middle) + first.overflow;
    join(low(first.sum), low(middle) + wraps) - widen(high(second.sum) + wraps + second.overflow)
}
