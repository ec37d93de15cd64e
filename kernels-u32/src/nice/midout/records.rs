//! What the scratch buffer holds of a top and of a residue. Each record is one quad, so that one load fetches it.
//!
//! A listed residue has k − 1 digits. The powers' next three digits are linear in the top: with n = r + top × b^(k−1),
//! they are those of r² and r³ plus the top times a *slope*, 2r or 3r², modulo b³.

use cubecl::prelude::*;

use super::Plan;
use super::numbers::Powers;
use crate::nice::digit_set;
use crate::nice::limbs::digit;
use crate::shader::{Quad, quad};

/// 70³ fits, and so does a low's place in its class.
const LINE_BITS: u32 = 19;
const LINE_MASK: u32 = (1 << LINE_BITS) - 1;
/// So many of that place's bits lie above the square's line, and the others above the cube's.
const PLACE_BITS: u32 = 32 - LINE_BITS;
/// Digits 64 to 69 of a set lie from this bit up, in the last word but one of a top and the last of the lines.
const HIGH_DIGITS_AT: u32 = 25;

#[cube]
fn high_digits(set: &Array<u32>, #[comptime] plan: Plan) -> u32 {
    if comptime!(plan.has_high_digits()) { set[2] << HIGH_DIGITS_AT } else { 0u32.runtime() }
}

#[cube]
fn set_of(record: Quad, word_with_high_digits: u32, #[comptime] plan: Plan) -> Array<u32> {
    let mut set = digit_set::empty(plan.base);
    set[0] = record[0];
    set[1] = record[1];
    if comptime!(plan.has_high_digits()) {
        set[2] = word_with_high_digits >> HIGH_DIGITS_AT;
    }
    set
}

/// A top with its certificate.
#[derive(CubeType)]
pub struct Top {
    pub top: u32,
    pub certificate: Array<u32>,
    /// Its digits 1 and 2. The lowest is the piece's.
    pub next_limb: u32,
}

#[cube]
pub fn pack_top(top: u32, certificate: &Array<u32>, #[comptime] plan: Plan) -> Quad {
    let next_limb = top / plan.base % comptime!(plan.radix());
    quad(certificate[0], certificate[1], next_limb | high_digits(certificate, plan), top)
}

#[cube]
pub fn unpack_top(record: Quad, #[comptime] plan: Plan) -> Top {
    Top { top: record[3], certificate: set_of(record, record[2], plan), next_limb: record[2] & LINE_MASK }
}

/// A residue's *steps* give digit k − 1 of both powers, in one multiplication. After the digits below 64 of its
/// set come both digits under the top 0, and then both slopes, as fractions of b with 16 bits each.
#[cube]
pub fn pack_steps(powers: &Powers, set: &Array<u32>, #[comptime] plan: Plan) -> Quad {
    let position = comptime!(plan.residue_digits - 1);
    let starts =
        fractions(digit(&powers.square, position, plan.base), digit(&powers.cube, position, plan.base), plan);
    let slopes = fractions(2 * powers.n[0] % plan.base, 3 * powers.square[0] % plan.base, plan);
    // Rounding and the lower half's carry move a sum by at most b + 1, so it starts in the middle of its digit.
    let middles = comptime!((1 << 15) / plan.base * 0x1_0001u32);
    quad(set[0], set[1], starts + middles, slopes)
}

#[cube]
fn fractions(lower: u32, upper: u32, #[comptime] plan: Plan) -> u32 {
    ((upper << 16) / plan.base) << 16 | ((lower << 16) / plan.base)
}

/// Digit k − 1 of each power.
#[derive(CubeType, Clone, Copy)]
pub struct Extension {
    pub square: u32,
    pub cube: u32,
}

#[cube]
pub fn extension(steps: Quad, digit: u32, #[comptime] plan: Plan) -> Extension {
    let both = steps[2] + steps[3] * digit;
    Extension { square: ((both & 0xffff) * plan.base) >> 16, cube: ((both >> 16) * plan.base) >> 16 }
}

/// A residue's *lines* give digits k − 1 to k + 1 of both powers.
#[derive(CubeType)]
pub struct Lines {
    pub set: Array<u32>,
    /// Of its low, among those of its class.
    pub place: u32,
    /// The three digits under the top 0.
    pub square: u32,
    pub cube: u32,
}

#[cube]
pub fn pack_lines(powers: &Powers, set: &Array<u32>, place: u32, #[comptime] plan: Plan) -> Quad {
    let square = three_digits(&powers.square, plan) | place << LINE_BITS;
    let cube = three_digits(&powers.cube, plan) | (place >> PLACE_BITS) << LINE_BITS;
    quad(set[0], set[1], square, cube | high_digits(set, plan))
}

#[cube]
pub fn unpack_lines(record: Quad, #[comptime] plan: Plan) -> Lines {
    let place = (record[2] >> LINE_BITS | (record[3] >> LINE_BITS) << PLACE_BITS) & LINE_MASK;
    Lines {
        set: set_of(record, record[3], plan),
        place,
        square: record[2] & LINE_MASK,
        cube: record[3] & LINE_MASK,
    }
}

#[cube]
fn three_digits(limbs: &Array<u32>, #[comptime] plan: Plan) -> u32 {
    let k = plan.residue_digits;
    if comptime!(k.is_multiple_of(2)) {
        digit(limbs, comptime!(k - 1), plan.base) + plan.base * limbs[comptime!(k / 2)]
    } else {
        limbs[comptime!(k / 2)] + comptime!(plan.radix()) * digit(limbs, comptime!(k + 1), plan.base)
    }
}
