//! Where a workload meets any GPU: it turns batches into words, and a compiled program turns those into more.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use super::not_compiled;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use kernels_u32::Shader;

use lendwatt_engine::{Batch, Batching, Fault, Kernel, Mismatch, Outcome, Work};

/// A workload that has GPU kernels.
pub trait GpuWork: Work {
    const PER_WORKGROUP: u64;
    const MAX_BATCH: u64;
    const BATCHES_PER_READBACK: usize;

    /// Of one dispatch.
    fn output_words(kind: Self::Kind) -> usize;
    /// The kernels that such a device can run, the likeliest winner first.
    fn gpu_kernels(kind: Self::Kind, abilities: Abilities) -> Vec<&'static str>;
    /// The names of the shaders that a kernel runs, one after another. Several share a scratch buffer.
    fn passes(_kind: Self::Kind, kernel: &'static str) -> Vec<&'static str> {
        vec![kernel]
    }
    fn shader(kind: Self::Kind, pass: &str) -> Option<Shader>;
    /// For a kernel that is allowed a rare wrong answer, the one that is not.
    fn exact_form(_kernel: &str) -> Option<&'static str> {
        None
    }
    fn encode(batch: &Batch<Self>) -> Vec<Dispatch>;
    /// The dispatches' outputs, end to end, may hold anything at all. The engine verifies what is made of them.
    fn decode(batch: &Batch<Self>, outputs: &[u32]) -> Outcome<Self>;

    fn wgsl(kind: Self::Kind, pass: &str) -> Result<String, Fault> {
        Self::shader(kind, pass).ok_or(not_compiled("there is no such kernel"))?.wgsl().map_err(not_compiled)
    }
}

#[derive(Clone, Copy)]
pub struct Abilities {
    pub workgroup_bytes: u32,
    pub workgroup_threads: u32,
    pub has_u64: bool,
}

impl Abilities {
    /// What WebGPU promises of every device.
    pub const GUARANTEED: Self = Self { workgroup_bytes: 16 << 10, workgroup_threads: 256, has_u64: false };
    /// What any CUDA card gives a block without being asked.
    pub const CUDA: Self = Self { workgroup_bytes: 48 << 10, workgroup_threads: 1024, has_u64: true };
    pub const UNLIMITED: Self =
        Self { workgroup_bytes: u32::MAX, workgroup_threads: u32::MAX, has_u64: true };
}

/// Words that follow the input, and that many dispatches share.
pub type Table = Option<Arc<[u32]>>;

/// One run of a program's passes. They read the input, and write to an output that has been zeroed. The scratch
/// buffer holds whatever was last left there, by any program.
pub struct Dispatch {
    pub input: Vec<u32>,
    pub table: Table,
    /// For each pass.
    pub workgroups: Vec<u32>,
}

impl Dispatch {
    /// For a program of one pass.
    pub fn of<W: GpuWork>(work: &W, input: Vec<u32>, table: Table) -> Self {
        Self { input, table, workgroups: vec![work.size().div_ceil(W::PER_WORKGROUP) as u32] }
    }
}

/// A program's input buffers, each of which ends in a table. So a table is sent to the device only once.
pub struct Inputs<Buffer>(Vec<(Table, Buffer)>);

impl<Buffer> Default for Inputs<Buffer> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Buffer> Inputs<Buffer> {
    /// For the work, the work that follows it, and the known answer between them.
    const KEPT: usize = 3;

    /// `create` is given the words of a new buffer.
    pub fn buffer_for<E>(
        &mut self,
        Dispatch { input, table, .. }: &Dispatch,
        create: impl FnOnce(&[u32]) -> Result<Buffer, E>,
    ) -> Result<&mut Buffer, E> {
        let address = |table: &Table| table.as_ref().map(Arc::as_ptr);
        let latest = match self.0.iter().position(|(kept, _)| address(kept) == address(table)) {
            Some(place) => self.0.remove(place),
            None => (table.clone(), create(&[input, table.as_deref().unwrap_or_default()].concat())?),
        };
        self.0.truncate(Self::KEPT - 1);
        self.0.insert(0, latest);
        Ok(&mut self.0[0].1)
    }
}

pub type Reading = LocalBoxFuture<'static, Result<Vec<u32>, Fault>>;

pub trait Program {
    /// Starts the dispatches at once. The future gives their outputs end to end, from one readback.
    fn run(&self, dispatches: &[Dispatch]) -> Reading;

    /// Whether a dispatch that a GPU's restart has cut off is read back as zeros, with no error.
    fn hides_restarts(&self) -> bool {
        false
    }
}

pub fn batching<W: GpuWork>() -> Batching {
    Batching {
        unit: W::PER_WORKGROUP,
        max_size: W::MAX_BATCH,
        batches_per_launch: W::BATCHES_PER_READBACK,
        flights: 3,
    }
}

#[derive(Clone)]
pub struct GpuKernel(pub Rc<dyn Program>);

impl<W: GpuWork> Kernel<W> for GpuKernel {
    fn launch(&self, batches: &[Batch<W>]) -> LocalBoxFuture<'static, Result<Vec<Outcome<W>>, Fault>> {
        let mut dispatches = Vec::new();
        let mut places = Vec::new();
        for batch in batches {
            let words = W::output_words(batch.work.kind());
            let start = dispatches.len() * words;
            dispatches.extend(W::encode(batch));
            places.push((batch.clone(), start..dispatches.len() * words));
        }
        let reading = self.0.run(&dispatches);
        let hides_restarts = self.0.hides_restarts();
        async move {
            let words = reading.await?;
            let decode = |(batch, place): (Batch<W>, Range<usize>)| {
                let outputs = &words[place];
                let outcome = W::decode(&batch, outputs);
                if hides_restarts && is_blank(&batch.work, outputs, &outcome) {
                    return Err(Fault::WrongAnswer(Mismatch::Blank(batch.work.to_string())));
                }
                Ok(outcome)
            };
            places.into_iter().map(decode).collect()
        }
        .boxed_local()
    }
}

/// Whether a dispatch has left only zeros, where those cannot be the answer.
fn is_blank<W: GpuWork>(work: &W, outputs: &[u32], outcome: &Outcome<W>) -> bool {
    outputs.chunks(W::output_words(work.kind())).any(|output| output.iter().all(|&word| word == 0))
        && work.verify(&outcome.findings, outcome.truncated).is_err()
}
