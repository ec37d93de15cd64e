//! One suite that every back end must pass. `tests/browser/conformance.test.ts` runs the same vectors.

use std::collections::HashSet;

use lendwatt_devices::{Backend, Choice, cpu};
use lendwatt_engine::Work;
use lendwatt_quantus::{Bytes, Difficulty, Header, Nonce, Span, Target, hash};
use ruint::aliases::U512;
use serde::Deserialize;

use crate::search_all;

#[derive(Deserialize)]
struct Vectors {
    cases: Vec<Vector>,
}

#[derive(Deserialize)]
struct Vector {
    header: Header,
    nonce: Nonce,
    hash: Bytes<64>,
    count: u64,
    difficulty: Difficulty,
    hit_offsets: Vec<u64>,
}

fn vectors() -> Vec<Vector> {
    serde_json::from_str::<Vectors>(include_str!("../../vectors/quantus.json")).unwrap().cases
}

/// Each span with its hits.
fn cases() -> Vec<(Span, Vec<Nonce>)> {
    let mut cases = Vec::new();
    for Vector { header, nonce, hash, count, difficulty, hit_offsets } in vectors() {
        let span = Span::for_scan(header, difficulty, nonce, count).unwrap();
        cases.push((span, hit_offsets.into_iter().map(|offset| span.nonce(offset)).collect()));

        // A hash equal to the target is a candidate but no hit, and hides none of the others.
        let just_above = Bytes((U512::from_be_bytes(hash.0) + U512::ONE).to_be_bytes());
        cases.push((Span::consecutive(header, Target(just_above), nonce, 1).unwrap(), vec![nonce]));
        cases.push(by_reference(
            Span::consecutive(header, Target(hash), nonce, 40).unwrap(),
            &header,
            Target(hash),
        ));
        assert!(!cases.last().unwrap().1.contains(&nonce));
    }

    let mut random = fastrand::Rng::with_seed(3);
    let (header, prefix) = (Bytes([(); 32].map(|()| random.u8(..))), Bytes([(); 24].map(|()| random.u8(..))));
    let end_of_line = 1 << 27;
    let anywhere = random.u64(..Span::MAX_SIZE - 1000);
    // At difficulty 1 every nonce is a hit, which fills a GPU's list several times over.
    for (difficulty, offsets) in [
        (8, 0..129),
        (8, (1 << 24) - 64..(1 << 24) + 63),
        (8, end_of_line - 100..end_of_line + 100),
        (8, Span::MAX_SIZE - 17..Span::MAX_SIZE),
        (1, anywhere..anywhere + 2000),
    ] {
        let target = Difficulty::at_least_one(difficulty).target();
        cases.push(by_reference(Span::on_line(header, target, &prefix, 5).slice(offsets), &header, target));
    }
    cases
}

fn by_reference(span: Span, header: &Header, target: Target) -> (Span, Vec<Nonce>) {
    let nonces = (0..span.size()).map(|offset| span.nonce(offset));
    let mut hits =
        Vec::from_iter(nonces.filter(|nonce| U512::from_be_bytes(target.0.0) > hash(header, nonce)));
    hits.sort();
    (span, hits)
}

async fn conforms(choice: Choice) {
    let cases = cases();
    let findings_list = search_all(&choice, cases.iter().map(|&(span, _)| span)).await;
    for ((span, hits), found) in cases.into_iter().zip(findings_list) {
        assert_eq!(
            (found.hashes, found.checksum),
            (span.size(), span.search_plainly().checksum),
            "{span:?}, {choice:?}"
        );
        assert_eq!(span.hits(found), hits, "{span:?}, {choice:?}");
    }
}

#[tokio::test]
async fn the_reference() {
    for vector in vectors() {
        assert_eq!(hash(&vector.header, &vector.nonce), U512::from_be_bytes(vector.hash.0));
    }
    conforms(Choice { backend: Backend::Reference, ..Choice::default() }).await;
}

#[tokio::test]
async fn every_instruction_set_of_this_cpu() {
    for (kernel, level) in cpu::simd_levels() {
        conforms(Choice { kernel: Some(kernel.into()), threads: Some(2), ..Choice::default() }).await;
        // The engine ends batches where a counter wraps, but the kernel does not depend on that.
        assert!(cases().iter().all(|(span, _)| span.search_with_simd(level) == span.search_plainly()));
    }
}

#[cfg(feature = "wgpu")]
fn wgpu_choices() -> impl Iterator<Item = Choice> {
    use lendwatt_devices::gpu::{Abilities, GpuWork};

    let abilities = Abilities::UNLIMITED;
    Span::gpu_kernels(lendwatt_quantus::Walk::Consecutive, abilities).into_iter().map(crate::wgpu_choice)
}

#[cfg(feature = "wgpu")]
#[tokio::test]
async fn every_wgpu_kernel() {
    for choice in wgpu_choices() {
        conforms(choice).await;
    }
}

#[cfg(feature = "wgpu")]
#[tokio::test]
async fn a_long_search_finds_the_same_through_wgpu_as_on_the_cpu() {
    long_search_agrees(wgpu_choices()).await;
}

#[cfg(feature = "cuda")]
#[tokio::test]
#[ignore = "needs an NVIDIA card"]
async fn the_exact_cuda_kernel() {
    conforms(crate::cuda_choice("cuda-exact")).await;
    long_search_agrees([crate::cuda_choice("cuda-exact")]).await;
}

/// The checksum covers every hash, and on hardware there are 2e8 of them.
#[cfg(feature = "wgpu")]
async fn long_search_agrees(choices: impl IntoIterator<Item = Choice>) {
    let size = if crate::has_hardware_gpu() { 100_000_000 } else { 50_000 };
    let (header, target) = (vectors()[4].header, Difficulty::at_least_one(5000).target());
    let near_wrap = Nonce::from_number(&format!("{:x}", (1u128 << 64) - u128::from(size / 2))).unwrap();
    let spans = [
        Span::consecutive(header, target, near_wrap, size).unwrap(),
        Span::on_line(header, target, &Bytes([9; 24]), 1).slice((1 << 27) - size / 2..(1 << 27) + size / 2),
    ];
    let summaries = async |choice: &Choice| {
        let findings_list = spans.iter().zip(search_all(choice, spans).await);
        Vec::from_iter(findings_list.map(|(span, found)| (found.hashes, found.checksum, span.hits(found))))
    };
    let expected = summaries(&Choice { backend: Backend::Cpu, ..Choice::default() }).await;
    println!("{:?} hits in {size} nonces each", [expected[0].2.len(), expected[1].2.len()]);
    assert!(expected.iter().all(|(.., hits)| !hits.is_empty()));
    for choice in choices {
        assert!(summaries(&choice).await == expected, "{choice:?}");
    }
}

#[test]
fn the_line_never_repeats_a_nonce_and_keeps_the_prefix() {
    let (prefix, target) = (Bytes([0xab; 24]), Difficulty::at_least_one(1).target());
    let mut seen = HashSet::new();
    for number in [0, 1, u32::MAX] {
        let span = Span::on_line(Bytes([0; 32]), target, &prefix, number);
        for offset in (0..59).flat_map(|bit| [(4 << bit >> 2) - 1, 1 << bit]).collect::<HashSet<u64>>() {
            assert!(span.nonce(offset).0.starts_with(&prefix.0) && seen.insert(span.nonce(offset)));
        }
    }
}
