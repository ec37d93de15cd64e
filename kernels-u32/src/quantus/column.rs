//! An exact sum of products of limbs, although it has 51 bits and no type here has more than 32.
//!
//! A column takes at most three products (one of weight 2 counts twice) of short elements' limbs. So its sum S is
//! between -1.9 × 2^48 and 3.75 × 2^48.
//!
//! **With floats.** Wrapping integers give S mod 2^32. The same sum in f32, on top of `ANCHOR`, stays
//! between 2^51 and 2^52, where a float's last bit is worth 2^28. Its bits are therefore H, close to
//! S / 2^28: each of three additions is off by under 2^28 whichever way it rounds, and the conversions and
//! products by under 2^28 together. S - H × 2^28 is then under 2^30, so S mod 2^32 fixes it.
//!
//! **With integers.** Each factor is split into 12-bit halves, and three products a pair (Karatsuba) give
//! the three parts of S, none above 2^28.1.

use cubecl::prelude::*;

use super::Arithmetic;

const ANCHOR: f32 = 23.0 * (1u64 << 47) as f32;

/// What the anchor's own bits add to a carry.
const ANCHOR_IN_CARRY: i32 = (ANCHOR.to_bits() << 4) as i32;

#[derive(CubeType, Clone, Copy)]
pub struct Column {
    low: i32,
    estimate: f32,
    middle: i32,
    high: i32,
}

/// S = `rest` + (`carry` - [`excess`]) × 2^24, with `rest` under 2^30 in size and the true carry
/// under 1.01 × 2^26.
#[derive(CubeType, Clone, Copy)]
pub struct Split {
    pub rest: i32,
    pub carry: i32,
}

/// What every carry has too much, and so what to take from the addend of the column that gets it.
/// The workgroup's z is 0. It keeps a compiler from moving the constant to an addition of its own.
#[cube]
pub fn excess(#[comptime] arithmetic: Arithmetic) -> i32 {
    if comptime!(arithmetic != Arithmetic::Integers) {
        ANCHOR_IN_CARRY ^ i32::cast_from(CUBE_POS_Z)
    } else {
        0i32.runtime()
    }
}

#[cube]
impl Column {
    pub fn new() -> Column {
        Column {
            low: 0i32.runtime(),
            estimate: ANCHOR.runtime(),
            middle: 0i32.runtime(),
            high: 0i32.runtime(),
        }
    }

    pub fn add(&mut self, #[comptime] weight: i32, a: i32, b: i32, #[comptime] arithmetic: Arithmetic) {
        if comptime!(arithmetic != Arithmetic::Integers) {
            self.low += weight * a * b;
            let weighted = comptime!(weight as f32) * f32::cast_from(a);
            self.estimate = fma(weighted, f32::cast_from(b), self.estimate);
        } else {
            let a_low = weight * (a & 0xfff);
            let a_high = weight * (a >> 12);
            self.low += a_low * (b & 0xfff);
            self.middle += (a_low + a_high) * ((b & 0xfff) + (b >> 12));
            self.high += a_high * (b >> 12);
        }
    }

    /// The addend goes into `rest`, where the first multiplication adds it for nothing.
    pub fn split(&self, addend: i32, #[comptime] arithmetic: Arithmetic) -> Split {
        if comptime!(arithmetic != Arithmetic::Integers) {
            let high = i32::reinterpret(self.estimate);
            Split { rest: addend + self.low - (high << 28), carry: high << 4 }
        } else {
            let middle = self.middle - self.low - self.high;
            Split { rest: addend + self.low + ((middle & 0xfff) << 12), carry: self.high + (middle >> 12) }
        }
    }
}
