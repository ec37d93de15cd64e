//! The host's half of the GPU kernels, whose buffers are laid out in `kernels-u32/src/quantus/buffers.rs`.

#[cfg(not(target_arch = "wasm32"))]
mod biases;
#[cfg(not(target_arch = "wasm32"))]
mod constants;
#[cfg(feature = "cuda")]
mod cuda;
mod tables;
#[cfg(test)]
mod tests;
#[cfg(not(target_arch = "wasm32"))]
mod wide;

use kernels_u32::Shader;
use kernels_u32::quantus::buffers::{input, output};
use kernels_u32::quantus::{self as kernel, Plan, SAMPLE_SIZE, VARIANTS};

use super::{Span, SpanFindings, Walk};
use lendwatt_devices::gpu::{Abilities, Dispatch, GpuWork};
use lendwatt_engine::{Batch, Outcome, Work};
use tables::{DIAGONAL, limbs, round_constants};

const CUDA_BLACKWELL: &str = "cuda-blackwell";
const CUDA_HOPPER: &str = "cuda-hopper";
const CUDA_TENSOR: &str = "cuda-tensor";
const CUDA_FAST: &str = "cuda-fast";
const CUDA_EXACT: &str = "cuda-exact";

impl GpuWork for Span {
    const PER_WORKGROUP: u64 = kernel::NONCES_PER_WORKGROUP as u64;
    const MAX_BATCH: u64 = kernel::MAX_NONCES as u64;
    /// Whatever is queued delays a new job.
    const BATCHES_PER_READBACK: usize = 1;

    fn output_words(_: Walk) -> usize {
        output::WORDS
    }

    #[cfg_attr(target_arch = "wasm32", expect(unused_variables, reason = "a browser has only exact kernels"))]
    fn gpu_kernels(walk: Walk, abilities: Abilities) -> Vec<&'static str> {
        let narrow = VARIANTS.map(|(name, _)| name);
        match abilities.has_u64 {
            #[cfg(not(target_arch = "wasm32"))]
            true => wide::kernels(walk).chain(narrow).collect(),
            _ => narrow.into(),
        }
    }

    fn exact_form(kernel: &str) -> Option<&'static str> {
        match kernel {
            CUDA_BLACKWELL | CUDA_HOPPER | CUDA_TENSOR | CUDA_FAST => Some(CUDA_EXACT),
            #[cfg(not(target_arch = "wasm32"))]
            wide::SIGNED | wide::FAST => Some(wide::VARIANTS[0].0),
            _ => None,
        }
    }

    fn shader(walk: Walk, kernel: &str) -> Option<Shader> {
        #[cfg(not(target_arch = "wasm32"))]
        if let Some(shader) = wide::shader(walk, kernel) {
            return Some(shader);
        }
        let (_, arithmetic) = VARIANTS.into_iter().find(|&(name, _)| name == kernel)?;
        let on_line = walk == Walk::Line;
        Some(kernel::shader(Plan { arithmetic, on_line, slopes: walk.slopes(), diagonal: *DIAGONAL }))
    }

    fn encode(batch: &Batch<Self>) -> Vec<Dispatch> {
        let mut words = vec![0; input::WORDS];
        let Span { header, walk, origin, first, .. } = batch.work;
        let target = batch.work.top_of_target();
        words[input::SIZE] = batch.work.size() as u32;
        words[input::COUNTER] = walk.counter(&origin, first);
        words[input::TARGET..][..2].copy_from_slice(&[(target >> 32) as u32, target as u32]);
        words[input::SAMPLE] = batch.sample_at as u32 / SAMPLE_SIZE;
        words[input::ON_LINE] = (walk == Walk::Line).into();
        let elements = [&walk.opening_state(&header, &origin, first)[..], &round_constants()].concat();
        let narrow = elements.iter().flat_map(|&element| limbs(element)).map(|limb| limb as u32);
        let wide = elements.iter().flat_map(|&element| [element as u32, (element >> 32) as u32]);
        for (word, value) in words[input::OPENING_STATE..].iter_mut().zip(narrow.chain(wide)) {
            *word = value;
        }
        let table = cfg_select! {
            target_arch = "wasm32" => None,
            _ => Some(wide::TABLE.clone()),
        };
        vec![Dispatch::of(&batch.work, words, table)]
    }

    fn decode(batch: &Batch<Self>, words: &[u32]) -> Outcome<Self> {
        let passed = words[output::LISTED] as usize;
        let mut listed: Vec<u64> =
            words[output::LIST..].iter().take(passed).map(|&offset| offset.into()).collect();
        listed.sort();
        // An offset outside the batch makes the count wrong, so that verification fails.
        let is_sane = listed.last().is_none_or(|&last| last < batch.work.size());
        let found = |offsets: &std::ops::Range<u64>, hashes, checksum| SpanFindings {
            hashes,
            checksum,
            candidates: listed
                .iter()
                .filter(|at| offsets.contains(at))
                .map(|&at| batch.work.nonce(at))
                .collect(),
        };

        let hashes = if is_sane { words[output::HASHES].into() } else { 0 };
        let sample = batch.sample(SAMPLE_SIZE.into());
        let sample_found = found(&sample, sample.end - sample.start, words[output::SAMPLE_CHECKSUM]);
        let truncated = passed > output::LIST_CAPACITY;
        Outcome {
            findings: found(&(0..batch.work.size()), hashes, words[output::CHECKSUM]),
            truncated,
            sample: (!truncated).then(|| (batch.work.slice(sample), sample_found)),
        }
    }
}
