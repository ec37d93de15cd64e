//! Both forms against the reference, at the bounds that their comments state.

use fearless_simd::dispatch;
use qp_poseidon_core::Goldilocks;
use qp_poseidon_core::goldilocks::P;
use qp_poseidon_core::poseidon2::MATRIX_DIAG;

use super::*;
use crate::simd::{fused::Fused, unfused::Unfused};

const UNIT: i64 = 1 << 32;
const EDGES: [u64; 11] = [0, 1, 1 << 31, 0xffff_ffff, 1 << 32, P / 2, P / 2 + 1, P - 1, P, P + 1, u64::MAX];

type Signed = (i64, i64);

macro_rules! in_every_form {
    ($check:ident) => {
        for (_, level) in lendwatt_devices::cpu::simd_levels() {
            dispatch!(level, simd => $check::<_, Fused>(simd));
            dispatch!(level, simd => $check::<_, Unfused>(simd));
        }
    };
}

fn value((a, b): Signed) -> Goldilocks {
    Goldilocks::new((i128::from(a) + (i128::from(b) << 32)).rem_euclid(P.into()) as u64)
}

fn size((a, b): Signed) -> f64 {
    let (a, b) = (a as f64, b as f64);
    (a * a + a * b + b * b).sqrt() / UNIT as f64
}

/// Elements of about this size in twelve directions, which include those with the largest limbs. Their low
/// halves are random, or make products that are ties to round or at either end of a low part's range.
fn ring(radius: f64) -> Vec<Signed> {
    let mut random = fastrand::Rng::with_seed(64);
    let mut ring = Vec::new();
    for step in 0..12 {
        let (sine, cosine) = (f64::from(step) * 30.0).to_radians().sin_cos();
        let b = sine * 2.0 / 3f64.sqrt();
        let [a, b] = [cosine - b / 2.0, b].map(|limb| (limb * radius * 2.0) as i64 * (UNIT / 2));
        ring.extend([
            (a, b),
            (a + 1, b),
            (a - 1, b + 1),
            (a + random.i64(0..1 << 28), b - random.i64(0..1 << 28)),
        ]);
    }
    ring
}

fn tight<S: Simd, F: Field<S>>(simd: S, (a, b): Signed) -> F::Tight {
    F::from_signed(Limbs(a as u64, b as u64).splat(simd))
}

#[track_caller]
fn assert_is<S: Simd, V: SimdInt<S, Element = u64>>(Limbs(a, b): Limbs<V>, expected: Goldilocks, bound: f64) {
    for (&a, &b) in a.as_slice().iter().zip(b.as_slice()) {
        assert!(a < 1 << 45 && b < 1 << 45);
        assert_eq!(Limbs(a, b).canonical(), expected.as_canonical_u64());
        assert!(size((a as i64 - Limbs::LIFT.0 as i64, b as i64 - Limbs::LIFT.1 as i64)) < bound);
    }
}

#[test]
fn products_are_exact_and_small_up_to_the_tight_bound() {
    fn check<S: Simd, F: Field<S>>(simd: S) {
        let tight = |x| tight::<S, F>(simd, x);
        for (left, right) in [(0.0, 1024.0), (1.0, 1.0), (32.0, 32.0), (1024.0, 1.0), (1.0, 1024.0)] {
            for (x, y) in ring(left).into_iter().flat_map(|x| ring(right).into_iter().map(move |y| (x, y))) {
                let (product, bound) = (value(x) * value(y), size(x) * size(y) + 1.75);
                assert_is(F::loosen(F::multiply(simd, tight(x), tight(y))), product, bound);
                assert_is(F::multiply_and_loosen(simd, tight(x), tight(y)), product, bound);
                let with_addend = F::multiply_add(tight(x), F::factor(tight(y)), tight(y));
                assert_is(F::loosen(with_addend), product + value(y), bound + size(y));
            }
        }
        for x in [0.0, 1.0, 32.0].into_iter().flat_map(ring) {
            assert_is(F::loosen(F::square(tight(x))), value(x).square(), size(x) * size(x) + 1.75);
        }
    }
    in_every_form!(check);
}

#[test]
fn sums_are_exact_up_to_the_tight_bound() {
    fn check<S: Simd, F: Field<S>>(simd: S) {
        for x in ring(1024.0 / 12.0) {
            assert_is(F::sum(&[tight::<S, F>(simd, x); 12]), value(x) * Goldilocks::new(12), 1026.0);
        }
    }
    in_every_form!(check);
}

#[test]
fn any_loose_element_tightens_to_a_size_under_1_75() {
    fn check<S: Simd, F: Field<S>>(simd: S) {
        const LIMBS: [i64; 5] = [0, UNIT - 1, UNIT, (1 << 56) - UNIT, (1 << 56) - 1];
        for (a, b) in LIMBS.into_iter().flat_map(|a| LIMBS.map(|b| (a, b))) {
            let loose = Limbs(a as u64, b as u64).splat(simd);
            assert_is(F::loosen(F::tighten(loose)), value((a, b)), 1.75);
            for constant in EDGES.into_iter().chain([UNIT as u64 + 1]) {
                let sum = F::tighten_and_add(loose, Limbs::negative(constant));
                assert_is(F::loosen(sum), value((a, b)) + Goldilocks::new(constant), 1.75);
            }
        }
    }
    in_every_form!(check);
}

#[test]
fn balanced_constants_have_a_size_under_0_87() {
    for constant in EDGES.into_iter().chain(MATRIX_DIAG) {
        let Limbs(a, b) = Limbs::balanced(constant);
        assert_eq!(value((a as i64, b as i64)), Goldilocks::new(constant));
        assert!(size((a as i64, b as i64)) < 0.87);
    }
}
