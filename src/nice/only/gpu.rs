//! The host's half of the GPU kernels, whose buffers are laid out in `kernels-u32/src/nice/only/buffers.rs`.

use kernels_u32::Shader;
use kernels_u32::nice::only::buffers::{input, output};
use kernels_u32::nice::only::{self as kernel, Plan, Power};

use super::roots::roots;
use super::stretch::{Common, Stretch};
use super::{Field, Finds, Method, Scheme};
use crate::Find;
#[cfg(feature = "cuda")]
use lendwatt_devices::cuda::{CudaWork, Source};
use lendwatt_devices::gpu::{Abilities, Buffers, GpuWork};
use lendwatt_engine::{Batch, Outcome, Work};

const _: () = assert!(Scheme::TOPS_PER_STRIDE == kernel::THREADS as u64);

fn kernel_name(scheme: Scheme) -> &'static str {
    if scheme.method == Method::Join { "u32-join" } else { "u32-stride" }
}

fn shader(scheme: Scheme, must_regroup: bool) -> Option<Shader> {
    let inspected = scheme.inspected();
    let [square, cube] =
        [0, 1].map(|at| Power { digits: scheme.digits()[at], high_from: inspected.high_from[at] });
    let plan = Plan {
        base: scheme.base.get(),
        roots: roots(scheme.base).len() as u32,
        root_limbs: scheme.root_limbs(),
        limbs_below_top: scheme.limbs_below_top(),
        lows: scheme.lows(),
        most_tops: Stretch::MOST_TOPS_TO_JOIN as u32,
        low_digits: inspected.low,
        must_regroup,
        square,
        cube,
    };
    (plan.roots > 0)
        .then(|| if scheme.method == Method::Join { kernel::join(plan) } else { kernel::stride(plan) })
}

impl Field {
    /// The first number of a batch's first top, and how many tops it has.
    fn origin(&self) -> (u128, u64) {
        let stretch = &self.stretches[0];
        let (first_top, tops) = match self.scheme.method {
            Method::Join => (stretch.first_top, stretch.tops),
            Method::Stride => stretch.stride_tops(stretch.pieces.clone()),
        };
        (first_top * self.scheme.top_weight(), tops)
    }
}

impl GpuWork for Field {
    const PER_WORKGROUP: u64 = 1;
    /// WebGPU guarantees no more workgroups than this.
    const MAX_BATCH: u64 = 65_535;
    const BATCHES_PER_READBACK: usize = 4;
    const BUFFERS: Buffers = Buffers { input_words: input::WORDS, output_words: output::WORDS };

    fn gpu_kernels(scheme: Scheme, _: Abilities) -> Vec<&'static str> {
        vec![kernel_name(scheme)]
    }

    fn shader(scheme: Scheme, _: &str) -> Option<Shader> {
        shader(scheme, false)
    }

    fn encode(Batch { work: field, sample_at }: &Batch<Self>, words: &mut [u32]) {
        let (scheme, stretch, numbers) = (field.scheme, &field.stretches[0], field.numbers());
        let (origin, tops) = field.origin();
        let Common { certificate, reaches, roots } = stretch.common(scheme, &numbers);
        let taken = certificate.unwrap_or_default();
        words[input::REACHES..][..2].copy_from_slice(reaches);
        words[input::FIRST_PIECE] = stretch.pieces.start as u32;
        words[input::TOPS] = tops as u32;
        words[input::CUTOFF] = field.cutoff;
        words[input::SAMPLE] = *sample_at as u32;
        words[input::ORIGIN_CLASS] = (origin % u128::from(scheme.classes())) as u32;
        words[input::TAKEN..][..2].copy_from_slice(&[taken as u32, (taken >> 32) as u32]);
        for (at, number) in
            [(input::ORIGIN, origin), (input::FIRST, numbers.start), (input::LAST, numbers.end - 1)]
        {
            crate::gpu::write_limbs(scheme.base, number, &mut words[at..][..input::LIMBS]);
        }
        words[input::ROOTS..][..roots.len()].copy_from_slice(roots);
    }

    fn decode(batch: &Batch<Self>, words: &[u32]) -> Outcome<Self> {
        let (scheme, (origin, _)) = (batch.work.scheme, batch.work.origin());
        let passed = words[output::LISTED] as usize;
        let entries = &words[output::LIST..].as_chunks::<{ output::ENTRY_WORDS }>().0
            [..passed.min(output::LIST_CAPACITY)];
        let finds = |pieces, tally: usize, only_piece: Option<u64>| {
            let find = |&[_, top, middle, low, num_uniques]: &[u32; 5]| {
                let offset =
                    u128::from(top) * scheme.top_weight() + u128::from(middle) * u128::from(scheme.lows());
                Find { number: origin + offset + u128::from(low), num_uniques }
            };
            let wanted =
                entries.iter().filter(|entry| only_piece.is_none_or(|piece| piece == u64::from(entry[0])));
            let mut listed = Vec::from_iter(wanted.map(find));
            listed.sort();
            Finds { pieces, witnesses: words[tally].into(), checksum: words[tally + 1], listed }
        };
        let truncated = passed > output::LIST_CAPACITY;
        let sample =
            (batch.work.slice(batch.sample(1)), finds(1, output::SAMPLE_TALLY, Some(batch.sample_at)));
        Outcome {
            findings: finds(words[output::PIECES].into(), output::TALLY, None),
            truncated,
            sample: (!truncated).then_some(sample),
        }
    }
}

#[cfg(feature = "cuda")]
impl CudaWork for Field {
    fn cuda_kernels(scheme: Scheme) -> Vec<&'static str> {
        vec![kernel_name(scheme)]
    }

    fn cuda_source(scheme: Scheme, _: &str) -> Result<Source, lendwatt_engine::Fault> {
        Source::of(shader(scheme, true), kernel::THREADS, 8)
    }

    fn shipped_ptx(scheme: Scheme, kernel: &str) -> Option<&'static str> {
        crate::shipped_ptx::find(scheme.base, kernel)
    }
}
