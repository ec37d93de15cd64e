//! The first pass lists the tops whose certificates have no repeat. A workgroup has one remainder by b(b − 1),
//! which fixes both a top's lowest digit and its class. So a piece pairs with one whole list for each root.

use cubecl::prelude::*;

use super::Plan;
use super::buffers::{input, output, scratch};
use super::certificates::certify;
use super::records::pack_top;
use crate::nice::digit_set;
use crate::nice::list::Length;
use crate::shader::{Quad, quad};

pub const THREADS: u32 = 128;

#[cube]
pub fn list(
    input: &Array<u32>,
    output: &mut Array<Atomic<u32>>,
    scratch: &mut Array<Quad>,
    #[comptime] plan: Plan,
) {
    let remainder = CUBE_POS_X;
    let period = comptime!(plan.pieces());
    let list = start_of_list(remainder, plan);
    let length = Length::open();
    sync_cube();

    if is_wanted(input, remainder, plan) {
        let first =
            input[input::FIRST_TOP] + (remainder + period - input[input::FIRST_TOP] % period) % period;
        for top in
            range_stepped(first + UNIT_POS * period, input[input::END_TOP], comptime!(THREADS * period))
        {
            let mut certificate = digit_set::empty(plan.base);
            if certify(input, top, &mut certificate, plan) {
                let slot = length.take_slot();
                if slot < plan.top_room {
                    scratch[(list + 1 + slot) as usize] = pack_top(top, &certificate, plan);
                }
            }
        }
    }

    let count = length.close();
    if UNIT_POS == 0 {
        scratch[list as usize] = quad(u32::min(count, plan.top_room), 0u32, 0u32, 0u32);
        if count > plan.top_room {
            output[output::OVERFLOWED].store(1);
        }
        output[output::ENDED].fetch_add(1);
    }
}

#[cube]
fn start_of_list(remainder: u32, #[comptime] plan: Plan) -> u32 {
    comptime!(scratch::tops(plan)) + remainder * comptime!(plan.top_room + 1)
}

/// Where the tops lie that put this piece's numbers in the class of this root.
#[cube]
pub fn list_for(input: &Array<u32>, piece: u32, root: u32, #[comptime] plan: Plan) -> u32 {
    let classes = comptime!(plan.classes());
    let digit = piece % plan.base;
    let rest = (root + 3 * classes - input[input::SLICE_CLASS] - piece / plan.base - digit) % classes;
    start_of_list(rest * plan.base + digit, plan)
}

/// Whether any of the dispatch's pieces pairs with this list.
#[cube]
fn is_wanted(input: &Array<u32>, remainder: u32, #[comptime] plan: Plan) -> bool {
    let classes = comptime!(plan.classes());
    let mut is_wanted = false;
    #[unroll]
    for root in 0..plan.roots {
        let class =
            (input[input::ROOTS + root] + 2 * classes - input[input::SLICE_CLASS] - remainder % classes)
                % classes;
        let piece = class * plan.base + remainder % plan.base;
        is_wanted = is_wanted || (piece >= input[input::FIRST_PIECE] && piece < input[input::END_PIECE]);
    }
    is_wanted
}
