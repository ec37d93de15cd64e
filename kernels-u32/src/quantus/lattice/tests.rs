//! How large each lane's limbs can grow with Poseidon2's constants, and the arithmetic on a device at those bounds.

use std::array::from_fn;

use cubecl::prelude::*;
use qp_poseidon_core::poseidon2::MATRIX_DIAG;

use super::{P, STEPS, constant, coordinates, reduce, scale_and_add, to_element, unreduced};
use crate::quantus::tests::{read, write};
use crate::quantus::{Arithmetic, LANES, Plan};

const CASES: usize = 64 * 32;
/// Of a short element in these limbs, and eleven lanes of up to two steps.
const LARGEST_SUM: [i32; 3] =
    [(1 << 24) + 22 * (1 << 21), (1 << 27) + 22 * (1 << 21), 137 * ((1 << 30) / 100) + 22 * (1 << 22)];

fn plan() -> Plan {
    let limbs = |value: u64| [0, 24, 48].map(|shift| (value >> shift & 0xff_ffff) as i32);
    let diagonal = MATRIX_DIAG.map(|value| [limbs(value), [0; 3], [0; 3]]);
    Plan { arithmetic: Arithmetic::Lattice, on_line: false, slopes: [0; LANES], diagonal }
}

/// The most that rounding to the nearest f32 changes a number up to this size.
fn rounding_error(size: f64) -> f64 {
    (size.log2().floor() - 24.0).exp2()
}

/// From bounds on a lane's limbs, those after one more round. No product is taken to be fused.
fn bounds_after_round(lane: usize, bounds: [f64; 3]) -> [f64; 3] {
    let rows: [[f64; 3]; 3] = from_fn(|factor_limb| coordinates(constant(plan(), lane, factor_limb)));
    let sum_error = 1.0 / 2048.0;
    let errors: [f64; 3] = from_fn(|limb| {
        // Room for the sum, and for the errors so far.
        let mut size = 1024.0 * STEPS[limb];
        let mut error = 0.0;
        for (row, bound) in rows.iter().zip(bounds) {
            let product = bound * row[limb].abs();
            size += product;
            error += bound * (f64::from(row[limb] as f32) - row[limb]).abs() + rounding_error(product);
        }
        assert!(size / STEPS[limb] < f64::from(1 << 22), "lane {lane}, limb {limb}");
        (error + 3.0 * rounding_error(size)) / STEPS[limb] + sum_error + 0.5
    });
    [
        errors[0] * STEPS[0] + errors[2],
        errors[1] * STEPS[1] + errors[0] + errors[2] * 2048.0,
        errors[2] * STEPS[2] + errors[1],
    ]
}

/// Bounds that no round exceeds. They begin at what a lane has when it is first reduced.
fn lasting_bounds(lane: usize) -> [f64; 3] {
    let mut bounds = STEPS.map(|step| 0.51 * step);
    loop {
        let next = bounds_after_round(lane, bounds);
        if next.iter().zip(bounds).all(|(&next, bound)| next <= bound) {
            return bounds;
        }
        bounds = from_fn(|limb| bounds[limb].max(next[limb].ceil()));
    }
}

#[test]
fn no_lanes_limbs_outgrow_what_can_be_rounded() {
    for lane in 1..LANES {
        assert!(lasting_bounds(lane).iter().zip(STEPS).all(|(&bound, step)| bound < 2.0 * step));
    }
}

/// A case is the sum and then eleven lanes. It gives the sum reduced, those lanes a round later, and the sum in 24-bit limbs.
#[cube]
fn exercise(input: &Array<u32>, output: &mut Array<Atomic<u32>>, #[comptime] plan: Plan) {
    let case = (CUBE_POS_X * 64 + UNIT_POS) as usize;
    let sum = read(input, 4 * LANES * case);
    let at = comptime!(4 * (LANES + 1)) * case;
    write(output, at, reduce(unreduced(sum)));
    #[unroll]
    for lane in 1..LANES {
        let x = read(input, 4 * (LANES * case + lane));
        write(output, at + 4 * lane, scale_and_add(x, unreduced(sum), lane, plan));
    }
    write(output, at + 4 * LANES, to_element(sum));
}

fn value(limbs: &[i32], width: u32) -> u128 {
    limbs.iter().rev().fold(0, |value, &limb| (value << width) + i128::from(limb)).rem_euclid(P) as u128
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a GPU")]
async fn products_by_constants_are_exact_and_keep_their_bounds() {
    let bounds_of =
        |lane| if lane == 0 { LARGEST_SUM } else { lasting_bounds(lane).map(|bound| bound as i32) };
    let bounds: [[i32; 3]; LANES] = from_fn(bounds_of);
    let mut random = fastrand::Rng::with_seed(21);
    let mut input = Vec::new();
    for [first, second, third] in bounds.repeat(CASES) {
        input.extend([first, second, third, 0].map(|most| {
            let anything = random.i32(-most..=most);
            random.choice([-most, most, anything]).unwrap()
        }));
    }
    let shader =
        crate::Shader::new(64, |scope, input, output| exercise::expand(scope, input, output, plan()));
    let output = crate::test_gpu::run(shader, CASES / 64, &input, 4 * (LANES + 1) * CASES).await;

    for (case, results) in input.chunks(4 * LANES).zip(output.chunks(4 * (LANES + 1))) {
        let lanes = Vec::from_iter(case.chunks(4));
        let results = Vec::from_iter(results.chunks(4));
        let sum = value(lanes[0], 21);
        assert_eq!((value(results[0], 21), value(results[LANES], 24)), (sum, sum), "{case:?}");
        assert!(
            results[0].iter().zip(STEPS).all(|(&limb, step)| f64::from(limb).abs() <= 0.51 * step),
            "{case:?}"
        );
        for lane in 1..LANES {
            let expected = (value(lanes[lane], 21) * u128::from(MATRIX_DIAG[lane]) + sum) % P as u128;
            assert_eq!(value(results[lane], 21), expected, "lane {lane}: {case:?}");
            let is_within = results[lane].iter().zip(bounds[lane]).all(|(limb, most)| limb.abs() <= most);
            assert!(is_within, "lane {lane}: {case:?}");
        }
    }
}
