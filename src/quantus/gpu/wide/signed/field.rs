//! The arithmetic of `cuda/tensor/signed.cu`, which says why it works, for a shader.

use cubecl::prelude::*;
use qp_poseidon_core::Goldilocks;

use super::super::loose::{high, join, low, widen};
use crate::gpu::biases::FLIP;

pub const SIGN: u32 = 1 << 31;

/// `low + high × φ`, with both words read as signed.
#[derive(CubeType, Clone, Copy)]
pub struct Signed {
    pub low: u32,
    pub high: u32,
}

/// `kept - (first + second) × φ`
#[derive(CubeType, Clone, Copy)]
pub struct Product {
    kept: u64,
    first: u32,
    second: u32,
}

/// Read at run time, or a compiler moves each out of its multiplication and adds it apart.
#[derive(CubeType, Clone, Copy)]
pub struct Biases {
    pub bottom: u64,
    pub top: u64,
    pub cross: u64,
    pub half_cross_of_square: u64,
    pub after_square: u64,
}

#[cube]
pub fn extend(word: u32) -> i64 {
    i64::cast_from(i32::cast_from(word))
}

#[cube]
fn signed_product(a: u32, b: u32, addend: u64) -> u64 {
    u64::cast_from(extend(a) * extend(b)) + addend
}

/// a × b / φ², and what the two biases stand for.
#[cube]
pub fn product(a: Signed, b: Signed, bottom_bias: u64, top_bias: u64, biases: Biases) -> Product {
    let bottom = signed_product(a.low, b.low, bottom_bias);
    let cross = signed_product(a.low, b.high, signed_product(a.high, b.low, biases.cross));
    let middle = cross + widen(high(bottom));
    let top = signed_product(a.high, b.high, top_bias);
    Product { kept: top + widen(high(middle)) + widen(low(middle)), first: low(bottom), second: low(middle) }
}

/// The result is 2^31 × (φ - 1) too large.
#[cube]
pub fn reduce(x: Product) -> Signed {
    let turned = join(x.first, low(x.kept)) + join(x.second, SIGN.runtime()) - widen(high(x.kept));
    Signed { low: high(turned), high: low(x.kept) - high(turned) - low(turned) }
}

#[cube]
pub fn low_part(x: Product) -> u32 {
    low(x.kept)
}

/// What multiplies φ. It may be negative.
#[cube]
pub fn high_part(x: Product) -> u64 {
    widen(high(x.kept)) - widen(x.first) - widen(x.second)
}

/// `low + high × φ`, less [`FLIP`].
#[cube]
pub fn fold(lows: u64, highs: u64) -> Signed {
    let upper = highs + widen(high(lows));
    let top = high(upper) + SIGN;
    Signed { low: low(lows) - top, high: low(upper) + top }
}

#[cube]
pub fn square(a: Signed, biases: Biases) -> Signed {
    let cross = signed_product(a.low, a.high, biases.half_cross_of_square) << 1;
    let gained = signed_product(a.high, a.high, cross);
    let lost = signed_product(a.low, a.low, cross);
    reduce(Product {
        kept: gained + widen(high(lost)) + biases.after_square,
        first: low(lost),
        second: high(lost),
    })
}

#[cube]
pub fn multiply(a: Signed, b: Signed, biases: Biases) -> Signed {
    reduce(product(a, b, biases.bottom, biases.top, biases))
}

#[cube]
pub fn seventh_power(x: Signed, bottom_bias: u64, top_bias: u64, biases: Biases) -> Product {
    product(square(multiply(square(x, biases), x, biases), biases), x, bottom_bias, top_bias, biases)
}

/// The word that counts positively, or the one that multiplies -φ, of the constant or of the constant times φ.
fn word(constant: u64, is_shifted: bool, is_negated: bool) -> u32 {
    let factor = Goldilocks::new(if is_shifted { 1 << 32 } else { 1 });
    let flipped = (Goldilocks::new(constant) * factor + Goldilocks::new(FLIP)).as_canonical_u64();
    if is_negated { SIGN.wrapping_sub((flipped >> 32) as u32) } else { flipped as u32 ^ SIGN }
}

#[cube]
fn column(x: Signed, addend: u64, #[comptime] constant: u64, #[comptime] is_negated: bool) -> u64 {
    let first = signed_product(x.high, comptime!(word(constant, true, is_negated)).runtime(), addend);
    signed_product(x.low, comptime!(word(constant, false, is_negated)).runtime(), first)
}

/// x × constant + gained - lost × φ, where those two hold the biases 2^63 and 2^63 + 2^31.
#[cube]
pub fn scale_and_add(x: Signed, gained: u64, lost: u64, #[comptime] constant: u64) -> Signed {
    let first = column(x, gained, constant, false);
    let second = column(x, lost, constant, true);
    reduce(Product { kept: first + widen(high(second)), first: low(second), second: high(second) })
}
