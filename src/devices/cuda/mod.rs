//! NVIDIA GPUs through CUDA. The driver, and NVRTC if there is one, are loaded at run time.

mod driver;
mod function;
mod nvrtc;
mod sensors;

use std::rc::Rc;
use std::sync::Arc;

use crate::gpu::not_compiled;
use async_trait::async_trait;
use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR;
use cudarc::driver::sys::CUlimit;
use cudarc::driver::{CudaContext, CudaStream};
use cudarc::nvrtc::Ptx;
use kernels_u32::Shader;

use super::cache::Cache;
use super::card_api::CardApi;
use super::gpu::{Dispatch, GpuWork, Poller, Program, aside, batching, load_with_exact_form};
pub(super) use driver::apis;
use driver::explain;
use function::{Function, Pass, Scratch};
use lendwatt_engine::{Batching, Device, Fault, Identity, Kernel};
pub use nvrtc::{Compiled, Nvrtc};
pub(super) use sensors::NvidiaSensors;

/// A workload that has CUDA kernels. They use the same buffers as its others.
pub trait CudaWork: GpuWork {
    /// The likeliest winner first.
    fn cuda_kernels(kind: Self::Kind) -> Vec<&'static str>;
    /// Whether the kernel suits cards of this compute capability.
    fn runs_on(_kernel: &str, _capability: (i32, i32)) -> bool {
        true
    }
    fn cuda_source(kind: Self::Kind, pass: &str) -> Result<Source, Fault>;
    /// The pass compiled ahead, for machines with no NVRTC.
    fn shipped_ptx(_kind: Self::Kind, _pass: &str) -> Option<&'static str> {
        None
    }
}

#[derive(Clone, Default)]
pub struct Source {
    pub text: String,
    /// Takes the input, the output and any scratch buffer. It must keep within them.
    pub entry: &'static str,
    pub threads: u32,
    /// How many blocks should fit on a multiprocessor. The text has it as the macro `BLOCKS`.
    pub blocks: u32,
    pub shared_bytes: u32,
    /// Its blocks loop over the work, so no more are launched than the card holds at once.
    pub is_persistent: bool,
    /// It has instructions that later cards lack.
    pub is_for_one_architecture: bool,
}

impl Source {
    pub fn of(shader: Option<Shader>, threads: u32, blocks: u32) -> Result<Self, Fault> {
        let (text, shared_bytes) =
            shader.ok_or(not_compiled("there is no such kernel"))?.cuda().map_err(not_compiled)?;
        Ok(Self { text, entry: kernels_u32::ENTRY_POINT, threads, blocks, shared_bytes, ..Self::default() })
    }

    /// `target` is such as `sm_90`, or `compute_75` for PTX alone.
    pub fn compile<'a>(&self, nvrtc: &'a Nvrtc, target: &str, more: &[&str]) -> Result<Compiled<'a>, Fault> {
        let (target, blocks) = (format!("-arch={target}"), format!("-DBLOCKS={}", self.blocks));
        nvrtc.compile(&self.text, &[&[&target, &blocks, "--device-int128", "--std=c++17"], more].concat())
    }

    /// Machine code for cards of this compute capability.
    pub fn cubin(&self, nvrtc: &Nvrtc, (major, minor): (i32, i32), cache: &Cache) -> Result<Vec<u8>, Fault> {
        let target = format!("sm_{major}{minor}{}", if self.is_for_one_architecture { "a" } else { "" });
        let key = ("cubin", &self.text, self.blocks, &target, nvrtc.version);
        if let Some(cubin) = cache.get(key) {
            return Ok(cubin);
        }
        let cubin = self.compile(nvrtc, &target, &[])?.cubin()?;
        cache.put(key, &cubin);
        Ok(cubin)
    }
}

pub struct Cuda {
    identity: Identity,
    stream: Arc<CudaStream>,
    cache: Cache,
    /// In place of each kernel's own.
    blocks: Option<u32>,
    scratch: Scratch,
    poller: Poller,
}

