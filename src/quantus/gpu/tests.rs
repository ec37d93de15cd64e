//! The 64-bit kernels' arithmetic, at the edges where carries come that random hashes never reach.

use cubecl::prelude::*;
use kernels_u32::Shader;

use super::wide::field::{P, Sum, fold, multiply_add};
use super::wide::{Shape, VARIANTS, loose};
use lendwatt_devices::cards::{CardApi, Inventory};
use lendwatt_devices::gpu::{Dispatch, Program, adapters};
use lendwatt_devices::{Backend, Choice};

const WORDS: [u32; 5] = [0, 1, 1 << 31, u32::MAX - 1, u32::MAX];
/// Both its columns can overflow.
const OVERFLOWING: u64 = 0x9964_f570_e718_8037;
const CASES: usize = 16_384;
const OUTPUT_WORDS: usize = 6 * CASES;

fn api(is_cuda: bool) -> CardApi {
    let choice = Choice { allow_software: true, ..Choice::default() };
    let cards = choice.cards(Inventory::of_this_machine()).unwrap().concat();
    cards.into_iter().flat_map(|card| card.apis).find(|it| (it.backend == Backend::Cuda) == is_cuda).unwrap()
}

async fn check(program: &dyn Program, expected: impl Fn([u128; 3]) -> [u128; 3]) {
    check_but_near_edges(program, 0, expected).await;
}

/// Every case is three elements, and gives three. They are made of edge words in every way, and then at random.
/// A result may be wrong only if the right one, or an element of the case, has a word within `margin` of wrapping.
async fn check_but_near_edges(program: &dyn Program, margin: u32, expected: impl Fn([u128; 3]) -> [u128; 3]) {
    let mut random = fastrand::Rng::with_seed(5);
    let word = |at: usize| match at / 6 {
        case @ ..15_625 => WORDS[case / 5usize.pow(at as u32 % 6) % 5],
        _ => random.u32(..),
    };
    let input = Vec::from_iter((0..6 * CASES).map(word));
    let output = program
        .run(&[Dispatch { input: input.clone(), table: None, workgroups: vec![CASES as u32 / 64] }])
        .await
        .unwrap();
    let elements =
        |words: &[u32]| [0, 2, 4].map(|at| u128::from(words[at]) | u128::from(words[at + 1]) << 32);
    let reduced = |values: [u128; 3]| values.map(|value| value % u128::from(P));
    for (case, found) in input.chunks(6).map(elements).zip(output.chunks(6).map(elements)) {
        let is_near =
            |value: u128| [0, 32].map(|shift| ((value >> shift) as u32).wrapping_add(margin) < 2 * margin);
        let is_factor_extreme = case[..2].iter().any(|&factor| is_near(factor)[1] && factor >> 63 == 1);
        for (found, right) in reduced(found).into_iter().zip(reduced(expected(case))) {
            assert!(found == right || is_near(right).contains(&true) || is_factor_extreme, "{case:x?}");
        }
    }
}

#[cube]
fn exercise(input: &Array<u32>, output: &mut Array<Atomic<u32>>, #[comptime] shape: Shape) {
    let at = 6 * (CUBE_POS_X * 64 + UNIT_POS) as usize;
    let mut values = Array::<u64>::new(3usize);
    #[unroll]
    for index in 0..3usize {
        values[index] =
            u64::cast_from(input[at + 2 * index]) | u64::cast_from(input[at + 2 * index + 1]) << 32;
    }
    let mut results = Array::<u64>::new(3usize);
    results[0] = multiply_add(values[0], values[1], values[2], shape);
    results[1] = multiply_add(values[0], values[1], 0u64, shape);
    results[2] = fold(Sum { low: values[0] >> 2, high: values[1] >> 2 });
    #[unroll]
    for index in 0..3usize {
        output[at + 2 * index].store(u32::cast_from(results[index]));
        output[at + 2 * index + 1].store(u32::cast_from(results[index] >> 32));
    }
}

#[tokio::test]
async fn the_64_bit_shaders_are_exact() {
    let gpu = adapters::open(&api(false)).await.unwrap();
    for (_, shape) in VARIANTS {
        let shader = Shader::new(64, |scope, input, output| exercise::expand(scope, input, output, shape));
        let program = gpu.compile(vec![shader.wgsl().unwrap()], OUTPUT_WORDS).await.unwrap();
        check(&*program, |[a, b, c]| [a * b + c, a * b, (a >> 2) + (b >> 2 << 32)]).await;
    }
}

#[cube]
fn exercise_loosely(input: &Array<u32>, output: &mut Array<Atomic<u32>>) {
    let at = 6 * (CUBE_POS_X * 64 + UNIT_POS) as usize;
    let a = loose::join(input[at], input[at + 1]);
    let b = loose::join(input[at + 2], input[at + 3]);
    let c = loose::join(input[at + 4], input[at + 5]);
    let mut results = Array::<u64>::new(3usize);
    results[0] = loose::multiply_add(a, b, loose::low(c), loose::high(c));
    results[1] = loose::scale_and_add(a, c, OVERFLOWING);
    results[2] = loose::fold(a * 27 + b, loose::estimate(a) * 27 + loose::estimate(b), 28u32);
    #[unroll]
    for index in 0..3usize {
        output[at + 2 * index].store(loose::low(results[index]));
        output[at + 2 * index + 1].store(loose::high(results[index]));
    }
}

#[tokio::test]
async fn the_fast_shader_is_wrong_only_where_a_word_is_about_to_wrap() {
    let gpu = adapters::open(&api(false)).await.unwrap();
    let program = gpu
        .compile(vec![Shader::new(64, exercise_loosely::expand).wgsl().unwrap()], OUTPUT_WORDS)
        .await
        .unwrap();
    check_but_near_edges(&*program, 1 << 10, |[a, b, c]| {
        [a * b + c, a * u128::from(OVERFLOWING) + c, 27 * a + b]
    })
    .await;
}

#[cfg(feature = "cuda")]
#[tokio::test]
#[ignore = "needs an NVIDIA card"]
async fn the_exact_cuda_form_is_exact() {
    use lendwatt_devices::cuda::{Cuda, Source};

    let exercise = r#"
        extern "C" __global__ void exercise(const u64 *input, u64 *output) {
            u32 at = 3 * (blockIdx.x * 64 + threadIdx.x);
            u64 a = input[at], b = input[at + 1], c = input[at + 2];
            output[at] = multiply_add<true>(a, b, c);
            output[at + 1] = multiply<true>(square<true>(a), b);
            output[at + 2] = fold<true>(twice(a) + widen(b) + widen(c));
        }"#;
    let text = [include_str!("cuda/field.cu"), exercise].concat();
    let source = Source { text, entry: "exercise", threads: 64, blocks: 1, shared_bytes: 0 };
    let cuda = Cuda::open(&api(true), Default::default(), None).await.unwrap();
    let program = cuda.compile(source, OUTPUT_WORDS).await.unwrap();
    check(&*program, |[a, b, c]| [a * b + c, a * a % u128::from(P) * b, 2 * a + b + c]).await;
}
