//! Fits a scheme's lists into the scratch buffer.
//!
//! Their room is what random digits would need, with a margin. A list that overflows all the same says so, and its
//! pieces are searched again.

use std::ops::Range;

use kernels_u32::nice::midout::buffers::scratch;
use kernels_u32::nice::midout::{Plan, Power};

use crate::midout::{Scheme, Shape};

pub struct Sizes {
    pub plan: Plan,
    /// A slice with more tops than this takes several dispatches.
    pub tops_per_dispatch: u32,
}

/// `None` for a scheme that the kernels cannot search. Every usual one with roots has a plan.
pub fn sizes(scheme: Scheme) -> Option<Sizes> {
    let Shape { block_digits, residue_digits } = scheme.shape();
    let base = scheme.base();
    let b = f64::from(base.get());
    let Range { start, end } = base.range();
    let roots = scheme.roots().len();
    if base.get() < 40 || roots == 0 || !(3..=4).contains(&block_digits) {
        return None;
    }

    // Across a block, a power grows by at least this, in digits.
    let growth = |exponent: f64, n: u128| {
        (exponent.ln() + (exponent - 1.0) * (n as f64).ln() + f64::from(scheme.lows() - 1).ln()) / b.ln()
    };
    let power = |exponent, digits| Power { digits, high_from: (growth(exponent, start) - 1e-9) as usize + 1 };
    let square = power(2.0, base.square_digits());
    let cube = power(3.0, base.cube_digits());
    if square.high_from < residue_digits as usize + 2 {
        return None;
    }
    let chance_of_no_repeat =
        |digits: u32| (0..digits).map(|seen| (1.0 - f64::from(seen) / b).max(0.0)).product::<f64>();

    let lows_per_class = scheme.lows().div_ceil(scheme.classes());
    let residues = room(lows_per_class, 1.1 * chance_of_no_repeat(2 * residue_digits - 2));
    if residues > 1 << 16 {
        return None;
    }
    let mut plan = Plan {
        base: base.get(),
        roots,
        block_digits: block_digits as usize,
        residue_digits: residue_digits as usize,
        root_limbs: base.digits().div_ceil(2) as usize,
        square,
        cube,
        residue_room: residues.next_multiple_of(32),
        top_room: 0,
        is_cuda: false,
    };

    // A certificate ends above the growth, or one digit sooner if that carries. These are its lengths and their chances.
    let lengths = |exponent, digits: usize, n| {
        let above = digits as f64 - growth(exponent, n);
        let carries = b.powf(-above.fract());
        [(above as u32, 1.0 - carries), ((above as u32).saturating_sub(1), carries)]
    };
    let chance_with_certificate = |n: u128, other_digits: u32| {
        let mut chance = 0.0;
        for (in_square, square_chance) in lengths(2.0, square.digits, n) {
            for (in_cube, cube_chance) in lengths(3.0, cube.digits, n) {
                chance +=
                    square_chance * cube_chance * chance_of_no_repeat(in_square + in_cube + other_digits);
            }
        }
        chance
    };

    plan.top_room = (scratch::QUADS.checked_sub(scratch::tops(plan))? / plan.pieces()).checked_sub(1)?;
    let all_tops = ((end - start) / scheme.top_weight()) as u32 + 1;
    (1..=MOST_DISPATCHES).find_map(|dispatches| {
        let tops = all_tops.div_ceil(dispatches);
        // The last dispatch has the shortest certificates, and so the longest lists.
        let n = end - (end - start) / u128::from(2 * dispatches);
        let in_a_list = room(tops.div_ceil(plan.pieces()), 1.4 * chance_with_certificate(n, 0));
        let pairs = f64::from(tops) * f64::from(lows_per_class) * roots as f64;
        let checked = 1.25 * pairs * chance_with_certificate(n, 2 * residue_digits + 4);
        let fits = in_a_list <= plan.top_room && checked < f64::from(scratch::CHECKED_ROOM);
        fits.then_some(Sizes { plan, tops_per_dispatch: tops })
    })
}

/// For one slice. Each lists the residues again, so more would be of little use.
const MOST_DISPATCHES: u32 = 64;

/// For the candidates that pass, each with this chance, and six standard deviations more.
fn room(candidates: u32, chance: f64) -> u32 {
    let expected = f64::from(candidates) * chance;
    candidates.min((expected + 6.0 * expected.sqrt()) as u32 + 8)
}