impl Cuda {
    pub async fn open(api: &CardApi, cache: Cache, blocks: Option<u32>) -> Result<Self, Fault> {
        let ordinal = api.ordinal;
        let stream = aside(move || {
            let context = CudaContext::new(ordinal).map_err(explain)?;
            // By default every thread that the card can hold has 1 KiB of stack, which comes to hundreds of
            // megabytes. The driver raises this again as far as a kernel needs, so a refusal costs only memory.
            _ = context.set_limit(CUlimit::CU_LIMIT_STACK_SIZE, 0);
            context.new_stream().map_err(explain)
        });
        let identity = Identity::new("cuda", &api.name);
        let cuda = Self {
            identity,
            stream: stream.await?,
            cache,
            blocks,
            scratch: Scratch::default(),
            poller: Poller::default(),
        };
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
            Source { text: text.into(), entry: "proof", threads: THREADS, blocks: 1, ..Source::default() };
        let function = self.function(
            vec![Pass::new(self.stream.context(), &module, &source).map_err(explain)?],
            THREADS as usize,
        )?;
        let output =
            function.run(&[Dispatch { input: vec![FACTOR], table: None, workgroups: vec![1] }]).await?;
        if output.into_iter().eq((1..=THREADS).map(|thread| thread.wrapping_mul(FACTOR))) {
            Ok(())
        } else {
            Err(Fault::Unavailable("it accepted a test kernel, but did not compute it".into()))
        }
    }

    /// A program of one pass, which has no shipped form.
    pub async fn compile(&self, source: Source, output_words: usize) -> Result<Rc<dyn Program>, Fault> {
        Ok(Rc::new(self.function(vec![self.pass(source, || None).await?], output_words)?))
    }

    /// Each NVRTC is tried, since one may be too old or too new for the card or the driver. Then `shipped` is.
    async fn pass(
        &self,
        source: Source,
        shipped: impl FnOnce() -> Option<&'static str> + Send + 'static,
    ) -> Result<Pass, Fault> {
        let shipped_bound = format!(".minnctapersm {}\n", source.blocks);
        let source = Source { blocks: self.blocks_for(&source)?, ..source };
        let bound = format!(".minnctapersm {}\n", source.blocks);
        let (context, cache, to_compile) =
            (self.stream.context().clone(), self.cache.clone(), source.clone());
        let module = aside(move || {
            let load = |image| context.load_module(image).map_err(explain);
            let capability = context.compute_capability().map_err(explain)?;
            let build = |nvrtc| load(Ptx::from_binary(to_compile.cubin(nvrtc, capability, &cache)?));
            Nvrtc::all()
                .and_then(|all| {
                    all[1..].iter().fold(build(&all[0]), |built, older| built.or_else(|_| build(older)))
                })
                .or_else(|why| load(Ptx::from_src(shipped().ok_or(why)?.replace(&shipped_bound, &bound))))
        });
        Pass::new(self.stream.context(), &module.await?, &source).map_err(explain)
    }

    /// Asking for more blocks than the shared memory holds would only spill registers.
    fn blocks_for(&self, source: &Source) -> Result<u32, Fault> {
        let room = self.stream.context().attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
        let fitting = room.map_err(explain)? as u32 / source.shared_bytes.max(1);
        Ok(self.blocks.unwrap_or(source.blocks.min(fitting.max(1))))
    }

    fn function(&self, passes: Vec<Pass>, output_words: usize) -> Result<Function, Fault> {
        Function::new(self.stream.clone(), passes, output_words, &self.scratch, self.poller.clone())
            .map_err(explain)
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
        let capability = self.stream.context().compute_capability().map_err(explain)?;
        let mut kernels = W::cuda_kernels(kind);
        kernels.retain(|kernel| W::runs_on(kernel, capability));
        let Err(why) = Nvrtc::all() else { return Ok(kernels) };
        kernels
            .retain(|kernel| W::passes(kind, kernel).iter().all(|pass| W::shipped_ptx(kind, pass).is_some()));
        if kernels.is_empty() { Err(why) } else { Ok(kernels) }
    }

    async fn load(&self, kind: W::Kind, name: &'static str) -> Result<Rc<dyn Kernel<W>>, Fault> {
        let compile = async |name: &'static str| {
            let mut passes = Vec::new();
            for pass in W::passes(kind, name) {
                passes
                    .push(self.pass(W::cuda_source(kind, pass)?, move || W::shipped_ptx(kind, pass)).await?);
            }
            Ok(Rc::new(self.function(passes, W::output_words(kind))?) as Rc<dyn Program>)
        };
        load_with_exact_form(name, compile).await
    }
}
