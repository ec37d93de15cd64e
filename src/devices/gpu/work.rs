//! Where a workload meets any GPU: it turns batches into words, and a compiled program turns those into more.

use std::rc::Rc;

use super::not_compiled;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use kernels_u32::Shader;

use lendwatt_engine::{Batch, Batching, Fault, Kernel, Outcome, Work};

/// A workload that has GPU kernels.
pub trait GpuWork: Work {
    const PER_WORKGROUP: u64;
    const MAX_BATCH: u64;
    const BATCHES_PER_READBACK: usize;
    const BUFFERS: Buffers;

    /// The kernels that such a device can run, the likeliest winner first.
    fn gpu_kernels(kind: Self::Kind, abilities: Abilities) -> Vec<&'static str>;
    fn shader(kind: Self::Kind, kernel: &str) -> Option<Shader>;
    fn encode(batch: &Batch<Self>, input: &mut [u32]);
    /// The output may hold anything at all. The engine verifies what is made of it.
    fn decode(batch: &Batch<Self>, output: &[u32]) -> Outcome<Self>;

    fn wgsl(kind: Self::Kind, kernel: &str) -> Result<String, Fault> {
        Self::shader(kind, kernel)
            .ok_or(not_compiled("there is no such kernel"))?
            .wgsl()
            .map_err(not_compiled)
    }
}

#[derive(Clone, Copy)]
pub struct Abilities {
    pub workgroup_bytes: u32,
    pub has_u64: bool,
}

/// Every program reads one buffer, and writes to one that has been zeroed.
#[derive(Clone, Copy)]
pub struct Buffers {
    pub input_words: usize,
    pub output_words: usize,
}

pub struct Dispatch {
    pub input: Vec<u32>,
    pub workgroups: u32,
}

pub type Reading = LocalBoxFuture<'static, Result<Vec<u32>, Fault>>;

pub trait Program {
    /// Starts the dispatches at once. The future gives their outputs end to end, from one readback.
    fn run(&self, dispatches: &[Dispatch]) -> Reading;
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
        let dispatch = |batch: &Batch<W>| {
            let mut input = vec![0; W::BUFFERS.input_words];
            W::encode(batch, &mut input);
            Dispatch { input, workgroups: batch.work.size().div_ceil(W::PER_WORKGROUP) as u32 }
        };
        let (reading, batches) =
            (self.0.run(&Vec::from_iter(batches.iter().map(dispatch))), batches.to_vec());
        async move {
            let words = reading.await?;
            let outputs = words.chunks_exact(W::BUFFERS.output_words);
            Ok(batches.iter().zip(outputs).map(|(batch, output)| W::decode(batch, output)).collect())
        }
        .boxed_local()
    }
}
