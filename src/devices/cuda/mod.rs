//! NVIDIA GPUs through CUDA. The driver, and NVRTC if there is one, are loaded at run time.

pub mod compiler;
mod driver;
mod exact_fallback;
mod function;
mod sensors;

use std::rc::Rc;
use std::sync::Arc;

use crate::gpu::not_compiled;
use async_trait::async_trait;
use cudarc::driver::{CudaContext, CudaModule, CudaStream};
use cudarc::nvrtc::Ptx;
use kernels_u32::Shader;

use super::cache::Cache;
use super::card_api::CardApi;
use super::gpu::{Buffers, Dispatch, GpuKernel, GpuWork, Poller, Program, aside, batching};
pub(super) use driver::apis;
use driver::explain;
pub use exact_fallback::WithExactFallback;
use function::Function;
use lendwatt_engine::{Batching, Device, Fault, Identity, Kernel};
pub(super) use sensors::vitals;

/// A workload that has CUDA kernels. They use the same buffers as its others.
pub trait CudaWork: GpuWork {
    /// Every kernel of the workload, compiled ahead for machines with no NVRTC.
    const SHIPPED_PTX: Option<&str> = None;

    /// The likeliest winner first.
    fn cuda_kernels(kind: Self::Kind) -> Vec<&'static str>;
    fn cuda_source(kind: Self::Kind, kernel: &str) -> Result<Source, Fault>;
    /// For a kernel that is allowed a rare wrong answer, the one that is not.
    fn exact_form(_kernel: &str) -> Option<&'static str> {
        None
    }
}

#[derive(Clone)]
pub struct Source {
    pub text: String,
    /// Takes the input and the output. It must keep within them.
    pub entry: &'static str,
    pub threads: u32,
    /// How many blocks should fit on a multiprocessor. The text has it as the macro `BLOCKS`.
    pub blocks: u32,
    pub shared_bytes: u32,
}

impl Source {
    pub fn of(shader: Option<Shader>, threads: u32, blocks: u32) -> Result<Self, Fault> {
        let (text, shared_bytes) =
            shader.ok_or(not_compiled("there is no such kernel"))?.cuda().map_err(not_compiled)?;
        Ok(Self { text, entry: kernels_u32::ENTRY_POINT, threads, blocks, shared_bytes })
    }
}

pub struct Cuda {
    identity: Identity,
    stream: Arc<CudaStream>,
    cache: Cache,
    /// In place of each kernel's own.
    blocks: Option<u32>,
    poller: Poller,
}

impl Cuda {
    pub async fn open(api: &CardApi, cache: Cache, blocks: Option<u32>) -> Result<Self, Fault> {
        let ordinal = api.ordinal;
        let stream = aside(move || CudaContext::new(ordinal).and_then(|it| it.new_stream()).map_err(explain));
        let identity = Identity::new("cuda", &api.name);
        let cuda = Self { identity, stream: stream.await?, cache, blocks, poller: Poller::default() };
        cuda.prove_that_it_computes().await?;
        Ok(cuda)
    }

    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// Half-installed drivers have been known to accept every launch and leave the buffers as they were.
    async fn prove_that_it_computes(&self) -> Result<(), Fault> {
        const THREADS: u32 = 64;
        const FACTOR: u32 = 0x9e37_79b1;
        let text = include_str!("proof.ptx");
        let module = self.stream.context().load_module(Ptx::from_src(text)).map_err(explain)?;
        let source =
            Source { text: text.into(), entry: "proof", threads: THREADS, blocks: 1, shared_bytes: 0 };
        let function =
            self.function(&module, &source, Buffers { input_words: 1, output_words: THREADS as usize })?;
        let output = function.run(&[Dispatch { input: vec![FACTOR], workgroups: 1 }]).await?;
        if output.into_iter().eq((1..=THREADS).map(|thread| thread.wrapping_mul(FACTOR))) {
            Ok(())
        } else {
            Err(Fault::Unavailable("it accepted a test kernel, but did not compute it".into()))
        }
    }

    /// `shipped` serves where NVRTC is missing, or is too old for the card or too new for the driver.
    pub async fn compile(
        &self,
        source: Source,
        shipped: Option<&'static str>,
        buffers: Buffers,
    ) -> Result<Rc<dyn Program>, Fault> {
        let source = Source { blocks: self.blocks.unwrap_or(source.blocks), ..source };
        let (context, cache, to_compile) =
            (self.stream.context().clone(), self.cache.clone(), source.clone());
        let module = aside(move || {
            let load = |image| context.load_module(image).map_err(explain);
            let capability = context.compute_capability().map_err(explain)?;
            compiler::cubin(&to_compile, capability, &cache)
                .and_then(|cubin| load(Ptx::from_binary(cubin)))
                .or_else(|why| shipped.map_or(Err(why), |ptx| load(Ptx::from_src(ptx))))
        });
        Ok(Rc::new(self.function(&module.await?, &source, buffers)?))
    }

    fn function(
        &self,
        module: &Arc<CudaModule>,
        source: &Source,
        buffers: Buffers,
    ) -> Result<Function, Fault> {
        Function::new(self.stream.clone(), module, source, buffers, self.poller.clone()).map_err(explain)
    }

    async fn kernel<W: CudaWork>(&self, kind: W::Kind, name: &str) -> Result<Rc<dyn Kernel<W>>, Fault> {
        Ok(Rc::new(GpuKernel(self.compile(W::cuda_source(kind, name)?, W::SHIPPED_PTX, W::BUFFERS).await?)))
    }
}

#[async_trait(?Send)]
impl<W: CudaWork> Device<W> for Cuda {
    fn identity(&self) -> Identity {
        self.identity.clone()
    }

    fn batching(&self) -> Batching {
        batching::<W>()
    }

    fn kernels(&self, kind: W::Kind) -> Result<Vec<&'static str>, Fault> {
        Ok(W::cuda_kernels(kind))
    }

    async fn load(&self, kind: W::Kind, name: &'static str) -> Result<Rc<dyn Kernel<W>>, Fault> {
        let kernel = self.kernel(kind, name).await?;
        Ok(match W::exact_form(name) {
            Some(exact) => {
                Rc::new(WithExactFallback { fast: kernel, exact: self.kernel(kind, exact).await? })
            }
            None => kernel,
        })
    }
}
