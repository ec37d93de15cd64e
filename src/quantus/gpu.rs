//! The host's half of the GPU kernel, whose buffers are laid out in `kernels-u32/src/quantus/buffers.rs`.

use kernels_u32::quantus::buffers::{input, output};
use kernels_u32::quantus::{self as kernel, Plan, SAMPLE_SIZE, VARIANTS};

use super::constants::{DIAGONAL, limbs, round_constants};
use super::{Haul, Span, Walk};
use crate::backend::gpu::GpuWork;
use crate::engine::{Batch, Outcome, Work};

impl GpuWork for Span {
    const PER_WORKGROUP: u64 = kernel::NONCES_PER_WORKGROUP as u64;
    const MAX_BATCH: u64 = kernel::MAX_NONCES as u64;
    /// Whatever is queued delays a new job.
    const BATCHES_PER_READBACK: usize = 1;
    const INPUT_WORDS: usize = input::WORDS;
    const OUTPUT_WORDS: usize = output::WORDS;

    fn gpu_kernels(_: Walk, _workgroup_bytes: u32) -> Vec<&'static str> {
        VARIANTS.map(|(name, _)| name).into()
    }

    fn wgsl(walk: Walk, name: &str) -> Result<String, String> {
        let (_, arithmetic) =
            VARIANTS.into_iter().find(|&(known, _)| known == name).ok_or("there is no such kernel")?;
        let plan =
            Plan { arithmetic, on_line: walk == Walk::Line, slopes: walk.slopes(), diagonal: *DIAGONAL };
        kernel::wgsl(plan).map_err(|error| error.to_string())
    }

    fn encode(batch: &Batch<Self>, words: &mut [u32]) {
        let Span { header, walk, origin, first, .. } = batch.work;
        let target = batch.work.top_of_target();
        words[input::SIZE] = batch.work.size() as u32;
        words[input::COUNTER] = walk.counter(&origin, first);
        words[input::TARGET..][..2].copy_from_slice(&[(target >> 32) as u32, target as u32]);
        words[input::SAMPLE] = batch.sample_at as u32 / SAMPLE_SIZE;
        let state = walk.opening_state(&header, &origin, first);
        let elements = state.into_iter().chain(round_constants());
        for (word, limb) in words[input::OPENING_STATE..].iter_mut().zip(elements.flat_map(limbs)) {
            *word = limb as u32;
        }
    }

    fn decode(batch: &Batch<Self>, words: &[u32]) -> Outcome<Self> {
        let passed = words[output::LISTED] as usize;
        let mut listed: Vec<u64> =
            words[output::LIST..].iter().take(passed).map(|&offset| offset.into()).collect();
        listed.sort();
        // An offset outside the batch makes the count wrong, so that verification fails.
        let is_sane = listed.last().is_none_or(|&last| last < batch.work.size());
        let haul = |offsets: &std::ops::Range<u64>, hashes, checksum| Haul {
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
        let sample_haul = haul(&sample, sample.end - sample.start, words[output::SAMPLE_CHECKSUM]);
        let truncated = passed > output::LIST_CAPACITY;
        Outcome {
            findings: haul(&(0..batch.work.size()), hashes, words[output::CHECKSUM]),
            truncated,
            sample: (!truncated).then(|| (batch.work.slice(sample), sample_haul)),
        }
    }
}
