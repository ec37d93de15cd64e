//! One suite that every back end must pass. `tests/browser/conformance.test.ts` runs the same vectors.

use lendwatt_devices::{Backend, Choice, cpu};
use lendwatt_engine::Work;
use lendwatt_nice::{Base, Find, Span, Tally};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde::Deserialize;

use crate::{search_all, span};

#[derive(Deserialize)]
struct Vectors {
    cases: Vec<Vector>,
}

#[derive(Deserialize)]
struct Vector {
    base: u32,
    start: String,
    size: String,
    bins: Vec<u64>,
    near_misses: Vec<(String, u32)>,
}

fn vectors() -> impl Iterator<Item = (Span, Tally)> {
    let Vectors { cases } = serde_json::from_str(include_str!("../../vectors/nice-detailed.json")).unwrap();
    cases.into_iter().map(|case| {
        let find =
            |(number, num_uniques): (String, u32)| Find { number: number.parse().unwrap(), num_uniques };
        let tally = Tally {
            bins: case.bins,
            listed: case.near_misses.into_iter().map(find).collect(),
            ..Tally::default()
        };
        (span(case.base, case.start.parse().unwrap(), case.size.parse().unwrap()), tally)
    })
}

/// Sizes on the edges of lanes, runs, samples and workgroups, and starts just short of long carries.
fn random_spans(base: Base, runner: &mut TestRunner) -> Vec<Span> {
    let (b, range) = (u128::from(base.get()), base.range());
    let edge =
        (prop::sample::select(vec![2u64, 16, 32, 64, 256, 2048]), 0..3u64).prop_map(|(at, by)| at + by - 1);
    let spans = (range.clone(), 0..range.end.ilog(b), 1..7u128, 0..600u128, prop_oneof![edge, 1..3000u64])
        .prop_map(|(near, zeros, fraction, before, size)| {
            // 2n + 1 and 6n + 6 carry at halves and sixths of a power of b.
            let round = near - near % b.pow(zeros) + b.pow(zeros) / fraction;
            Span::up_to(base, round.saturating_sub(before).clamp(range.start, range.end - 1), size).unwrap()
        });
    (0..12).map(|_| spans.new_tree(runner).unwrap().current()).collect()
}

fn cases(bases: &[Base]) -> Vec<(Span, Tally)> {
    let mut runner = TestRunner::deterministic();
    let mut spans = Vec::new();
    for &base in bases {
        let random = random_spans(base, &mut runner);
        // Every number passes this cutoff, which fills a GPU's list many times over.
        spans.push(Span::up_to(base, random[0].numbers().start, 1500).unwrap().with_cutoff(0));
        spans.push(Span::up_to(base, random[1].numbers().start, 65_537).unwrap());
        spans.extend(random);
    }
    let known = vectors().filter(|(span, _)| bases.contains(&span.base()));
    known.chain(spans.into_iter().map(|span| (span, span.search_plainly()))).collect()
}

async fn conforms(choice: Choice, cases: &[(Span, Tally)]) {
    let tallies = search_all(&choice, cases.iter().map(|&(span, _)| span)).await;
    for ((span, expected), found) in cases.iter().zip(tallies) {
        assert_eq!((&found.bins, &found.listed), (&expected.bins, &expected.listed), "{span}, {choice:?}");
        let highest = found.bins.iter().rposition(|&count| count > 0).unwrap() + 1;
        assert_eq!(found.best.unwrap().num_uniques as usize, highest, "{span}, {choice:?}");
    }
}

#[tokio::test]
async fn the_reference() {
    conforms(Choice { backend: Backend::Reference, ..Choice::default() }, &Vec::from_iter(vectors())).await;
}

#[tokio::test]
async fn every_instruction_set_of_this_cpu() {
    let cases = cases(&Vec::from_iter(Base::all()));
    for (kernel, _) in cpu::simd_levels() {
        conforms(Choice { kernel: Some(kernel.into()), threads: Some(2), ..Choice::default() }, &cases).await;
    }
}

/// The engine's first batches are small, so this is what covers many blocks of steps in each lane.
#[test]
fn long_runs_on_the_cpu() {
    for b in [40, 50, 64, 97] {
        let span = span(b, crate::base(b).range().end - 200_003, 200_003).with_cutoff(b * 3 / 4);
        let expected = span.search_plainly();
        for (kernel, level) in cpu::simd_levels() {
            assert!(Span::agree(&span.search_with_simd(level), &expected), "{span}, {kernel}");
        }
    }
}

#[cfg(feature = "wgpu")]
async fn every_kernel_conforms(choice: fn(&str) -> Choice) {
    use lendwatt_devices::gpu::{Abilities, GpuWork};

    let is_hardware = crate::has_hardware_gpu();
    let abilities =
        Abilities { workgroup_bytes: if is_hardware { 48 << 10 } else { 32 << 10 }, ..Abilities::GUARANTEED };
    let spread = [10, 17, 32, 40, 49, 50, 57, 64, 65, 97];
    let bases = Base::all().filter(|base| is_hardware || spread.contains(&base.get()));
    let cases = cases(&Vec::from_iter(bases));
    println!("{} cases on {}", cases.len(), if is_hardware { "hardware" } else { "a software GPU" });
    for kernel in Span::gpu_kernels(crate::base(40), abilities) {
        let fits = |(span, _): &&(Span, Tally)| Span::gpu_kernels(span.base(), abilities).contains(&kernel);
        conforms(choice(kernel), &Vec::from_iter(cases.iter().filter(fits).cloned())).await;
    }
}

#[cfg(feature = "wgpu")]
#[tokio::test]
async fn every_wgpu_kernel() {
    every_kernel_conforms(crate::wgpu_choice).await;
}

#[cfg(feature = "cuda")]
#[tokio::test]
#[ignore = "needs an NVIDIA card"]
async fn every_cuda_kernel() {
    every_kernel_conforms(crate::cuda_choice).await;
}

#[test]
fn known_answer_cases_are_in_range_and_list_numbers() {
    for base in Base::all() {
        let cases = Span::known_answer_cases(base);
        let listed: Vec<_> = cases.iter().map(|case| case.search_plainly().listed.len()).collect();
        // More than 256 would not fit in a GPU's list.
        assert!(listed.iter().all(|count| (1..=256).contains(count)), "{listed:?}");
        for case in cases {
            Span::new(base, case.numbers().start, case.size().into()).unwrap();
        }
    }
}
