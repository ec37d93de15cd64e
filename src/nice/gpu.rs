//! The host's half of the GPU kernel, whose buffers are laid out in `kernels-u32/src/nice/buffers.rs`.

use kernels_u32::Shader;
use kernels_u32::nice::buffers::{input, output};
use kernels_u32::nice::{self as kernel, Plan, SAMPLE_SIZE, Shape, VARIANTS};

use super::{Base, Find, Span, Tally};
#[cfg(feature = "cuda")]
use lendwatt_devices::cuda::{CudaWork, Source};
use lendwatt_devices::gpu::{Abilities, Dispatch, GpuWork};
use lendwatt_engine::{Batch, Outcome, Work};

fn plans(base: Base) -> impl Iterator<Item = (&'static str, Plan)> {
    let shape = Shape {
        base: base.get(),
        range_end: base.range().end,
        square_digits: base.square_digits(),
        cube_digits: base.cube_digits(),
    };
    VARIANTS.into_iter().map(move |(name, variant)| (name, Plan::new(shape, variant)))
}

/// In base b², lowest limb first.
pub(super) fn write_limbs(base: Base, mut number: u128, limbs: &mut [u32]) {
    let radix = u128::from(base.get().pow(2));
    for limb in limbs {
        *limb = (number % radix) as u32;
        number /= radix;
    }
}

impl GpuWork for Span {
    const PER_WORKGROUP: u64 = kernel::NUMBERS_PER_WORKGROUP as u64;
    const MAX_BATCH: u64 = kernel::MAX_NUMBERS as u64;
    const BATCHES_PER_READBACK: usize = 4;

    fn output_words(_: Base) -> usize {
        output::WORDS
    }

    fn gpu_kernels(base: Base, abilities: Abilities) -> Vec<&'static str> {
        plans(base)
            .filter(|(_, plan)| plan.workgroup_bytes() <= abilities.workgroup_bytes)
            .map(|(name, _)| name)
            .collect()
    }

    fn shader(base: Base, kernel: &str) -> Option<Shader> {
        plans(base).find(|&(name, _)| name == kernel).map(|(_, plan)| kernel::shader(plan))
    }

    fn encode(Batch { work: span, sample_at }: &Batch<Self>) -> Vec<Dispatch> {
        let mut words = vec![0; input::WORDS];
        words[input::SIZE] = span.size() as u32;
        words[input::CUTOFF] = span.cutoff();
        words[input::SAMPLE] = *sample_at as u32 / SAMPLE_SIZE;
        write_limbs(span.base(), span.numbers().start - u128::from(input::LEAD), &mut words[input::START..]);
        vec![Dispatch::of(span, words, None)]
    }

    fn decode(batch: &Batch<Self>, words: &[u32]) -> Outcome<Self> {
        let span = &batch.work;
        let find = |offset: u32, num_uniques| Find {
            number: span.numbers().start + u128::from(offset),
            num_uniques,
        };
        let bins = |at: usize| words[at..][..span.base().get() as usize].iter().map(|&n| u64::from(n));

        let passed = words[output::LISTED] as usize;
        let list = words[output::LIST..].chunks_exact(2).take(passed);
        let mut listed: Vec<_> = list.map(|pair| find(pair[0], pair[1])).collect();
        listed.sort();
        let highest_bin = bins(output::BINS).rposition(|count| count > 0);
        let best = highest_bin.map(|bin| find(words[output::WITNESSES + bin], bin as u32 + 1));

        let sample = span.slice(batch.sample(SAMPLE_SIZE.into()));
        let sample_tally = Tally {
            bins: bins(output::SAMPLE_BINS).collect(),
            listed: listed.iter().filter(|find| sample.numbers().contains(&find.number)).copied().collect(),
            ..Tally::default()
        };

        let truncated = passed > output::LIST_CAPACITY;
        Outcome {
            findings: Tally {
                bins: bins(output::BINS).collect(),
                listed,
                best,
                has_drifted: words[output::DRIFTED] != 0,
            },
            truncated,
            sample: (!truncated).then_some((sample, sample_tally)),
        }
    }
}

#[cfg(feature = "cuda")]
impl CudaWork for Span {
    fn cuda_kernels(base: Base) -> Vec<&'static str> {
        Self::gpu_kernels(base, Abilities::CUDA)
    }

    /// With two threads to a word, GTX 10 cards spill registers.
    fn runs_on(kernel: &str, capability: (i32, i32)) -> bool {
        capability >= (7, 0) || !kernel::VARIANTS.contains(&(kernel, kernel::Variant::Halves))
    }

    fn cuda_source(base: Base, kernel: &str) -> Result<Source, lendwatt_engine::Fault> {
        Source::of(Self::shader(base, kernel), kernel::THREADS, 12)
    }

    fn shipped_ptx(base: Base, kernel: &str) -> Option<&'static str> {
        crate::shipped_ptx::find(base, kernel)
    }
}
