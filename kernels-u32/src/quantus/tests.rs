//! The field's functions on a real WebGPU device, with limbs at the ends of their bounds.

use cubecl::prelude::*;
use wgpu::util::DeviceExt;

use super::field::{Element, canonical, element, multiply, square, tighten, times_diagonal};
use super::{LANES, Plan, VARIANTS};

const P: i128 = (1 << 64) - (1 << 32) + 1;
const TIGHT: [i32; 2] = [-128, (1 << 24) + 128];
const CASES: usize = 64 * 256;
const RESULTS: usize = 7;

#[cube]
fn read(input: &Array<u32>, at: usize) -> Element {
    element(
        i32::reinterpret(input[at]),
        i32::reinterpret(input[at + 1]),
        i32::reinterpret(input[at + 2]),
        i32::reinterpret(input[at + 3]),
    )
}

#[cube]
fn write(output: &mut Array<Atomic<u32>>, at: usize, x: Element) {
    #[unroll]
    for limb in 0..4usize {
        output[at + limb].store(u32::reinterpret(x[limb]));
    }
}

#[cube]
fn exercise(input: &Array<u32>, output: &mut Array<Atomic<u32>>, #[comptime] plan: Plan) {
    let case = (CUBE_POS_X * 64 + UNIT_POS) as usize;
    let (a, b, loose) = (read(input, 12 * case), read(input, 12 * case + 4), read(input, 12 * case + 8));
    let at = 4 * RESULTS * case;
    write(output, at, multiply(a, b, plan.arithmetic));
    write(output, at + 4, square(a, plan.arithmetic));
    write(output, at + 8, tighten(loose));
    #[unroll]
    for lane in 0..3usize {
        write(output, at + 12 + 4 * lane, times_diagonal(a, b, lane, plan));
    }
    let words = canonical(loose);
    output[at + 24].store(words.low);
    output[at + 25].store(words.high);
}

fn value(limbs: &[i32]) -> i128 {
    limbs.iter().rev().fold(0, |value, &limb| (value << 24) + i128::from(limb)).rem_euclid(P)
}

fn product(a: i128, b: i128) -> i128 {
    (a as u128 * b as u128 % P as u128) as i128
}

/// Every corner of the two tight factors, then seeded mixtures of edges and anything.
fn inputs() -> Vec<i32> {
    let mut random = fastrand::Rng::with_seed(24);
    let mut words = Vec::new();
    for case in 0..CASES {
        words.extend((0..8).map(|limb| match random.u8(..4) {
            _ if case < 256 => TIGHT[case >> limb & 1],
            0 => random.choice([TIGHT[0], TIGHT[1], -1, 0, 1, 0xfff, 0xff_ffff, TIGHT[1] - 1]).unwrap(),
            _ => random.i32(TIGHT[0]..=TIGHT[1]),
        }));
        // Values around the multiples of p and of 2^64 are where reducing goes wrong.
        let round = random.choice([P, 1 << 64]).unwrap() * random.i128(-3..300) + random.i128(-2..3);
        let near = [round & 0xff_ffff, round >> 24 & 0xff_ffff, round >> 48 & 0xff_ffff, round >> 72];
        words.extend(near.map(|limb| match case % 3 {
            0 => limb as i32,
            1 => random.choice([i32::MIN, i32::MAX, -1, 0]).unwrap(),
            _ => random.i32(..),
        }));
    }
    words
}

async fn run(wgsl: String, input: &[i32]) -> Vec<i32> {
    use wgpu::BufferUsages as Usage;

    let adapter =
        wgpu::Instance::default().request_adapter(&Default::default()).await.expect("a GPU adapter");
    let (device, queue) = adapter.request_device(&Default::default()).await.unwrap();
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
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
    let zeros = vec![0; 4 * RESULTS * CASES];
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
    pass.dispatch_workgroups(CASES as u32 / 64, 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&output, 0, &readback, 0, None);
    queue.submit([encoder.finish()]);
    readback.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    bytemuck::cast_slice(&readback.get_mapped_range(..)).to_vec()
}

#[tokio::test]
async fn arithmetic_is_exact_and_keeps_its_bounds() {
    // The largest constants of each sign, and a mixture.
    let mut diagonal = [[[1 << 23; 3]; 4]; LANES];
    diagonal[1] = [[-(1 << 23); 3]; 4];
    diagonal[2] =
        [[0x7f_ffff, -0x7f_ffff, 1], [-1, 0x55_5555, 0], [0x12_3457, -0x80_0000, 0xfff], [3, 5, -7]];
    let input = inputs();

    for (name, arithmetic) in VARIANTS {
        let plan = Plan { arithmetic, on_line: false, slopes: [0; LANES], diagonal };
        let wgsl =
            crate::Shader::new(64, |scope, input, output| exercise::expand(scope, input, output, plan))
                .wgsl();
        let output = run(wgsl.unwrap(), &input).await;

        for (case, results) in input.chunks(12).zip(output.chunks(4 * RESULTS)) {
            let [a, b, loose] = [0, 4, 8].map(|at| value(&case[at..at + 4]));
            let results = Vec::from_iter(results.chunks(4));
            for (tight, expected) in results.iter().zip([product(a, b), product(a, a), loose]) {
                assert_eq!(value(tight), expected, "{name}: {case:?}");
                assert!(tight.iter().all(|limb| (TIGHT[0]..=TIGHT[1]).contains(limb)), "{name}: {case:?}");
            }
            for (result, shifts) in results[3..6].iter().zip(diagonal) {
                let terms =
                    case.iter().zip(shifts).map(|(&limb, constant)| i128::from(limb) * value(&constant));
                assert_eq!(value(result), (terms.sum::<i128>() + b).rem_euclid(P), "{name}: {case:?}");
                assert!(
                    result.iter().all(|limb| limb.unsigned_abs() < (1 << 30) / 5 * 6 + (1 << 24)),
                    "{name}: {case:?}"
                );
            }
            let [low, high] = [0, 1].map(|word| i128::from(results[6][word] as u32));
            assert_eq!(high << 32 | low, loose, "{name}: {case:?}");
        }
    }
}
