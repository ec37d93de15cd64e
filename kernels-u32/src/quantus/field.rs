//! The field of p = 2^64 - 2^32 + 1, in four signed limbs of 24 bits.
//!
//! 2^96 is -1 mod p, so a product is a negacyclic convolution with no reduction step, and sums need no
//! carries until the 7 spare bits run out. An element is one of
//!
//! - **loose**: any limbs at all. Nothing here makes one above 1.45 × 2^30 in size;
//! - **tight**: every limb from -2^7 to 2^24 + 2^7, so that many can be added; or
//! - **short**: two limbs from 0 to 2^24, a third from -0.37 to 1.37 times that, and no fourth. A factor must be
//!   short, and a product then takes 9 multiplications, not 16.
//!
//! `tests.rs` runs these functions at those bounds.

use cubecl::prelude::*;

use super::column::{Column, Split, excess};
use super::{Arithmetic, Plan};

pub type Element = Vector<i32, Const<4>>;

#[cube]
pub fn element(first: i32, second: i32, third: i32, fourth: i32) -> Element {
    let mut limbs = Element::empty();
    limbs[0] = first;
    limbs[1] = second;
    limbs[2] = third;
    limbs[3] = fourth;
    limbs
}

/// Loose to tight.
#[cube]
pub fn tighten(x: Element) -> Element {
    let low = x & Element::new(0xff_ffff);
    low + element(-(x[3] >> 24), x[0] >> 24, x[1] >> 24, x[2] >> 24)
}

/// Loose to short. What lies at 2^72 moves to 2^40 - 2^8. With `is_narrow`, the fourth limb must be under 2^19 in
/// size, and the third then comes out nearly tight.
#[cube]
pub fn shorten(x: Element, #[comptime] is_narrow: bool) -> Element {
    let over = x[3] + (x[2] >> 24);
    let mut second = x[1] + (over & 0xff) * 0x1_0000;
    let mut first = x[0];
    if comptime!(is_narrow) {
        first -= over * 0x100;
    } else {
        first -= (over & 0xffff) * 0x100;
        second -= over >> 16;
    }
    second += first >> 24;
    element(first & 0xff_ffff, second & 0xff_ffff, (x[2] & 0xff_ffff) + (over >> 8) + (second >> 24), 0i32)
}

/// The same limbs as [`shorten`] gives, in fewer steps. A limb is left to wrap, and its carry is worked out apart.
#[cube]
pub fn shorten_by_wrapping(x: Element) -> Element {
    let over = x[3] + (x[2] >> 24);
    let second = x[1] + (((x[0] >> 8) - over) >> 16);
    let third = (x[2] & 0xff_ffff) + (((second >> 16) + over) >> 8);
    element((x[0] - over * 0x100) & 0xff_ffff, (second + over * 0x1_0000) & 0xff_ffff, third, 0i32)
}

/// Loose to short, for an element with no fourth limb.
#[cube]
pub fn shorten_three(x: Element) -> Element {
    let over = x[2] >> 24;
    let first = x[0] - over * 0x100;
    let second = x[1] + over * 0x1_0000 + (first >> 24);
    element(first & 0xff_ffff, second & 0xff_ffff, (x[2] & 0xff_ffff) + (second >> 24), 0i32)
}

/// Loose to short.
#[cube]
fn to_factor(x: Element, #[comptime] arithmetic: Arithmetic) -> Element {
    if comptime!(arithmetic == Arithmetic::Lattice) { shorten_by_wrapping(x) } else { shorten(x, false) }
}

/// Loose to what the external layer takes: tight, or short where the state has no fourth limbs.
#[cube]
pub fn to_summand(x: Element, #[comptime] arithmetic: Arithmetic) -> Element {
    if comptime!(arithmetic == Arithmetic::Lattice) { shorten_by_wrapping(x) } else { tighten(x) }
}

/// Loose: under 1.2 × 2^30.
#[cube]
fn join(first: Split, second: Split, third: Split, fourth: Split) -> Element {
    element(
        first.rest - fourth.carry,
        second.rest + first.carry,
        third.rest + second.carry,
        fourth.rest + third.carry,
    )
}

/// The addend that cancels the excess of the carry that [`join`] gives this limb.
#[cube]
fn without_excess(#[comptime] limb: usize, #[comptime] arithmetic: Arithmetic) -> i32 {
    comptime!(if limb == 0 { 1i32 } else { -1i32 }) * excess(arithmetic)
}

#[cube]
fn product_column(
    a: Element,
    b: Element,
    #[comptime] limb: usize,
    #[comptime] arithmetic: Arithmetic,
) -> Split {
    let mut column = Column::new();
    #[unroll]
    for i in 0..3usize {
        let j = comptime!((4 + limb - i) % 4);
        if comptime!(j < 3) {
            column.add(comptime!(if i <= limb { 1i32 } else { -1i32 }), a[i], b[j], arithmetic);
        }
    }
    column.split(without_excess(limb, arithmetic), arithmetic)
}

