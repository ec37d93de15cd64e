//! Where a workload meets any GPU: it turns batches into words, and a compiled program turns those into more.

use std::rc::Rc;
use std::sync::Arc;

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
    /// For a kernel that is allowed a rare wrong answer, the one that is not.
    fn exact_form(_kernel: &str) -> Option<&'static str> {
        None
    }
    fn encode(batch: &Batch<Self>, input: &mut [u32]);
    /// Words that follow the input, and that many batches share.
    fn table(&self) -> Table {
        Table::default()
    }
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

pub type Table = Option<Arc<[u32]>>;

pub struct Dispatch {
    pub input: Vec<u32>,
    pub table: Table,
    pub workgroups: u32,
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
            Dispatch {
                input,
                table: batch.work.table(),
                workgroups: batch.work.size().div_ceil(W::PER_WORKGROUP) as u32,
            }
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
