//! A program's compiled shaders, and the launching of them.

use std::cell::RefCell;
use std::convert::Infallible;

use futures_util::FutureExt;
use futures_util::future::join_all;
use kernels_u32::SCRATCH_WORDS;
use lendwatt_engine::Fault;
use tokio::sync::oneshot;
use wgpu::{BufferUsages, ErrorFilter};

use super::{Dispatch, Inputs, Link, Program, Reading};

/// The refusal of a driver's own compiler, such as Metal's or DX12's, is an internal error. In a browser wgpu
/// panics on those, and the pipeline's layout is then invalid anyway.
const REFUSALS: &[ErrorFilter] = cfg_select! {
    target_arch = "wasm32" => &[ErrorFilter::Validation],
    _ => &[ErrorFilter::Validation, ErrorFilter::OutOfMemory, ErrorFilter::Internal],
};

const WRITABLE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_DST);

/// A queue runs in order, so dispatches can share their buffers.
pub(super) struct Pipeline {
    link: Link,
    passes: Vec<(wgpu::ComputePipeline, wgpu::BindGroupLayout)>,
    /// Each with its bindings for every pass.
    inputs: RefCell<Inputs<(wgpu::Buffer, Vec<wgpu::BindGroup>)>>,
    output: wgpu::Buffer,
}

impl Pipeline {
    pub async fn compile(link: Link, texts: Vec<String>, output_words: usize) -> Result<Self, Fault> {
        let mut passes = Vec::new();
        for wgsl in texts {
            let device = link.device.clone();
            let compiled = cfg_select! {
                // A browser compiles in another process.
                target_arch = "wasm32" => compile(&device, wgsl).await,
                _ => super::aside(move || compile(&device, wgsl).now_or_never().expect("only a browser waits")).await,
            };
            passes.push(compiled?);
        }
        let output = link.buffer(output_words, WRITABLE | BufferUsages::COPY_SRC);
        Ok(Self { link, passes, inputs: RefCell::default(), output })
    }

    fn bind(&self, words: &[u32]) -> (wgpu::Buffer, Vec<wgpu::BindGroup>) {
        let input = self.link.buffer(words.len(), WRITABLE);
        self.link.queue.write_buffer(&input, 0, bytemuck::cast_slice(words));
        let mut buffers = vec![&input, &self.output];
        if self.passes.len() > 1 {
            buffers.push(
                self.link.scratch.get_or_init(|| self.link.buffer(SCRATCH_WORDS, BufferUsages::STORAGE)),
            );
        }
        let entries: Vec<_> = (0..)
            .zip(buffers)
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        let bind = |layout| {
            self.link.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries: &entries,
            })
        };
        let bindings = self.passes.iter().map(|(_, layout)| bind(layout)).collect();
        (input, bindings)
    }

    /// Each dispatch is a submission of its own: watchdogs time submissions, and a compositor gets its turn
    /// between them.
    fn submit(&self, dispatch: &Dispatch, readback: &wgpu::Buffer, slot: u64) {
        let mut inputs = self.inputs.borrow_mut();
        let Ok((input, bindings)) =
            inputs.buffer_for(dispatch, |words| Ok::<_, Infallible>(self.bind(words)));
        self.link.queue.write_buffer(input, 0, bytemuck::cast_slice(&dispatch.input));

        let mut encoder = self.link.device.create_command_encoder(&Default::default());
        encoder.clear_buffer(&self.output, 0, None);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for (((pipeline, _), bindings), &workgroups) in
            self.passes.iter().zip(&*bindings).zip(&dispatch.workgroups)
        {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bindings, &[]);
            pass.dispatch_workgroups(workgroups, 1, 1);
        }
        drop(pass);
        let bytes = self.output.size();
        encoder.copy_buffer_to_buffer(&self.output, 0, readback, slot * bytes, bytes);
        self.link.queue.submit([encoder.finish()]);
    }
}

/// A shader that is refused fails here, and not the whole device.
async fn compile(
    device: &wgpu::Device,
    wgsl: String,
) -> Result<(wgpu::ComputePipeline, wgpu::BindGroupLayout), Fault> {
    let scopes = Vec::from_iter(REFUSALS.iter().map(|&filter| device.push_error_scope(filter)));
    let source = wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(wgsl.into()) };
    #[expect(unsafe_code, reason = "wgpu's bounds and loop checks cost up to a tenth of the rate")]
    // SAFETY: only this project's shaders come here. Their loops are bounded, and they index by
    // constants, by digits, by places that the host wrote, or by a slot that they have compared with its list's capacity.
    let module =
        unsafe { device.create_shader_module_trusted(source, wgpu::ShaderRuntimeChecks::unchecked()) };
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &module,
        entry_point: Some(kernels_u32::ENTRY_POINT),
        // The kernels fill their own workgroup memory.
        compilation_options: wgpu::PipelineCompilationOptions {
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        },
        cache: None,
    });
    let layout = pipeline.get_bind_group_layout(0);
    let errors = join_all(scopes.into_iter().rev().map(|scope| scope.pop())).await;
    match errors.into_iter().flatten().next() {
        Some(error) => Err(Fault::NotCompiled(
            error.to_string().split_whitespace().take(40).collect::<Vec<_>>().join(" "),
        )),
        None => Ok((pipeline, layout)),
    }
}

impl Program for Pipeline {
    fn run(&self, dispatches: &[Dispatch]) -> Reading {
        let words = dispatches.len() * self.output.size() as usize / size_of::<u32>();
        let readback = self.link.buffer(words, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        for (slot, dispatch) in (0..).zip(dispatches) {
            self.submit(dispatch, &readback, slot);
        }
        self.link.clone().read(readback).boxed_local()
    }

    /// On Metal, wgpu takes a command that has failed for one that is done: https://github.com/gfx-rs/wgpu/issues/9545
    fn hides_restarts(&self) -> bool {
        cfg!(target_os = "macos")
    }
}

impl Link {
    fn buffer(&self, words: usize, usage: BufferUsages) -> wgpu::Buffer {
        let size = (words * size_of::<u32>()) as u64;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Asks for the buffer at once, and destroys it once read.
    fn read(self, buffer: wgpu::Buffer) -> impl Future<Output = Result<Vec<u32>, Fault>> {
        let (sender, mapped) = oneshot::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result.is_ok()));
        async move {
            let is_mapped = self.wait_for(mapped).await;
            let words = match self.failure.get() {
                Some(failure) => Err(Fault::Failed(failure.clone())),
                None if is_mapped => Ok(bytemuck::pod_collect_to_vec(&buffer.get_mapped_range(..))),
                None => Err(Fault::Failed(
                    "its results could not be read back, so the device may have been lost".into(),
                )),
            };
            buffer.destroy();
            words
        }
    }

    #[cfg(target_arch = "wasm32")]
    async fn wait_for(&self, mapped: oneshot::Receiver<bool>) -> bool {
        mapped.await == Ok(true)
    }

    #[cfg(not(target_arch = "wasm32"))]
    async fn wait_for(&self, mut mapped: oneshot::Receiver<bool>) -> bool {
        let ask = || {
            let has_failed = self.device.poll(wgpu::PollType::Poll).is_err() || self.failure.get().is_some();
            match mapped.try_recv() {
                Err(oneshot::error::TryRecvError::Empty) if !has_failed => None,
                answer => Some(answer == Ok(true)),
            }
        };
        self.poller.until(ask).await
    }
}
