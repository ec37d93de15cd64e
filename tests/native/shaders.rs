//! Every shader is valid, and translates for Metal and DX12. This needs no GPU.

use lendwatt_devices::gpu::{Abilities, GpuWork};
use lendwatt_devices::probe::Chain;
use lendwatt_nice::only::{Method, Scheme};
use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{BinaryOperator, Expression, Literal, Module};
use {lendwatt_nice as nice, lendwatt_quantus as quantus};

const GUARANTEED_WORKGROUP_BYTES: u32 = 16_384;

fn translated(wgsl: &str, capabilities: Capabilities) -> Module {
    let module = naga::front::wgsl::parse_str(wgsl).unwrap();
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module).unwrap();
    assert!(module.entry_points[0].workgroup_size.iter().product::<u32>() <= 256);
    assert_eq!(what_metal_miscompiles(&module, &info), None);

    let options = msl::Options { lang_version: (2, 3), ..Default::default() };
    let (_, names) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
    assert!(names.entry_point_names[0].is_ok());
    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
    let names =
        hlsl::Writer::new(String::new(), &options, &Default::default()).write(&module, &info, None).unwrap();
    assert!(names.entry_point_names[0].is_ok());
    module
}

fn what_metal_miscompiles(module: &Module, info: &ModuleInfo) -> Option<&'static str> {
    let entry = (&module.entry_points[0].function, info.get_entry_point(0));
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    functions.chain([entry]).find_map(|(function, info)| {
        function.expressions.iter().find_map(|(_, expression)| {
            let &Expression::Binary { op: BinaryOperator::Divide | BinaryOperator::Modulo, left, right } =
                expression
            else {
                return None;
            };
            match (&function.expressions[left], &function.expressions[right]) {
                _ if info[left].ty.inner_with(&module.types).scalar_width() == Some(8) => {
                    Some("a 64-bit division")
                }
                (_, Expression::Literal(Literal::U32(divisor))) if divisor.is_power_of_two() => None,
                (Expression::Binary { op: BinaryOperator::ShiftRight, .. }, _) => {
                    Some("a division of a shifted word")
                }
                _ => None,
            }
        })
    })
}

fn check_variants<W: GpuWork>(kind: W::Kind) {
    let offered = |workgroup_bytes, has_u64| W::gpu_kernels(kind, Abilities { workgroup_bytes, has_u64 });
    assert!(!offered(GUARANTEED_WORKGROUP_BYTES, false).is_empty());
    for kernel in offered(u32::MAX, true) {
        let needs_u64 = !offered(u32::MAX, false).contains(&kernel);
        let capabilities = if needs_u64 { Capabilities::SHADER_INT64 } else { Capabilities::empty() };
        let module = translated(&W::wgsl(kind, kernel).unwrap(), capabilities);

        let shared =
            module.global_variables.iter().filter(|(_, it)| it.space == naga::AddressSpace::WorkGroup);
        let bytes: u32 = shared.map(|(_, it)| module.types[it.ty].inner.size(module.to_ctx())).sum();
        let is_offered_less = offered(bytes - 1, true).contains(&kernel);
        assert!(bytes <= GUARANTEED_WORKGROUP_BYTES || !is_offered_less, "{kernel} understates its memory");
    }
}

#[test]
fn every_variant_validates_and_translates() {
    nice::Base::all().for_each(check_variants::<nice::Span>);
    [quantus::Walk::Consecutive, quantus::Walk::Line].into_iter().for_each(check_variants::<quantus::Span>);
    for base in [10, 40, 49, 50, 52, 58, 60, 62, 64, 65, 97].map(crate::base) {
        let schemes = [Method::Stride, Method::Join].map(|method| Scheme { base, method });
        schemes
            .into_iter()
            .filter(|scheme| scheme.is_possible())
            .for_each(check_variants::<nice::only::Field>);
    }
    for chain in Chain::ALL {
        translated(&chain.wgsl(), Capabilities::empty());
    }
}

#[test]
fn the_search_for_what_metal_miscompiles_finds_it() {
    for (expression, is_found) in [
        ("(x >> 16u) / 12167u", true),
        ("(x >> 16u) % 50u", true),
        ("u64(x) / 3lu", true),
        ("(x >> 16u) % 64u", false),
    ] {
        let wgsl = format!(
            "@compute @workgroup_size(1) fn f(@builtin(local_invocation_index) x: u32) {{ let y = {expression}; }}"
        );
        let module = naga::front::wgsl::parse_str(&wgsl).unwrap();
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).unwrap();
        assert_eq!(what_metal_miscompiles(&module, &info).is_some(), is_found, "{expression}");
    }
}