/// Short factors, and a loose result.
#[cube]
pub fn multiply(a: Element, b: Element, #[comptime] arithmetic: Arithmetic) -> Element {
    join(
        product_column(a, b, 0usize, arithmetic),
        product_column(a, b, 1usize, arithmetic),
        product_column(a, b, 2usize, arithmetic),
        product_column(a, b, 3usize, arithmetic),
    )
}

#[cube]
fn square_column(a: Element, #[comptime] limb: usize, #[comptime] arithmetic: Arithmetic) -> Split {
    let mut column = Column::new();
    #[unroll]
    for i in 0..3usize {
        let j = comptime!((4 + limb - i) % 4);
        if comptime!(i <= j && j < 3) {
            let weight =
                comptime!((if i <= limb { 1i32 } else { -1i32 }) * (if i == j { 1i32 } else { 2i32 }));
            column.add(weight, a[i], a[j], arithmetic);
        }
    }
    column.split(without_excess(limb, arithmetic), arithmetic)
}

/// As `multiply`, in six products.
#[cube]
pub fn square(a: Element, #[comptime] arithmetic: Arithmetic) -> Element {
    join(
        square_column(a, 0usize, arithmetic),
        square_column(a, 1usize, arithmetic),
        square_column(a, 2usize, arithmetic),
        square_column(a, 3usize, arithmetic),
    )
}

/// x^7. Loose to loose.
#[cube]
pub fn sbox(loose: Element, #[comptime] arithmetic: Arithmetic) -> Element {
    seventh_power(to_factor(loose, arithmetic), arithmetic)
}

/// Short to loose.
#[cube]
pub fn seventh_power(x: Element, #[comptime] arithmetic: Arithmetic) -> Element {
    let x3 = to_factor(multiply(to_factor(square(x, arithmetic), arithmetic), x, arithmetic), arithmetic);
    multiply(to_factor(square(x3, arithmetic), arithmetic), x, arithmetic)
}

fn diagonal_limb(plan: Plan, lane: usize, shift: usize, limb: usize) -> i32 {
    plan.diagonal[lane][shift][limb]
}

/// The constants' limbs have either sign but half the size, so the column's bounds hold.
#[cube]
fn diagonal_column(
    x: Element,
    addend: i32,
    #[comptime] lane: usize,
    #[comptime] limb: usize,
    #[comptime] plan: Plan,
) -> Split {
    let mut column = Column::new();
    #[unroll]
    for shift in 0..3usize {
        let constant = comptime!(diagonal_limb(plan, lane, shift, limb));
        column.add(1i32, x[shift], constant.runtime(), plan.arithmetic);
    }
    column.split(addend, plan.arithmetic)
}

/// x times the lane's diagonal constant, in three columns, plus the addend. From a short x, the product is
/// loose, under 1.2 × 2^30, and its fourth limb is under 2^19.
#[cube]
pub fn times_diagonal(
    x: Element,
    addend: Element,
    #[comptime] lane: usize,
    #[comptime] plan: Plan,
) -> Element {
    let excess = excess(plan.arithmetic);
    join(
        diagonal_column(x, addend[0], lane, 0usize, plan),
        diagonal_column(x, addend[1] - excess, lane, 1usize, plan),
        diagonal_column(x, addend[2] - excess, lane, 2usize, plan),
        Split { rest: addend[3] - excess, carry: 0i32 },
    )
}

#[derive(CubeType, Clone, Copy)]
pub struct Words {
    pub low: u32,
    pub high: u32,
}

/// The value below p of a loose element.
#[cube]
pub fn canonical(loose: Element) -> Words {
    // Into four 16-bit digits, with 2^72 = 2^40 - 2^8.
    let x = tighten(loose);
    let mut digits = element(
        x[0] - ((x[3] & 0xff) << 8),
        ((x[1] & 0xff) << 8) - (x[3] >> 8),
        (x[1] >> 8) + ((x[3] & 0xff) << 8),
        x[2] + (x[3] >> 8),
    );
    // What passes 2^64 comes back as 2^32 - 1: under 2^9 of it at first, then at most one, then none.
    #[unroll]
    for _ in 0..3 {
        let second = digits[1] + (digits[0] >> 16);
        let third = digits[2] + (second >> 16);
        let fourth = digits[3] + (third >> 16);
        let over = fourth >> 16;
        digits =
            element((digits[0] & 0xffff) - over, second & 0xffff, (third & 0xffff) + over, fourth & 0xffff);
    }
    let low = u32::cast_from(digits[0]) | u32::cast_from(digits[1]) << 16;
    let high = u32::cast_from(digits[2]) | u32::cast_from(digits[3]) << 16;
    let excess = u32::cast_from(high == 0xffff_ffffu32) & u32::cast_from(low != 0);
    Words { low: low - excess, high: high + excess }
}
