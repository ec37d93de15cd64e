//! Each cut has kernels of its own.

use kernels_u32::Shader;
#[cfg(feature = "cuda")]
use lendwatt_devices::cuda::{CudaWork, Source};
use lendwatt_devices::gpu::{Abilities, Dispatch, GpuWork};
use lendwatt_engine::{Batch, Outcome, Work};

use super::{Cut, Cuts, NiceOnlyField, NiceOnlyFindings, Scheme};
use crate::{Mode, midout, only};

const _: () = assert!(
    only::Field::PER_WORKGROUP == midout::Field::PER_WORKGROUP
        && only::Field::MAX_BATCH == midout::Field::MAX_BATCH
        && only::Field::BATCHES_PER_READBACK == midout::Field::BATCHES_PER_READBACK
);

impl Cuts {
    /// For a run whose user may have named a kernel. The CPU's serve both cuts, and so does a GPU's whole family.
    pub fn for_kernel(name: Option<&str>) -> Self {
        match name {
            Some(name) if name.starts_with("u32-") && !midout::gpu::has_kernel(name) => Self::Consecutive,
            _ => Self::Either,
        }
    }
}

impl Mode {
    /// `None` if the name is not that of one GPU kernel, and so may serve both modes.
    pub fn of_kernel(name: &str) -> Option<Self> {
        let is_detailed = kernels_u32::nice::VARIANTS.iter().any(|&(kernel, _)| kernel == name);
        name.starts_with("u32-").then_some(if is_detailed { Self::Detailed } else { Self::NiceOnly })
    }
}

impl GpuWork for NiceOnlyField {
    const PER_WORKGROUP: u64 = only::Field::PER_WORKGROUP;
    const MAX_BATCH: u64 = only::Field::MAX_BATCH;
    const BATCHES_PER_READBACK: usize = only::Field::BATCHES_PER_READBACK;

    fn output_words(kind: Scheme) -> usize {
        match kind {
            Cut::Consecutive(scheme) => only::Field::output_words(scheme),
            Cut::MidOut(scheme) => midout::Field::output_words(scheme),
        }
    }

    fn gpu_kernels(kind: Scheme, abilities: Abilities) -> Vec<&'static str> {
        match kind {
            Cut::Consecutive(scheme) => only::Field::gpu_kernels(scheme, abilities),
            Cut::MidOut(scheme) => midout::Field::gpu_kernels(scheme, abilities),
        }
    }

    fn passes(kind: Scheme, kernel: &'static str) -> Vec<&'static str> {
        match kind {
            Cut::Consecutive(scheme) => only::Field::passes(scheme, kernel),
            Cut::MidOut(scheme) => midout::Field::passes(scheme, kernel),
        }
    }

    fn shader(kind: Scheme, pass: &str) -> Option<Shader> {
        match kind {
            Cut::Consecutive(scheme) => only::Field::shader(scheme, pass),
            Cut::MidOut(scheme) => midout::Field::shader(scheme, pass),
        }
    }

    fn encode(batch: &Batch<Self>) -> Vec<Dispatch> {
        match &batch.work {
            Self::Consecutive(field) => only::Field::encode(&batch_of(field, batch)),
            Self::MidOut(field) => midout::Field::encode(&batch_of(field, batch)),
        }
    }

    fn decode(batch: &Batch<Self>, outputs: &[u32]) -> Outcome<Self> {
        match &batch.work {
            Self::Consecutive(field) => {
                let outcome = only::Field::decode(&batch_of(field, batch), outputs);
                outcome_of(outcome, Cut::Consecutive, Cut::Consecutive)
            }
            Self::MidOut(field) => {
                let outcome = midout::Field::decode(&batch_of(field, batch), outputs);
                outcome_of(outcome, Cut::MidOut, Cut::MidOut)
            }
        }
    }
}

fn batch_of<W: Work>(field: &W, batch: &Batch<NiceOnlyField>) -> Batch<W> {
    Batch { work: field.clone(), sample_at: batch.sample_at }
}

fn outcome_of<W: Work>(
    Outcome { findings, truncated, sample }: Outcome<W>,
    as_field: fn(W) -> NiceOnlyField,
    as_findings: fn(W::Findings) -> NiceOnlyFindings,
) -> Outcome<NiceOnlyField> {
    let sample = sample.map(|(work, findings)| (as_field(work), as_findings(findings)));
    Outcome { findings: as_findings(findings), truncated, sample }
}

#[cfg(feature = "cuda")]
impl CudaWork for NiceOnlyField {
    fn cuda_kernels(kind: Scheme) -> Vec<&'static str> {
        match kind {
            Cut::Consecutive(scheme) => only::Field::cuda_kernels(scheme),
            Cut::MidOut(scheme) => midout::Field::cuda_kernels(scheme),
        }
    }

    fn cuda_source(kind: Scheme, pass: &str) -> Result<Source, lendwatt_engine::Fault> {
        match kind {
            Cut::Consecutive(scheme) => only::Field::cuda_source(scheme, pass),
            Cut::MidOut(scheme) => midout::Field::cuda_source(scheme, pass),
        }
    }

    fn shipped_ptx(kind: Scheme, pass: &str) -> Option<&'static str> {
        match kind {
            Cut::Consecutive(scheme) => only::Field::shipped_ptx(scheme, pass),
            Cut::MidOut(scheme) => midout::Field::shipped_ptx(scheme, pass),
        }
    }
}
