//! The 64-bit kernels' arithmetic, at the edges where carries come that random hashes never reach.

use cubecl::prelude::*;
use kernels_u32::Shader;
use qp_poseidon_core::Goldilocks;

use super::biases::{FLIP, product_bias, square_bias};
use super::wide::field::{P, Sum, fold, multiply_add};
use super::wide::signed::field::{self as signed, Biases, SIGN, Signed};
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
    check_but_near_edges(program, 0, |_| false, expected).await;
}

/// Every case is three elements, and gives three. They are made of edge words in every way, and then at random.
/// A result may be wrong only if the right one has a word within `margin` of wrapping, or a factor `is_extreme`.
async fn check_but_near_edges(
    program: &dyn Program,
    margin: u32,
    is_extreme: fn(u128) -> bool,
    expected: impl Fn([u128; 3]) -> [u128; 3],
) {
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
        let is_factor_extreme = case[..2].iter().copied().any(is_extreme);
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
#[cfg_attr(not(target_os = "linux"), ignore = "needs a GPU with 64-bit shaders")]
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
#[cfg_attr(not(target_os = "linux"), ignore = "needs a GPU with 64-bit shaders")]
async fn the_fast_shader_is_wrong_only_where_a_word_is_about_to_wrap() {
    let gpu = adapters::open(&api(false)).await.unwrap();
    let program = gpu
        .compile(vec![Shader::new(64, exercise_loosely::expand).wgsl().unwrap()], OUTPUT_WORDS)
        .await
        .unwrap();
    let is_extreme = |factor: u128| factor >> 32 >= (1 << 32) - (1 << 10);
    check_but_near_edges(&*program, 1 << 10, is_extreme, |[a, b, c]| {
        [a * b + c, a * u128::from(OVERFLOWING) + c, 27 * a + b]
    })
    .await;
}

/// Takes its elements, and gives a × b and a² over 2^64 and then `third`, all with their words' signs flipped.
async fn check_signed(program: &dyn Program, third: impl Fn([Goldilocks; 3]) -> Goldilocks) {
    let flip = Goldilocks::new(FLIP);
    let over_radix = Goldilocks::new(P - (1 << 32));
    let is_extreme =
        |factor: u128| [0, 32].iter().all(|shift| ((factor >> shift) as u32).wrapping_add(4) < 8);
    check_but_near_edges(program, 8, is_extreme, |case| {
        let [a, b, c] = case.map(|element| Goldilocks::new(element as u64) - flip);
        [a * b * over_radix, a * a * over_radix, third([a, b, c])]
            .map(|it| (it + flip).as_canonical_u64().into())
    })
    .await;
}

fn bias(index: usize) -> u64 {
    let excess = Goldilocks::new(1 << 63) - Goldilocks::new(SIGN.into());
    [product_bias(Goldilocks::ZERO - excess), square_bias(Goldilocks::ZERO)].as_flattened()[index]
}

/// WGSL has no literal this large.
#[cube]
fn constant(#[comptime] number: u64) -> u64 {
    loose::join(comptime!(number as u32).runtime(), comptime!((number >> 32) as u32).runtime())
}

#[cube]
fn exercise_signed(input: &Array<u32>, output: &mut Array<Atomic<u32>>) {
    let at = 6 * (CUBE_POS_X * 64 + UNIT_POS) as usize;
    let biases = Biases {
        bottom: constant(comptime!(bias(0))),
        top: constant(comptime!(bias(1))),
        cross: constant(comptime!(1u64 << 63)),
        half_cross_of_square: constant(comptime!(bias(2))),
        after_square: constant(comptime!(bias(3))),
    };
    let a = Signed { low: input[at] ^ SIGN, high: input[at + 1] ^ SIGN };
    let b = Signed { low: input[at + 2] ^ SIGN, high: input[at + 3] ^ SIGN };
    let lost = biases.cross + loose::widen(SIGN.runtime());
    store_flipped(output, at, signed::multiply(a, b, biases));
    store_flipped(output, at + 2, signed::square(a, biases));
    store_flipped(output, at + 4, signed::scale_and_add(a, biases.cross, lost, OVERFLOWING));
}

#[cube]
fn store_flipped(output: &mut Array<Atomic<u32>>, at: usize, x: Signed) {
    output[at].store(x.low ^ SIGN);
    output[at + 1].store(x.high ^ SIGN);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a GPU with 64-bit shaders")]
async fn the_signed_shader_is_wrong_only_where_a_word_is_about_to_wrap() {
    let gpu = adapters::open(&api(false)).await.unwrap();
    let shader = Shader::new(64, exercise_signed::expand);
    let program = gpu.compile(vec![shader.wgsl().unwrap()], OUTPUT_WORDS).await.unwrap();
    check_signed(&*program, |[a, ..]| a * Goldilocks::new(OVERFLOWING)).await;
}

#[cfg(feature = "cuda")]
async fn compile_cuda(arithmetic: &str, body: &str) -> std::rc::Rc<dyn Program> {
    use lendwatt_devices::cuda::{Cuda, Source};

    let opening = r#"extern "C" __global__ void exercise(const u64 *input, u64 *output) {
        u32 at = 3 * (blockIdx.x * 64 + threadIdx.x);
        u64 a = input[at], b = input[at + 1], c = input[at + 2];"#;
    let text = [include_str!("cuda/words.cu"), arithmetic, opening, body, "}"].join("\n");
    let source = Source { text, entry: "exercise", threads: 64, blocks: 1, ..Source::default() };
    let cuda = Cuda::open(&api(true), Default::default(), None).await.unwrap();
    cuda.compile(source, OUTPUT_WORDS).await.unwrap()
}

#[cfg(feature = "cuda")]
#[tokio::test]
#[ignore = "needs an NVIDIA card"]
async fn the_signed_cuda_form_is_wrong_only_where_a_word_is_about_to_wrap() {
    let body = "
        output[at] = flipped(multiply(flipped(a), flipped(b)));
        output[at + 1] = flipped(square(flipped(a)));
        output[at + 2] = flipped(add_and_fold(sum_of(widen(a), widen(b), widen(c)), twice(with_top(c, SIGN / 2))));";
    let program = compile_cuda(include_str!("cuda/tensor/signed.cu"), body).await;
    check_signed(&*program, |[a, b, c]| {
        a + b + c * Goldilocks::new(3) + Goldilocks::new(FLIP) * Goldilocks::new(4)
    })
    .await;
}

#[cfg(feature = "cuda")]
#[tokio::test]
#[ignore = "needs an NVIDIA card"]
async fn the_exact_cuda_form_is_exact() {
    let body = "
        output[at] = multiply_add<true>(a, b, c);
        output[at + 1] = multiply<true>(square<true>(a), b);
        output[at + 2] = fold<true>(twice(a) + widen(b) + widen(c));";
    let program = compile_cuda(include_str!("cuda/field.cu"), body).await;
    check(&*program, |[a, b, c]| [a * b + c, a * a % u128::from(P) * b, 2 * a + b + c]).await;
}
