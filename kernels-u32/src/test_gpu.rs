//! Runs a test's shader on a real WebGPU device.

use wgpu::BufferUsages as Usage;
use wgpu::util::DeviceExt;

use crate::Shader;

pub async fn run(shader: Shader, workgroups: usize, input: &[i32], output_words: usize) -> Vec<i32> {
    let adapter =
        wgpu::Instance::default().request_adapter(&Default::default()).await.expect("a GPU adapter");
    let (device, queue) = adapter.request_device(&Default::default()).await.unwrap();
    let source = wgpu::ShaderSource::Wgsl(shader.wgsl().unwrap().into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let buffer = |words: &[i32], usage| {
        let contents = bytemuck::cast_slice(words);
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    };
    let zeros = vec![0; output_words];
    let (input, output) = (buffer(input, Usage::STORAGE), buffer(&zeros, Usage::STORAGE | Usage::COPY_SRC));
    let readback = buffer(&zeros, Usage::MAP_READ | Usage::COPY_DST);
    let entries = [(0, &input), (1, &output)]
        .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
    let layout = pipeline.get_bind_group_layout(0);
    let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &layout,
        entries: &entries,
    });

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bindings, &[]);
    pass.dispatch_workgroups(workgroups as u32, 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&output, 0, &readback, 0, None);
    queue.submit([encoder.finish()]);
    readback.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    bytemuck::cast_slice(&readback.get_mapped_range(..)).to_vec()
}
