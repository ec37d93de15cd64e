//! Lists the tops whose certificates have no repeat.
//!
//! A power's leading digits are those of a fraction, the power over b^length. Along evenly spaced tops that
//! fraction is a polynomial, so five additions step both powers. Multiplying by b² then brings up two digits.
//! The fractions are kept a little low, and wherever their error could change a digit, the reference decides.
//!
//! The *head* is the first few digits of each power, which nearly every block's ends share. Most tops have a
//! repeat there. Only the rest have their *tail* compared between the block's two ends.

use fearless_simd::{Level, dispatch};
use ruint::aliases::U384;

use super::digit_tables::{DigitTables, NO_DIGIT, ONLY, join, split};
use crate::midout::{Scheme, Shape, reference};

/// Stepping starts afresh after this many tops. Its error is then under 4/3 × RUN³ units of 2^-128.
const RUN: usize = 1024;
const BIAS: u128 = 1 << 31;
/// How far a stepped fraction can be below the true one: twice the bias.
const STEPPING_ERROR: f64 = 1.0 / (1u128 << 96) as f64;
/// These leave room in a word for a limb, and for a digit.
const HEAD_BITS: u32 = 51;
const TAIL_BITS: u32 = 57;
const MAX_HEAD_LIMBS: u32 = 3;
/// A longer head would send more than this share of the tops to the reference.
const RARELY: f64 = 1.0 / 1024.0;

#[derive(Clone, Copy)]
pub struct Top {
    pub low_digits: u64,
    pub high_digits: u8,
    pub top: u32,
}

impl Top {
    #[inline(always)]
    fn new(top: u32, certificate: u128) -> Self {
        let (low_digits, high_digits) = split(certificate);
        Self { low_digits, high_digits, top }
    }
}

/// A top whose head has no repeat, with its powers' fractions.
#[derive(Clone, Copy)]
struct Headed {
    top: Top,
    fractions: [u128; 2],
}

pub struct Certifier<'a> {
    scheme: Scheme,
    tables: &'a DigitTables,
    /// 2^384 over b^length, for the square and the cube.
    inverses: [U384; 2],
    widths: Widths,
    head_limbs: u32,
    /// From this remainder up, a head may not be the same all through the block.
    doubtful_head: u64,
    /// No certificate is longer than the head and this.
    tail_digits: u32,
    /// From this remainder up, the error may have changed a digit of the tail.
    doubtful_tail: u64,
}

/// How far each power's fraction rises over a block.
struct Widths {
    span: f64,
    scales: [f64; 2],
}

impl Widths {
    #[inline(always)]
    fn at(&self, n: f64) -> [f64; 2] {
        let span = self.span;
        let rises = [span * (2.0 * n + span), span * (3.0 * n * (n + span) + span * span)];
        [rises[0] * self.scales[0], rises[1] * self.scales[1]]
    }
}

impl<'a> Certifier<'a> {
    pub fn new(scheme: Scheme, tables: &'a DigitTables) -> Self {
        let base = scheme.base();
        let weight = |digits: u32| f64::from(base.get()).powi(digits as i32);
        let lengths = [base.square_digits(), base.cube_digits()];
        let scales = lengths.map(|length| 1.0 / weight(length as u32));
        let widths = Widths { span: f64::from(scheme.lows() - 1), scales };
        let narrowest = widths.at(base.range().start as f64).into_iter().fold(1.0, f64::min);
        let widest = widths.at(base.range().end as f64).into_iter().fold(0.0, f64::max);

        let head_limbs =
            (1..=MAX_HEAD_LIMBS).filter(|limbs| widest * weight(2 * limbs) <= RARELY).count() as u32;
        let head = 2 * head_limbs;
        let tail_digits = (1..).take_while(|tail| narrowest * weight(head + tail) < 1.01).count() as u32;
        let head_margin = (1.01 * widest + 2.0 * unit(HEAD_BITS)) * weight(head);
        let tail_margin = 4.0 * unit(TAIL_BITS) * weight(tail_digits)
            + (STEPPING_ERROR + widest * unit(42)) * weight(head + tail_digits);
        let below_one =
            |margin: f64, bits: u32| (1u64 << bits).saturating_sub((margin / unit(bits)).ceil() as u64);
        Self {
            scheme,
            tables,
            inverses: lengths.map(|length| U384::MAX / U384::from(base.get()).pow(U384::from(length))),
            widths,
            head_limbs,
            doubtful_head: below_one(head_margin, HEAD_BITS),
            tail_digits,
            doubtful_tail: below_one(tail_margin, TAIL_BITS),
        }
    }

