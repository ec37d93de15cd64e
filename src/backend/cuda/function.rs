//! One loaded kernel, and the launching of it.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use cudarc::driver::{
    CudaEvent, CudaFunction, CudaModule, CudaSlice, CudaStream, DriverError, LaunchConfig, PinnedHostSlice,
    PushKernelArg,
};
use futures_util::FutureExt;

use super::{Source, explain};
use crate::backend::gpu::{Buffers, Dispatch, Program, Reading};
use crate::engine::Clock;

/// The driver's own way of waiting spins, and would take a whole core.
const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// Host memory that the card can fill without holding up the caller.
type Readback = PinnedHostSlice<u32>;

/// A stream runs in order, so all dispatches share one input and one output buffer.
pub struct Function {
    stream: Arc<CudaStream>,
    function: CudaFunction,
    threads: u32,
    shared_bytes: u32,
    input: RefCell<CudaSlice<u32>>,
    output: RefCell<CudaSlice<u32>>,
    /// Freeing one waits for the whole card, so they are used again.
    spare_readbacks: Rc<RefCell<Vec<Readback>>>,
    clock: Rc<dyn Clock>,
}

impl Function {
    pub fn new(
        stream: Arc<CudaStream>,
        module: &Arc<CudaModule>,
        source: &Source,
        buffers: Buffers,
        clock: Rc<dyn Clock>,
    ) -> Result<Self, DriverError> {
        Ok(Self {
            function: module.load_function(source.entry)?,
            threads: source.threads,
            shared_bytes: source.shared_bytes,
            input: stream.alloc_zeros(buffers.input_words)?.into(),
            output: stream.alloc_zeros(buffers.output_words)?.into(),
            spare_readbacks: Rc::default(),
            stream,
            clock,
        })
    }

    #[expect(unsafe_code, reason = "no launch can be checked")]
    fn submit(&self, dispatch: &Dispatch) -> Result<Readback, DriverError> {
        let (input, output) = (&mut *self.input.borrow_mut(), &mut *self.output.borrow_mut());
        self.stream.memcpy_htod(&dispatch.input, input)?;
        self.stream.memset_zeros(output)?;
        let shape = LaunchConfig {
            grid_dim: (dispatch.workgroups, 1, 1),
            block_dim: (self.threads, 1, 1),
            shared_mem_bytes: self.shared_bytes,
        };
        // CubeCL's kernels take a third pointer, which ours never follow. The others ignore it.
        let unused = 0u64;
        // SAFETY: a `Source` takes these buffers, and keeps within them.
        unsafe {
            self.stream
                .launch_builder(&self.function)
                .arg(&*input)
                .arg(&mut *output)
                .arg(&unused)
                .launch(shape)
        }?;

        let spare = self.spare_readbacks.borrow_mut().pop();
        // SAFETY: it is filled below, before anything reads it.
        let fresh = || unsafe { self.stream.context().alloc_pinned_with_flags(output.len(), 0) };
        let mut readback = spare.map_or_else(fresh, Ok)?;
        self.stream.memcpy_dtoh(&*output, &mut readback)?;
        Ok(readback)
    }

    fn submit_all(&self, dispatches: &[Dispatch]) -> Result<(Vec<Readback>, CudaEvent), DriverError> {
        let readbacks = dispatches.iter().map(|dispatch| self.submit(dispatch)).collect::<Result<_, _>>()?;
        Ok((readbacks, self.stream.record_event(None)?))
    }
}

impl Program for Function {
    fn run(&self, dispatches: &[Dispatch]) -> Reading {
        let (submitted, spares, clock) =
            (self.submit_all(dispatches), self.spare_readbacks.clone(), self.clock.clone());
        let read = async move {
            let (readbacks, done) = submitted?;
            while !done.context().bind_to_thread().and_then(|()| done.try_is_complete())? {
                clock.sleep(POLL_INTERVAL).await;
            }
            let words = readbacks.iter().map(Readback::as_slice).collect::<Result<Vec<_>, _>>()?.concat();
            spares.borrow_mut().extend(readbacks);
            Ok(words)
        };
        read.map(|words| words.map_err(explain)).boxed_local()
    }
}
