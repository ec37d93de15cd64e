//! The field's functions on a real WebGPU device, with limbs at the ends of their bounds.

use cubecl::prelude::*;

use super::field::{
    Element, canonical, element, multiply, shorten, shorten_by_wrapping, shorten_three, square, tighten,
    times_diagonal,
};
use super::{LANES, Plan, VARIANTS};

const P: i128 = (1 << 64) - (1 << 32) + 1;
const TIGHT: [i32; 2] = [-128, (1 << 24) + 128];
const SHORT: [[i32; 2]; 4] =
    [[0, 0xff_ffff], [0, 0xff_ffff], [-(37 << 24) / 100, 137 * ((1 << 24) / 100)], [0, 0]];
const LOOSE: i32 = 145 * ((1 << 30) / 100);
const CASES: usize = 64 * 256;
const RESULTS: usize = 11;

#[cube]
pub fn read(input: &Array<u32>, at: usize) -> Element {
    element(
        i32::reinterpret(input[at]),
        i32::reinterpret(input[at + 1]),
        i32::reinterpret(input[at + 2]),
        i32::reinterpret(input[at + 3]),
    )
}

#[cube]
pub fn write(output: &mut Array<Atomic<u32>>, at: usize, x: Element) {
    #[unroll]
    for limb in 0..4usize {
        output[at + limb].store(u32::reinterpret(x[limb]));
    }
}

#[cube]
fn exercise(input: &Array<u32>, output: &mut Array<Atomic<u32>>, #[comptime] plan: Plan) {
    let case = (CUBE_POS_X * 64 + UNIT_POS) as usize;
    let (a, b, loose) = (read(input, 12 * case), read(input, 12 * case + 4), read(input, 12 * case + 8));
    let at = 4 * RESULTS * case;
    write(output, at, multiply(a, b, plan.arithmetic));
    write(output, at + 4, square(a, plan.arithmetic));
    write(output, at + 8, tighten(loose));
    #[unroll]
    for lane in 0..3usize {
        write(output, at + 12 + 4 * lane, times_diagonal(a, b, lane, plan));
    }
    write(output, at + 28, shorten(loose, false));
    write(output, at + 32, shorten(element(loose[0], loose[1], loose[2], loose[3] >> 12), true));
    write(output, at + 36, shorten_by_wrapping(loose));
    write(output, at + 40, shorten_three(loose));
    let words = canonical(loose);
    output[at + 24].store(words.low);
    output[at + 25].store(words.high);
}

fn value(limbs: &[i32]) -> i128 {
    limbs.iter().rev().fold(0, |value, &limb| (value << 24) + i128::from(limb)).rem_euclid(P)
}

fn product(a: i128, b: i128) -> i128 {
    (a as u128 * b as u128 % P as u128) as i128
}

/// Every corner of the two short factors, then seeded mixtures of edges and anything.
fn inputs() -> Vec<i32> {
    let mut random = fastrand::Rng::with_seed(24);
    let mut words = Vec::new();
    for case in 0..CASES {
        words.extend((0..8).zip(SHORT.repeat(2)).map(|(limb, [least, most])| match random.u8(..4) {
            _ if case < 256 => [least, most][case >> limb & 1],
            0 => random.choice([least, most, -1, 0, 1, 0xfff, most - 1]).unwrap().clamp(least, most),
            _ => random.i32(least..=most),
        }));
        // Values around the multiples of p and of 2^64 are where reducing goes wrong.
        let round = random.choice([P, 1 << 64]).unwrap() * random.i128(-3..300) + random.i128(-2..3);
        let near = [round & 0xff_ffff, round >> 24 & 0xff_ffff, round >> 48 & 0xff_ffff, round >> 72];
        words.extend(near.map(|limb| match case % 3 {
            0 => limb as i32,
            1 => random.choice([-LOOSE, LOOSE, -1, 0]).unwrap(),
            _ => random.i32(-LOOSE..LOOSE),
        }));
    }
    words
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a GPU")]
async fn arithmetic_is_exact_and_keeps_its_bounds() {
    // The largest constants of each sign, and a mixture.
    let mut diagonal = [[[1 << 23, 1 << 23, 1 << 16]; 3]; LANES];
    diagonal[1] = [[-(1 << 23), -(1 << 23), 0]; 3];
    diagonal[2] = [[0x7f_ffff, -0x7f_ffff, 1], [-1, 0x55_5555, 0], [0x12_3457, -0x80_0000, 0xfff]];
    let input = inputs();

    for (name, arithmetic) in VARIANTS {
        let plan = Plan { arithmetic, on_line: false, slopes: [0; LANES], diagonal };
        let shader =
            crate::Shader::new(64, |scope, input, output| exercise::expand(scope, input, output, plan));
        let output = crate::test_gpu::run(shader, CASES / 64, &input, 4 * RESULTS * CASES).await;

        for (case, results) in input.chunks(12).zip(output.chunks(4 * RESULTS)) {
            let [a, b, loose] = [0, 4, 8].map(|at| value(&case[at..at + 4]));
            let results = Vec::from_iter(results.chunks(4));
            let narrow = value(&[case[8], case[9], case[10], case[11] >> 12]);
            for (at, expected, bounds) in [
                (0, product(a, b), [[-LOOSE, LOOSE]; 4]),
                (1, product(a, a), [[-LOOSE, LOOSE]; 4]),
                (2, loose, [TIGHT; 4]),
                (7, loose, SHORT),
                (8, narrow, SHORT),
                (9, loose, SHORT),
                (10, value(&case[8..11]), SHORT),
            ] {
                assert_eq!(value(results[at]), expected, "{name}, {at}: {case:?}");
                let is_within = |(limb, [least, most]): (&i32, [i32; 2])| (least..=most).contains(limb);
                assert!(results[at].iter().zip(bounds).all(is_within), "{name}, {at}: {case:?}");
            }
            for (result, shifts) in results[3..6].iter().zip(diagonal) {
                let terms =
                    case.iter().zip(shifts).map(|(&limb, constant)| i128::from(limb) * value(&constant));
                assert_eq!(value(result), (terms.sum::<i128>() + b).rem_euclid(P), "{name}: {case:?}");
                assert!(result[3].abs() < 1 << 19, "{name}: {case:?}");
                assert!(
                    result.iter().all(|limb| limb.unsigned_abs() < (1 << 30) / 5 * 6 + (1 << 25)),
                    "{name}: {case:?}"
                );
            }
            let [low, high] = [0, 1].map(|word| i128::from(results[6][word] as u32));
            assert_eq!(high << 32 | low, loose, "{name}: {case:?}");
        }
    }
}
