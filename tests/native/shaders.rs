//! Every kernel variant is valid for any WebGPU device. This needs no GPU.

use lendwatt::backend::gpu::GpuWork;
use lendwatt::{nice, quantus};
use naga::valid::{Capabilities, ValidationFlags, Validator};

const GUARANTEED_WORKGROUP_BYTES: u32 = 16_384;

fn validate_variants<W: GpuWork>(kind: W::Kind) {
    assert!(!W::gpu_kernels(kind, GUARANTEED_WORKGROUP_BYTES).is_empty());
    for kernel in W::gpu_kernels(kind, u32::MAX) {
        let module = naga::front::wgsl::parse_str(&W::wgsl(kind, kernel).unwrap()).unwrap();
        Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
        assert!(module.entry_points[0].workgroup_size.iter().product::<u32>() <= 256);

        let shared =
            module.global_variables.iter().filter(|(_, it)| it.space == naga::AddressSpace::WorkGroup);
        let bytes: u32 = shared.map(|(_, it)| module.types[it.ty].inner.size(module.to_ctx())).sum();
        let is_offered_less = W::gpu_kernels(kind, bytes - 1).contains(&kernel);
        assert!(bytes <= GUARANTEED_WORKGROUP_BYTES || !is_offered_less, "{kernel} understates its memory");
    }
}

#[test]
fn every_variant_validates_with_no_optional_capability() {
    nice::Base::all().for_each(validate_variants::<nice::Span>);
    [quantus::Walk::Consecutive, quantus::Walk::Line]
        .into_iter()
        .for_each(validate_variants::<quantus::Span>);
}
