//! The join's certificates, from the host's table of tops. `cpu/tops.rs` has the method and its bounds.

use cubecl::prelude::*;

use super::buffers::{input, table};
use super::{FRACTION_BITS, Plan};
use crate::nice::digit_set;
use crate::nice::limbs::add_shared;

/// The tops that put a piece's numbers in a root class.
#[derive(CubeType)]
pub struct Tops {
    pub count: u32,
    row_length: u32,
    per_class: u32,
    first: u32,
    /// What takes a root to the class of its tops.
    shift: u32,
    middle: u32,
}

#[cube]
impl Tops {
    pub fn of_piece(input: &Array<u32>, middle: u32, class: u32, #[comptime] plan: Plan) -> Tops {
        let classes = comptime!(plan.classes());
        let per_class = input[table::TOPS_PER_CLASS];
        Tops {
            count: per_class * plan.roots,
            row_length: per_class * classes,
            per_class,
            first: input[table::TOPS],
            shift: classes - (input[input::ORIGIN_CLASS] + middle + class) % classes,
            middle,
        }
    }

    /// Where one of them is in the input.
    pub fn place(&self, input: &Array<u32>, index: u32, #[comptime] plan: Plan) -> u32 {
        let classes = comptime!(plan.classes());
        let class = input[input::ROOTS + (index % plan.roots) as usize] + self.shift;
        self.first + u32::min(class, class - classes) * self.per_class + index / plan.roots
    }

    /// Fills the set with the block's certificate, and says whether that has no repeat.
    pub fn certify(
        &self,
        input: &Array<u32>,
        place: u32,
        set: &mut Array<u32>,
        #[comptime] plan: Plan,
    ) -> bool {
        let top = input[place as usize];
        #[unroll]
        for word in 0..comptime!(plan.words()) {
            set[word] = input[(place + comptime!(3 + word as u32) * self.row_length) as usize];
        }
        let mut length = digit_set::count(set, plan.base);

        let middle = f32::cast_from(self.middle);
        let t = f32::cast_from(top) * float(input, input::PER_TOP);
        let d = middle * float(input, input::PER_MIDDLE);
        #[unroll]
        for power in 0..2usize {
            let terms = if comptime!(power == 0) {
                t + t + d
            } else {
                t * (t + 2.0f32) * 3.0f32 + (t * 3.0f32 + (3.0f32 + d)) * d
            };
            let rest = (terms * float(input, input::SCALES + power) + float(input, input::FRACTIONS + power))
                * middle;
            let growth = self.middle * input[input::WHOLES + power] + u32::cast_from(rest);
            let leading = input[(place + comptime!(1 + power as u32) * self.row_length) as usize];
            length += add_leading(set, leading + growth, input[input::REACHES + power], plan);
        }
        top != u32::MAX && digit_set::count(set, plan.base) == length
    }
}

#[cube]
fn float(input: &Array<u32>, at: usize) -> f32 {
    f32::reinterpret(input[at])
}

#[cube]
fn add_leading(set: &mut Array<u32>, least: u32, reach: u32, #[comptime] plan: Plan) -> u32 {
    let wrapped = u32::min(least, least - comptime!(plan.radix().pow(2) << FRACTION_BITS));
    let mut limbs = Array::<u32>::new(2usize);
    limbs[1] = wrapped / comptime!(plan.radix() << FRACTION_BITS);
    limbs[0] = (wrapped >> FRACTION_BITS) - limbs[1] * comptime!(plan.radix());
    let most = (least % comptime!(1u32 << FRACTION_BITS) + reach) >> FRACTION_BITS;
    add_shared(set, &limbs, 0usize, 4usize, most, plan.base)
}
