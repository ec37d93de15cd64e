//! The host's half of the GPU kernels, whose buffers are laid out in `kernels-u32/src/nice/midout/buffers.rs`.

#[cfg(feature = "cuda")]
mod cuda;
mod dispatches;
mod plan;

use fearless_simd::Level;
use kernels_u32::Shader;
use kernels_u32::nice::midout::buffers::output;
use kernels_u32::nice::midout::{Join, Pass};
use lendwatt_devices::gpu::{Abilities, Dispatch, GpuWork};
use lendwatt_engine::{Batch, Outcome, Work};

use super::{Field, Findings, Scheme, reference};
use dispatches::Search;
pub use plan::{Sizes, sizes};

/// The kernels differ only in their join, and that pass has the kernel's name. The likeliest winner is first.
const JOINS: [(&str, Join); 4] = [
    ("u32-bytes", Join { threads: 256, group_digits: 8, held: 12, list_room: 1536, tiles: 5 }),
    // These are for multiprocessors with room for only two tables, and for only one.
    ("u32-bytes-512", Join { threads: 512, group_digits: 8, held: 12, list_room: 2048, tiles: 5 }),
    ("u32-bytes-1024", Join { threads: 1024, group_digits: 8, held: 10, list_room: 2048, tiles: 5 }),
    ("u32-nibbles", Join { threads: 256, group_digits: 4, held: 8, list_room: 1024, tiles: 5 }),
];

pub fn has_kernel(name: &str) -> bool {
    matches!(pass_named(name), Some(Pass::Join(_)))
}

fn pass_named(name: &str) -> Option<Pass> {
    match name {
        "tops" => Some(Pass::Tops),
        "residues" => Some(Pass::Residues),
        "extensions" => Some(Pass::Extensions),
        "verdicts" => Some(Pass::Verdicts),
        _ => JOINS.iter().find(|&&(kernel, _)| kernel == name).map(|&(_, join)| Pass::Join(join)),
    }
}

impl GpuWork for Field {
    const PER_WORKGROUP: u64 = 1;
    /// About sixteen slices.
    const MAX_BATCH: u64 = 65_535;
    const BATCHES_PER_READBACK: usize = 4;

    fn output_words(_: Scheme) -> usize {
        output::WORDS
    }

    fn gpu_kernels(scheme: Scheme, abilities: Abilities) -> Vec<&'static str> {
        if sizes(scheme).is_none() {
            return Vec::new();
        }
        let fits = |join: Join| {
            join.workgroup_bytes() <= abilities.workgroup_bytes && join.threads <= abilities.workgroup_threads
        };
        JOINS.iter().filter(|&&(_, join)| fits(join)).map(|&(name, _)| name).collect()
    }

    fn passes(_: Scheme, kernel: &'static str) -> Vec<&'static str> {
        vec!["tops", "residues", "extensions", kernel, "verdicts"]
    }

    fn shader(scheme: Scheme, pass: &str) -> Option<Shader> {
        Some(pass_named(pass)?.shader(sizes(scheme)?.plan))
    }

    fn encode(batch: &Batch<Self>) -> Vec<Dispatch> {
        Search::all_of(batch).iter().map(|search| search.dispatch(&batch.work)).collect()
    }

    fn decode(batch: &Batch<Self>, outputs: &[u32]) -> Outcome<Self> {
        let field = &batch.work;
        let sample = field.slice(batch.sample(1));
        let mut findings = clipped_blocks(field);
        let mut sample_findings = clipped_blocks(&sample);
        let mut have_all_ended = true;
        let mut truncated = false;
        for (search, words) in Search::all_of(batch).iter().zip(outputs.as_chunks().0) {
            search.read(words, &mut findings, &mut sample_findings);
            have_all_ended &= search.has_ended(words);
            truncated |= Search::has_overflowed(words);
        }
        if have_all_ended {
            if truncated && field.size() == 1 {
                #[cfg(not(target_arch = "wasm32"))]
                tell_of_overflow(field);
                return Outcome::complete(field.search_with_simd(Level::new()));
            }
            findings.pieces = field.size();
            sample_findings.pieces = 1;
        }
        Outcome { findings, truncated, sample: (!truncated).then_some((sample, sample_findings)) }
    }
}

/// Only the first is a warning, since a base in which one piece overflows may have many.
#[cfg(not(target_arch = "wasm32"))]
fn tell_of_overflow(piece: &Field) {
    use std::sync::atomic::{AtomicBool, Ordering};

    static HAS_WARNED: AtomicBool = AtomicBool::new(false);
    let line =
        format!("A list overflowed on the GPU, so the CPU searches one piece of base {}.", piece.base());
    if HAS_WARNED.swap(true, Ordering::Relaxed) {
        tracing::debug!("{line}");
    } else {
        tracing::warn!("{line} No result is affected, and only the debug log tells of any more.");
    }
}

/// What lies in the blocks that the ends of the base's range cut through. The kernels leave those out.
fn clipped_blocks(field: &Field) -> Findings {
    let scheme = field.kind();
    let range = scheme.base().range();
    let slices = [range.start, range.end - 1].map(|n| scheme.slice_of(n));
    let mut findings = Findings::default();
    for row in field.rows().filter(|row| slices.contains(&row.slice)) {
        let all = scheme.tops(row.slice);
        let whole = scheme.whole_tops(row.slice);
        for tops in [all.start..whole.start, whole.end.max(whole.start)..all.end] {
            reference::search_tops(field, &row, tops, &mut findings);
        }
    }
    findings
}
