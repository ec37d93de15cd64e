//! One loaded kernel, and the launching of it.

#![expect(unsafe_code, reason = "no launch can be checked")]

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
use cudarc::driver::sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
use cudarc::driver::{
    CudaContext, CudaEvent, CudaFunction, CudaModule, CudaSlice, CudaStream, DriverError, LaunchConfig,
    PinnedHostSlice, PushKernelArg,
};
use futures_util::FutureExt;
use kernels_u32::SCRATCH_WORDS;

use super::{Source, explain};
use crate::gpu::{Abilities, Dispatch, HUNG_AFTER, Inputs, Poller, Program, Reading};

/// Made when a program first needs it. A stream runs in order, so all can share it.
pub type Scratch = Rc<RefCell<Option<CudaSlice<u32>>>>;

pub struct Pass {
    function: CudaFunction,
    threads: u32,
    shared_bytes: u32,
    most_blocks: u32,
}

impl Pass {
    pub fn new(
        context: &CudaContext,
        module: &Arc<CudaModule>,
        source: &Source,
    ) -> Result<Self, DriverError> {
        let function = module.load_function(source.entry)?;
        let mut most_blocks = u32::MAX;
        if source.is_persistent {
            most_blocks = context.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as u32 * source.blocks;
        }
        if source.shared_bytes > Abilities::CUDA.workgroup_bytes {
            function
                .set_attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, source.shared_bytes as i32)?;
        }
        Ok(Self { function, threads: source.threads, shared_bytes: source.shared_bytes, most_blocks })
    }
}

pub struct Function {
    loaded: Rc<RefCell<Loaded>>,
    poller: Poller,
}

/// A stream runs in order, so dispatches can share their buffers.
struct Loaded {
    stream: Arc<CudaStream>,
    passes: Vec<Pass>,
    scratch: Scratch,
    inputs: Inputs<CudaSlice<u32>>,
    output: CudaSlice<u32>,
    /// Host memory that the card can fill without holding up the caller. Freeing it waits for the whole
    /// card, so each piece is used again.
    readbacks: Vec<PinnedHostSlice<u32>>,
    spare_readbacks: Vec<usize>,
}

impl Function {
    pub fn new(
        stream: Arc<CudaStream>,
        passes: Vec<Pass>,
        output_words: usize,
        scratch: &Scratch,
        poller: Poller,
    ) -> Result<Self, DriverError> {
        if passes.len() > 1 && scratch.borrow().is_none() {
            scratch.replace(Some(stream.alloc_zeros(SCRATCH_WORDS)?));
        }
        let loaded = Loaded {
            passes,
            scratch: scratch.clone(),
            inputs: Inputs::default(),
            output: stream.alloc_zeros(output_words)?,
            readbacks: Vec::new(),
            spare_readbacks: Vec::new(),
            stream,
        };
        Ok(Self { loaded: Rc::new(loaded.into()), poller })
    }
}

impl Loaded {
    /// Gives the readbacks that the outputs will complete in, and an event for when they have.
    fn submit_all(&mut self, dispatches: &[Dispatch]) -> Result<(Vec<usize>, CudaEvent), DriverError> {
        let readbacks = dispatches.iter().map(|dispatch| self.submit(dispatch)).collect::<Result<_, _>>()?;
        Ok((readbacks, self.stream.record_event(None)?))
    }

    fn submit(&mut self, dispatch: &Dispatch) -> Result<usize, DriverError> {
        let input = self.inputs.buffer_for(dispatch, |words| self.stream.clone_htod(words))?;
        self.stream.memcpy_htod(&dispatch.input, input)?;
        self.stream.memset_zeros(&mut self.output)?;
        let mut scratch = self.scratch.borrow_mut();
        for (pass, &workgroups) in self.passes.iter().zip(&dispatch.workgroups) {
            let shape = LaunchConfig {
                grid_dim: (workgroups.min(pass.most_blocks), 1, 1),
                block_dim: (pass.threads, 1, 1),
                shared_mem_bytes: pass.shared_bytes,
            };
            // CubeCL's kernels take one more pointer, which ours never follow. The others ignore it.
            let unused = 0u64;
            let mut launch = self.stream.launch_builder(&pass.function);
            launch.arg(&*input).arg(&mut self.output);
            if let Some(scratch) = scratch.as_mut() {
                launch.arg(scratch);
            }
            // SAFETY: a `Source` takes these buffers, and keeps within them.
            unsafe { launch.arg(&unused).launch(shape) }?;
        }

        let readback = self.spare_readbacks.pop().unwrap_or(self.readbacks.len());
        if readback == self.readbacks.len() {
            // SAFETY: it is filled below, before anything reads it.
            self.readbacks
                .push(unsafe { self.stream.context().alloc_pinned_with_flags(self.output.len(), 0) }?);
        }
        self.stream.memcpy_dtoh(&self.output, &mut self.readbacks[readback])?;
        Ok(readback)
    }

    fn collect(&mut self, readbacks: Vec<usize>) -> Result<Vec<u32>, DriverError> {
        let outputs = readbacks.iter().map(|&readback| self.readbacks[readback].as_slice());
        let words = outputs.collect::<Result<Vec<_>, _>>()?.concat();
        self.spare_readbacks.extend(readbacks);
        Ok(words)
    }
}

fn has_happened(event: &CudaEvent) -> Result<bool, DriverError> {
    event.context().bind_to_thread()?;
    event.try_is_complete()
}

impl Program for Function {
    fn run(&self, dispatches: &[Dispatch]) -> Reading {
        let (loaded, poller) = (self.loaded.clone(), self.poller.clone());
        let submitted = loaded.borrow_mut().submit_all(dispatches);
        let read = async move {
            let (readbacks, landing) = submitted?;
            let has_landed = || Some(has_happened(&landing)).filter(|answer| *answer != Ok(false));
            poller.until(has_landed).await?;
            loaded.borrow_mut().collect(readbacks)
        };
        read.map(|words| words.map_err(explain)).boxed_local()
    }
}

/// Freeing anything waits for the card's work, and that of a hung card never ends.
impl Drop for Function {
    fn drop(&mut self) {
        let Ok(idle) = self.loaded.borrow().stream.record_event(None) else { return };
        let began = Instant::now();
        while has_happened(&idle) == Ok(false) {
            if began.elapsed() > HUNG_AFTER {
                return std::mem::forget(self.loaded.clone());
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}