    /// Of a slice's whole blocks, those whose tops are of this class and end in this digit.
    pub fn list(&self, level: Level, slice: u64, class: u32, digit: u32) -> Box<[Top]> {
        let b = self.scheme.base().get();
        let classes = self.scheme.classes();
        let stride = b * classes;
        // Since b is 1 modulo b − 1.
        let remainder = digit + b * ((class + 2 * classes - digit) % classes);
        let all = self.scheme.whole_tops(slice);
        let first = all.start + (remainder + stride - all.start % stride) % stride;

        let mut listed = Vec::new();
        for first in (first..all.end).step_by(RUN * stride as usize) {
            let count = ((all.end - first).div_ceil(stride) as usize).min(RUN);
            dispatch!(level, _ => self.list_run(slice, first, stride, count, &mut listed));
        }
        listed.into()
    }

    #[inline(always)]
    fn list_run(&self, slice: u64, first: u32, stride: u32, count: usize, listed: &mut Vec<Top>) {
        const CHUNK: usize = 128;
        let mut square: [u128; 3] = self.differences(slice, first, stride);
        let mut cube: [u128; 4] = self.differences(slice, first, stride);
        let lifts = self.lifts(slice);
        let mut top = first;
        let mut headed = [Headed { top: Top::new(0, 0), fractions: [0; 2] }; CHUNK];
        for done in (0..count).step_by(CHUNK) {
            let mut kept = 0usize;
            for _ in done..count.min(done + CHUNK) {
                let fractions = [square[0], cube[0]];
                if let Some(digits) = self.head(fractions) {
                    headed[kept % CHUNK] = Headed { top: Top::new(top, digits), fractions };
                    kept = kept.wrapping_add(usize::from(digits.count_ones() == self.head_limbs << 2));
                } else {
                    self.list_plainly(slice, top, listed);
                }
                step(&mut square);
                step(&mut cube);
                top = top.wrapping_add(stride);
            }
            self.list_by_tails(slice, lifts, &mut headed[..kept], listed);
        }
    }

    /// The set of both heads' digits. `None` if it is in doubt.
    #[inline(always)]
    fn head(&self, fractions: [u128; 2]) -> Option<u128> {
        let b = u64::from(self.scheme.base().get());
        let mut rests = fractions.map(|fraction| (fraction >> (128 - HEAD_BITS)) as u64);
        let mut low = 0;
        let mut high = 0;
        for _ in 0..self.head_limbs.min(MAX_HEAD_LIMBS) {
            for rest in &mut rests {
                let limb = next_digit(rest, b.wrapping_mul(b), HEAD_BITS);
                low |= self.tables.low[limb];
                high |= self.tables.high[limb];
            }
        }
        (rests[0].max(rests[1]) < self.doubtful_head).then_some(join(low, high))
    }

