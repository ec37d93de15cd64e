//! The host's half of the GPU kernels, whose buffers are laid out in `kernels-u32/src/nice/only/buffers.rs`.

use std::sync::Arc;

use kernels_u32::Shader;
use kernels_u32::nice::only::buffers::{input, output, table};
use kernels_u32::nice::only::{self as kernel, Plan, Power};

use super::cpu::tables::{FRACTION_BITS, Tables};
use super::roots::roots;
use super::{Field, Finds, Method, Scheme};
use crate::Find;
#[cfg(feature = "cuda")]
use lendwatt_devices::cuda::{CudaWork, Source};
use lendwatt_devices::gpu::{Abilities, Dispatch, GpuWork};
use lendwatt_engine::{Batch, Outcome, Work};

const _: () = assert!(FRACTION_BITS == kernel::FRACTION_BITS);

/// Each with the threads of its workgroup. NVIDIA's Vulkan driver runs only three workgroups on a multiprocessor.
fn kernels(scheme: Scheme) -> &'static [(&'static str, u32)] {
    match scheme.method {
        Method::Join => &[("u32-join", 128), ("u32-join-wide", 256)],
        Method::Stride => &[("u32-stride", Scheme::TOPS_PER_STRIDE as u32)],
    }
}

fn threads(scheme: Scheme, kernel: &str) -> Option<u32> {
    kernels(scheme).iter().find(|&&(name, _)| name == kernel).map(|&(_, threads)| threads)
}

fn shader(scheme: Scheme, kernel: &str, is_cuda: bool) -> Option<Shader> {
    let inspected = scheme.inspected();
    let [square, cube] =
        [0, 1].map(|at| Power { digits: scheme.digits()[at], high_from: inspected.high_from[at] });
    let plan = Plan {
        base: scheme.base.get(),
        roots: roots(scheme.base).len() as u32,
        root_limbs: scheme.root_limbs(),
        digits_below_top: scheme.digits_below_top(),
        lows: scheme.lows(),
        low_digits: inspected.low,
        threads: threads(scheme, kernel)?,
        is_cuda,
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

    fn tables(&self) -> Option<Arc<Tables>> {
        (self.scheme.method == Method::Join)
            .then(|| Tables::of(self.scheme, &self.stretches[0], &self.numbers()))
    }
}

fn words_of(set: u128) -> [u32; 3] {
    [0, 32, 64].map(|shift| (set >> shift) as u32)
}

fn table_words(scheme: Scheme, Tables { tops, lows, .. }: &Tables) -> Arc<[u32]> {
    let mut words = vec![0; table::LOWS + lows.len() + 1];
    for (class, rows) in lows.iter().enumerate() {
        words[table::LOWS + class] = words.len() as u32;
        words.extend(rows.iter().flat_map(|row| &row.lows[..row.length]).map(|&low| low as u32));
    }
    let first = words.len();
    let per_class = tops.iter().map(|rows| rows.iter().map(|row| row.length).sum()).max().unwrap_or(0);
    (words[table::LOWS + lows.len()], words[table::TOPS]) = (first as u32, first as u32);
    words[table::TOPS_PER_CLASS] = per_class as u32;

    let (row_length, parts) = (per_class * tops.len(), 3 + scheme.base.get().div_ceil(32) as usize);
    words.resize(first + parts * row_length, u32::MAX);
    for (class, rows) in tops.iter().enumerate() {
        let lanes = rows.iter().flat_map(|row| (0..row.length).map(move |lane| (row, lane)));
        for (place, (row, lane)) in (first + class * per_class..).zip(lanes) {
            let numbers = [&row.tops, &row.leading[0], &row.leading[1]].map(|values| values[lane] as u32);
            for (part, word) in
                (0..parts).zip(numbers.into_iter().chain(words_of(row.certificates.get(lane))))
            {
                words[place + part * row_length] = word;
            }
        }
    }
    words[input::WORDS..].into()
}

impl GpuWork for Field {
    const PER_WORKGROUP: u64 = 1;
    /// WebGPU guarantees no more workgroups than this.
    const MAX_BATCH: u64 = 65_535;
    const BATCHES_PER_READBACK: usize = 4;

    fn output_words(_: Scheme) -> usize {
        output::WORDS
    }

    fn gpu_kernels(scheme: Scheme, _: Abilities) -> Vec<&'static str> {
        kernels(scheme).iter().map(|&(name, _)| name).collect()
    }

    fn shader(scheme: Scheme, kernel: &str) -> Option<Shader> {
        shader(scheme, kernel, false)
    }

    fn encode(Batch { work: field, sample_at }: &Batch<Self>) -> Vec<Dispatch> {
        let mut words = vec![0; input::WORDS];
        let (scheme, stretch, numbers) = (field.scheme, &field.stretches[0], field.numbers());
        let (origin, tops) = field.origin();
        if let Some(Tables { taken, growth, .. }) = field.tables().as_deref() {
            words[input::TAKEN..][..3].copy_from_slice(&words_of(*taken));
            words[input::REACHES..][..2].copy_from_slice(&growth.reaches);
            words[input::PER_TOP] = growth.per_top.to_bits();
            words[input::PER_MIDDLE] = growth.per_middle.to_bits();
            words[input::WHOLES..][..2].copy_from_slice(&growth.wholes);
            words[input::FRACTIONS..][..2].copy_from_slice(&growth.fractions.map(f32::to_bits));
            words[input::SCALES..][..2].copy_from_slice(&growth.scales.map(f32::to_bits));
        } else {
            words[input::REACHES..][..2]
                .copy_from_slice(&scheme.reaches(stretch.numbers(scheme, &numbers).end));
        }
        words[input::FIRST_PIECE] = stretch.pieces.start as u32;
        words[input::TOPS] = tops as u32;
        words[input::CUTOFF] = field.cutoff;
        words[input::SAMPLE] = *sample_at as u32;
        words[input::ORIGIN_CLASS] = (origin % u128::from(scheme.classes())) as u32;
        for (at, number) in
            [(input::ORIGIN, origin), (input::FIRST, numbers.start), (input::LAST, numbers.end - 1)]
        {
            crate::gpu::write_limbs(scheme.base, number, &mut words[at..][..input::LIMBS]);
        }
        words[input::ROOTS..].iter_mut().zip(roots(scheme.base)).for_each(|(word, root)| *word = root);
        let table =
            field.tables().map(|tables| tables.words.get_or_init(|| table_words(scheme, &tables)).clone());
        vec![Dispatch::of(field, words, table)]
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
        kernels(scheme).iter().map(|&(name, _)| name).collect()
    }

    fn cuda_source(scheme: Scheme, kernel: &str) -> Result<Source, lendwatt_engine::Fault> {
        let threads = threads(scheme, kernel).unwrap_or(1);
        Source::of(shader(scheme, kernel, true), threads, 1024 / threads)
    }

    fn shipped_ptx(scheme: Scheme, kernel: &str) -> Option<&'static str> {
        crate::shipped_ptx::find(scheme, kernel)
    }
}
