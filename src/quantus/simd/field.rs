//! What the permutation needs of a vector of field elements.

use std::ops::Add;

use fearless_simd::Simd;

/// A tight element can be multiplied. A loose one can be added to, a few dozen times, with no carries.
pub trait Field<S: Simd> {
    /// Elements in a vector.
    const WIDTH: usize;
    type Tight: Copy;
    type Loose: Copy + Add<Output = Self::Loose>;
    /// A lane's diagonal constant, in whatever form multiplies fastest.
    type Diagonal;

    fn from_fn(simd: S, value: impl Fn(usize) -> u64) -> Self::Loose;
    fn diagonal(simd: S, lane: usize) -> Self::Diagonal;
    fn tighten(x: Self::Loose) -> Self::Tight;
    fn loosen(x: Self::Tight) -> Self::Loose;
    fn multiply(a: Self::Tight, b: Self::Tight) -> Self::Tight;
    fn square(a: Self::Tight) -> Self::Tight;
    fn times_diagonal(x: Self::Tight, diagonal: &Self::Diagonal) -> Self::Loose;
    /// The value below p of one element.
    fn canonical(x: &Self::Tight, index: usize) -> u64;

    #[inline(always)]
    fn sbox(x: Self::Loose) -> Self::Tight {
        let x = Self::tighten(x);
        let x2 = Self::square(x);
        Self::multiply(Self::multiply(x2, x), Self::square(x2))
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use qp_poseidon_core::Goldilocks;
    use qp_poseidon_core::goldilocks::P;
    use qp_poseidon_core::poseidon2::MATRIX_DIAG;

    use super::*;
    use crate::quantus::simd::{limbs::InLimbs, words::InWords};

    const EDGES: [u64; 10] = [0, 1, 0xffff_ffff, 1 << 32, 1 << 63, P - 1, P, P + 1, u64::MAX - 1, u64::MAX];

    fn check<S: Simd, F: Field<S>>(simd: S, a: u64, b: u64) {
        let value = |x| F::canonical(&x, F::WIDTH - 1);
        let (loose_a, loose_b) = (F::from_fn(simd, |_| a), F::from_fn(simd, |_| b));
        let (x, y, a, b) = (F::tighten(loose_a), F::tighten(loose_b), Goldilocks::new(a), Goldilocks::new(b));
        assert_eq!(value(F::multiply(x, y)), (a * b).as_canonical_u64());
        assert_eq!(value(F::square(x)), (a * a).as_canonical_u64());
        // The external layer's longest sum, and a round constant.
        let sum = (0..28).fold(loose_b, |sum, _| sum + F::loosen(x));
        assert_eq!(value(F::tighten(sum)), (a * Goldilocks::new(28) + b).as_canonical_u64());
        for (lane, constant) in MATRIX_DIAG.into_iter().enumerate() {
            let product = F::tighten(F::times_diagonal(x, &F::diagonal(simd, lane)));
            assert_eq!(value(product), (a * Goldilocks::new(constant)).as_canonical_u64());
        }
    }

    #[test]
    fn both_forms_agree_with_the_reference() {
        let mut random = fastrand::Rng::with_seed(64);
        let values = Vec::from_iter(EDGES.into_iter().chain((0..20).map(|_| random.u64(..))));
        for (_, level) in crate::backend::cpu::simd_levels() {
            for (&a, &b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
                dispatch!(level, simd => check::<_, InLimbs>(simd, a, b));
                dispatch!(level, simd => check::<_, InWords>(simd, a, b));
            }
        }
    }
}