    #[inline(always)]
    fn list_by_tails(&self, slice: u64, lifts: [u64; 2], headed: &mut [Headed], listed: &mut Vec<Top>) {
        let b = u64::from(self.scheme.base().get());
        let head_weight = b.pow(2 * self.head_limbs);
        let top_weight = self.scheme.top_weight() as f64;
        let below_top = slice as f64 * f64::from(self.scheme.lows());
        // Low by more than all the roundings.
        let to_tail = head_weight as f64 / unit(TAIL_BITS) * (1.0 - unit(44));
        let mut kept = 0usize;
        for at in 0..headed.len() {
            let Headed { top: Top { low_digits, high_digits, top }, fractions } = headed[at];
            let widths = self.widths.at(f64::from(top) * top_weight + below_top);
            let mut digits = join(low_digits, high_digits);
            let mut length = self.head_limbs << 2;
            let mut greatest_rest = 0;
            for power in 0..2 {
                let tail = (fractions[power].wrapping_mul(head_weight.into()) >> (128 - TAIL_BITS)) as u64;
                let mut first = tail.wrapping_add(lifts[power]);
                let mut last = tail.wrapping_add((widths[power] * to_tail) as i64 as u64);
                let mut is_shared = true;
                for _ in 0..self.tail_digits {
                    let digit = next_digit(&mut first, b, TAIL_BITS);
                    is_shared &= digit == next_digit(&mut last, b, TAIL_BITS);
                    digits |= ONLY[std::hint::select_unpredictable(is_shared, digit, NO_DIGIT)];
                    length = length.wrapping_add(is_shared.into());
                }
                greatest_rest = greatest_rest.max(first).max(last);
            }
            if greatest_rest < self.doubtful_tail {
                headed[kept].top = Top::new(top, digits);
                kept = kept.wrapping_add(usize::from(digits.count_ones() == length));
            } else {
                self.list_plainly(slice, top, listed);
            }
        }
        listed.extend(headed[..kept].iter().map(|headed| headed.top));
    }

    /// In a slice that ends in many zeros, so does a power of each block's first number. Its fraction, being low,
    /// would then always be in doubt. If only one digit can follow the tail, half of that one may safely be added.
    fn lifts(&self, slice: u64) -> [u64; 2] {
        let base = self.scheme.base();
        let b = u64::from(base.get());
        let Shape { block_digits: f, residue_digits: k } = self.scheme.shape();
        let zeros = f + (1..k - f).take_while(|&digits| slice.is_multiple_of(b.pow(digits))).count() as u32;
        let lift = |exponent: u32, length: usize| {
            let is_round = exponent * zeros + 2 * self.head_limbs + self.tail_digits + 1 >= length as u32;
            if is_round { (1 << (TAIL_BITS - 1)) / b.saturating_pow(self.tail_digits + 1) } else { 0 }
        };
        [lift(2, base.square_digits()), lift(3, base.cube_digits())]
    }

    #[cold]
    fn list_plainly(&self, slice: u64, top: u32, listed: &mut Vec<Top>) {
        let certificate = reference::certificate(self.scheme, top, slice, self.scheme.shape().residue_digits);
        listed.extend(certificate.map(|certificate| Top::new(top, certificate)));
    }

    /// The fraction of the power N − 1 at the first top's block, and its finite differences.
    fn differences<const N: usize>(&self, slice: u64, first: u32, stride: u32) -> [u128; N] {
        let mut values = std::array::from_fn(|steps| {
            let n = U384::from(self.scheme.number(first + steps as u32 * stride, slice, 0));
            let fraction = (1..N).fold(self.inverses[N - 3], |product, _| product.wrapping_mul(n));
            (fraction >> 256usize).to::<u128>().wrapping_sub(BIAS)
        });
        for order in 1..N {
            for at in (order..N).rev() {
                values[at] = values[at].wrapping_sub(values[at - 1]);
            }
        }
        values
    }
}

#[inline(always)]
fn step<const N: usize>(differences: &mut [u128; N]) {
    for order in 1..N {
        differences[order - 1] = differences[order - 1].wrapping_add(differences[order]);
    }
}

/// Takes the leading digit off a fraction of so many bits.
#[inline(always)]
fn next_digit(fraction: &mut u64, radix: u64, bits: u32) -> usize {
    let product = fraction.wrapping_mul(radix);
    *fraction = product & ((1 << bits) - 1);
    (product >> bits) as usize
}

/// 2^-bits.
#[inline(always)]
fn unit(bits: u32) -> f64 {
    1.0 / (1u64 << bits) as f64
}
