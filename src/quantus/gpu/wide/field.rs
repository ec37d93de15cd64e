//! Arithmetic modulo p = φ² - φ + 1, where φ = 2^32, so that φ² = φ - 1 and φ³ = -1.
//! An element is any 64-bit number, reduced or not.

use cubecl::prelude::*;

use super::Shape;

pub const P: u64 = 0xffff_ffff_0000_0001;
/// φ - 1: the low word's mask, and what a carry out of 64 bits is worth.
const EPSILON: u64 = 0xffff_ffff;

/// `low + high × φ`, with both parts under 2^62.
#[derive(CubeType, Clone, Copy)]
pub struct Sum {
    pub low: u64,
    pub high: u64,
}

#[cube]
pub fn halves(element: u64) -> Sum {
    Sum { low: element & EPSILON, high: element >> 32 }
}

#[cube]
pub fn plus(left: Sum, right: Sum) -> Sum {
    Sum { low: left.low + right.low, high: left.high + right.high }
}

/// What lies at φ² moves to φ and to -1, twice. The second time the high word is small and cannot overflow,
/// and whenever something is subtracted the high word is at least 1.
#[cube]
pub fn fold(sum: Sum) -> u64 {
    let high = sum.high + (sum.low >> 32);
    let once = (high & EPSILON) + (high >> 32);
    let twice = once + (once >> 32);
    (twice << 32 | sum.low & EPSILON) - ((high >> 32) + (once >> 32))
}

/// `left × right + addend`. No step overflows, as (φ - 1)² + 2(φ - 1) is φ² - 1.
#[cube]
pub fn multiply_add(left: u64, right: u64, addend: u64, #[comptime] shape: Shape) -> u64 {
    let a = halves(left);
    let b = halves(right);
    let c = halves(addend);
    let bottom = a.low * b.low + c.low;
    let across = a.low * b.high + (bottom >> 32) + c.high;
    let middle = a.high * b.low + (across & EPSILON);
    let top = halves(a.high * b.high + (across >> 32) + (middle >> 32));

    if comptime!(shape == Shape::Apple) {
        // Adding 2p, as (2φ + 2) + (2φ - 4)φ, keeps the low part above zero.
        let low = (bottom & EPSILON) + comptime!(2 * EPSILON + 4) - top.low - top.high;
        let high = (middle & EPSILON) + top.low + comptime!(2 * EPSILON - 2);
        fold(Sum { low, high })
    } else {
        let low = middle << 32 | bottom & EPSILON;
        let difference = low - top.high - select(low < top.high, EPSILON, 0u64);
        let sum = difference + top.low * EPSILON;
        sum + select(sum < difference, EPSILON, 0u64)
    }
}

#[cube]
pub fn sbox(x: u64, #[comptime] shape: Shape) -> u64 {
    let square = multiply_add(x, x, 0u64, shape);
    let cube = multiply_add(square, x, 0u64, shape);
    multiply_add(multiply_add(square, square, 0u64, shape), cube, 0u64, shape)
}
