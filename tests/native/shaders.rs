//! Every kernel variant is valid for any WebGPU device. This needs no GPU.

use lendwatt::backend::gpu::GpuWork;
use lendwatt::nice::{Base, Span};
use naga::valid::{Capabilities, ValidationFlags, Validator};

const GUARANTEED_WORKGROUP_BYTES: u32 = 16_384;

#[test]
fn every_variant_validates_with_no_optional_capability() {
    for base in Base::all() {
        assert!(!Span::gpu_kernels(base, GUARANTEED_WORKGROUP_BYTES).is_empty(), "base {base}");
        for kernel in Span::gpu_kernels(base, u32::MAX) {
            let wgsl = Span::wgsl(base, kernel).unwrap();
            let module = naga::front::wgsl::parse_str(&wgsl).unwrap();
            Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
            assert!(module.entry_points[0].workgroup_size.iter().product::<u32>() <= 256);

            let shared =
                module.global_variables.iter().filter(|(_, it)| it.space == naga::AddressSpace::WorkGroup);
            let bytes: u32 = shared.map(|(_, it)| module.types[it.ty].inner.size(module.to_ctx())).sum();
            assert!(!Span::gpu_kernels(base, bytes - 1).contains(&kernel), "{kernel} understates its memory");
        }
    }
}
