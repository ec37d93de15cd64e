//! A number in every lane, held as one vector for each base-b digit, and its addition.

use fearless_simd::prelude::*;

use crate::nice::Base;

/// Base 97's cubes have this many.
const MAX_DIGITS: usize = 58;

#[derive(Clone, Copy)]
pub struct Radix<S: Simd> {
    base: S::u8s,
    zero: S::u8s,
    no_carry: S::mask8s,
}

impl<S: Simd> Radix<S> {
    #[inline(always)]
    pub fn new(simd: S, base: u8) -> Self {
        Self {
            base: S::u8s::splat(simd, base),
            zero: S::u8s::splat(simd, 0),
            no_carry: S::mask8s::splat(simd, false),
        }
    }

    #[inline(always)]
    fn add(self, digit: &mut S::u8s, addend: S::u8s, carry: &mut S::mask8s) {
        let sum = super::count_where::<S>(*digit + addend, *carry);
        // A sum below b wraps round to 159 or more, so it is negative as a signed byte and larger as an
        // unsigned one.
        let reduced = sum - self.base;
        *digit = sum.min(reduced);
        *carry = reduced.cast_signed().simd_gt(-1);
    }
}

/// Lowest digit first.
pub struct Digits<S: Simd> {
    digits: Vec<S::u8s>,
    /// Whatever is added has no more digits than this.
    moving: usize,
}

impl<S: Simd> Digits<S> {
    #[inline(always)]
    pub fn zero(simd: S, len: usize, moving: usize) -> Self {
        Self { digits: vec![S::u8s::splat(simd, 0); len], moving: moving.min(len) }
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, value: &Columns) {
        for (vector, &digit) in self.digits.iter_mut().zip(value) {
            vector.as_mut_slice()[lane] = digit as u8;
        }
    }

    #[inline(always)]
    pub fn moving(&self) -> &[S::u8s] {
        &self.digits[..self.moving]
    }

    #[inline(always)]
    pub fn high(&self) -> &[S::u8s] {
        &self.digits[self.moving..]
    }

    /// Returns whether any lane's high digits changed.
    #[inline(always)]
    pub fn add(&mut self, addend: &Self, radix: Radix<S>) -> bool {
        let mut carry = radix.no_carry;
        for (digit, &addend) in self.digits[..self.moving].iter_mut().zip(&addend.digits) {
            radix.add(digit, addend, &mut carry);
        }
        self.carry_into_high_digits(carry, radix)
    }

    #[inline(always)]
    pub fn add_digit(&mut self, mut addend: S::u8s, radix: Radix<S>) {
        let mut carry = radix.no_carry;
        for digit in &mut self.digits[..self.moving] {
            radix.add(digit, addend, &mut carry);
            addend = radix.zero;
        }
        self.carry_into_high_digits(carry, radix);
    }

    #[inline(always)]
    fn carry_into_high_digits(&mut self, mut carry: S::mask8s, radix: Radix<S>) -> bool {
        let mut changed = false;
        for digit in &mut self.digits[self.moving..] {
            if carry.all_false() {
                break;
            }
            radix.add(digit, radix.zero, &mut carry);
            changed = true;
        }
        changed
    }
}

pub type Columns = [u32; MAX_DIGITS];

/// The digits with which one lane starts.
pub struct Seed {
    pub square: Columns,
    pub square_step: Columns,
    pub cube: Columns,
    pub cube_step: Columns,
    pub cube_acceleration: Columns,
}

/// Schoolbook arithmetic, modulo b to the power of the cube's digits.
pub fn seed(base: Base, mut number: u128) -> Seed {
    let (b, len) = (base.get(), base.cube_digits());
    let mut n = [0; MAX_DIGITS];
    let root_digits = base.square_digits().div_ceil(2);
    for digit in &mut n[..root_digits] {
        *digit = (number % u128::from(b)) as u32;
        number /= u128::from(b);
    }
    let carried = |mut carry: u32, column: &dyn Fn(usize) -> u32| {
        let mut digits = [0; MAX_DIGITS];
        for (position, digit) in digits[..len].iter_mut().enumerate() {
            let sum = column(position) + carry;
            (*digit, carry) = (sum % b, sum / b);
        }
        digits
    };
    let times_n = |factor: &Columns| {
        carried(0, &|i| n[..root_digits].iter().zip(factor[..=i].iter().rev()).map(|(x, y)| x * y).sum())
    };
    let square = times_n(&n);
    Seed {
        square_step: carried(1, &|i| 2 * n[i]),
        cube: times_n(&square),
        cube_step: carried(1, &|i| 3 * (square[i] + n[i])),
        cube_acceleration: carried(6, &|i| 6 * n[i]),
        square,
    }
}
