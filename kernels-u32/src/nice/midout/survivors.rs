//! What becomes of a pair that has passed the table: it is counted, and tested on two more digits of each power.

use cubecl::prelude::*;

use super::buffers::{output, scratch};
use super::records::{Lines, Top};
use super::{Plan, sets};
use crate::nice::digit_set;
use crate::shader::{Quad, quad};

/// Returns 1 for a survivor, and lists it for the final test if it is to be checked.
#[cube]
pub fn test(
    output: &mut Array<Atomic<u32>>,
    scratch: &mut Array<Quad>,
    piece: u32,
    lines: &Lines,
    top: &Top,
    #[comptime] plan: Plan,
) -> u32 {
    let radix = comptime!(plan.radix());
    let modulus = comptime!(radix * plan.base);
    let low = piece / plan.base + comptime!(plan.classes()) * lines.place;
    let root = low % modulus;
    let limb = root % radix;
    let cube_slope = (3 * limb * limb + comptime!(6 * radix) * (limb * (root / radix) % plan.base)) % modulus;
    let square = next_digits(lines.square, 2 * root, piece % plan.base, top.next_limb, plan);
    let cube = next_digits(lines.cube, cube_slope, piece % plan.base, top.next_limb, plan);

    // A repeat leaves this set's count short.
    let mut seen = digit_set::union(&lines.set, &top.certificate, plan.base);
    let before = digit_set::count(&lines.set, plan.base) + digit_set::count(&top.certificate, plan.base);
    sets::add(&mut seen, square.first, plan);
    sets::add(&mut seen, cube.first, plan);
    let mut survivors = 1u32;
    if comptime!(plan.has_high_digits()) {
        survivors = u32::cast_from(digit_set::count(&seen, plan.base) == before + 2);
    }
    sets::add(&mut seen, square.limb % plan.base, plan);
    sets::add(&mut seen, square.limb / plan.base, plan);
    sets::add(&mut seen, cube.limb % plan.base, plan);
    sets::add(&mut seen, cube.limb / plan.base, plan);
    if digit_set::count(&seen, plan.base) == before + 6 {
        let slot = output[output::CHECKED].fetch_add(1);
        if slot < scratch::CHECKED_ROOM {
            scratch[(scratch::CHECKED + slot) as usize] = quad(top.top, low, piece, 0u32);
        } else {
            output[output::OVERFLOWED].store(1);
        }
    }
    survivors
}

/// Digit k − 1 of a power, and the two above it.
#[derive(CubeType)]
struct Digits {
    first: u32,
    limb: u32,
}

/// The slope is below 2b³, and 2 × 70⁵ fits in a word with room to spare.
#[cube]
fn next_digits(start: u32, slope: u32, digit: u32, next_limb: u32, #[comptime] plan: Plan) -> Digits {
    let sum = start + slope * digit;
    Digits { first: sum % plan.base, limb: (sum / plan.base + slope * next_limb) % comptime!(plan.radix()) }
}
