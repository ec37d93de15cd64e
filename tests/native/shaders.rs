//! Every shader is valid, and translates for Metal and DX12. This needs no GPU.

use lendwatt_devices::gpu::{Abilities, GpuWork};
use lendwatt_devices::probe::Chain;
use lendwatt_nice::only::Scheme;
use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{BinaryOperator, Expression, Literal, Module};
use {lendwatt_nice as nice, lendwatt_quantus as quantus};

/// For one function's variables, and for the private ones.
const SAFARIS_VARIABLE_BYTES: u32 = 8192;

fn translated(wgsl: &str, capabilities: Capabilities) -> Module {
    let module = naga::front::wgsl::parse_str(wgsl).unwrap();
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module).unwrap();
    assert_eq!(what_metal_miscompiles(&module, &info), None);

    let options = msl::Options { lang_version: (2, 3), ..Default::default() };
    let (_, names) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
    assert!(names.entry_point_names[0].is_ok());
    // wgpu uses 5.1 unless it finds a newer compiler. That has no 64-bit integers.
    let shader_model =
        if capabilities.is_empty() { hlsl::ShaderModel::V5_1 } else { hlsl::ShaderModel::V6_0 };
    let options = hlsl::Options { shader_model, ..Default::default() };
    let names =
        hlsl::Writer::new(String::new(), &options, &Default::default()).write(&module, &info, None).unwrap();
    assert!(names.entry_point_names[0].is_ok());
    assert!(most_variable_bytes(&module) <= SAFARIS_VARIABLE_BYTES);
    module
}

fn most_variable_bytes(module: &Module) -> u32 {
    let size = |of| module.types[of].inner.size(module.to_ctx());
    let functions = module.functions.iter().map(|(_, it)| it).chain([&module.entry_points[0].function]);
    let locals = functions.map(|function| function.local_variables.iter().map(|(_, it)| size(it.ty)).sum());
    let private = module.global_variables.iter().filter(|(_, it)| it.space == naga::AddressSpace::Private);
    locals.fold(private.map(|(_, it)| size(it.ty)).sum(), u32::max)
}

#[test]
fn the_variables_of_a_function_are_added_up() {
    let wgsl = "@compute @workgroup_size(1) fn f() { var a: array<u32, 2000>; { var b: array<u32, 49>; } }";
    assert_eq!(most_variable_bytes(&naga::front::wgsl::parse_str(wgsl).unwrap()), SAFARIS_VARIABLE_BYTES + 4);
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
    let all = Abilities::UNLIMITED;
    assert!(!W::gpu_kernels(kind, Abilities::GUARANTEED).is_empty());
    let mut seen = Vec::new();
    for kernel in W::gpu_kernels(kind, all) {
        let is_offered = |abilities| W::gpu_kernels(kind, abilities).contains(&kernel);
        let needs_u64 = !is_offered(Abilities { has_u64: false, ..all });
        let capabilities = if needs_u64 { Capabilities::SHADER_INT64 } else { Capabilities::empty() };
        for pass in W::passes(kind, kernel) {
            if seen.contains(&pass) {
                continue;
            }
            seen.push(pass);
            let module = translated(&W::wgsl(kind, pass).unwrap(), capabilities);

            let shared =
                module.global_variables.iter().filter(|(_, it)| it.space == naga::AddressSpace::WorkGroup);
            let bytes: u32 = shared.map(|(_, it)| module.types[it.ty].inner.size(module.to_ctx())).sum();
            if bytes > Abilities::GUARANTEED.workgroup_bytes {
                assert!(
                    !is_offered(Abilities { workgroup_bytes: bytes - 1, ..all }),
                    "{pass} understates its memory"
                );
            }
            let threads: u32 = module.entry_points[0].workgroup_size.iter().product();
            if threads > Abilities::GUARANTEED.workgroup_threads {
                assert!(
                    !is_offered(Abilities { workgroup_threads: threads - 1, ..all }),
                    "{pass} understates its threads"
                );
            }
        }
    }
}

#[test]
fn every_variant_validates_and_translates() {
    nice::Base::all().for_each(check_variants::<nice::Span>);
    [quantus::Walk::Consecutive, quantus::Walk::Line].into_iter().for_each(check_variants::<quantus::Span>);
    for base in nice::Base::all().filter(|&base| nice::only::has_roots(base)) {
        Scheme::all(base).into_iter().for_each(check_variants::<nice::only::Field>);
    }
    for chain in Chain::ALL {
        translated(&chain.wgsl(), Capabilities::empty());
    }
}

#[test]
fn every_midout_variant_validates_and_translates() {
    let bases = nice::Base::all().filter(|&base| nice::only::has_roots(base));
    bases
        .filter_map(|base| nice::midout::Scheme::usual(base).ok())
        .for_each(check_variants::<nice::midout::Field>);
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

/// Otherwise no cache would know a kernel again.
#[test]
fn a_kernel_has_the_same_text_every_time() {
    let (base, walk) = (crate::base(58), quantus::Walk::Line);
    let scheme = *Scheme::all(base).last().unwrap();
    let texts = || {
        [
            nice::Span::wgsl(base, "u32-planes").unwrap(),
            nice::only::Field::wgsl(scheme, "u32-join").unwrap(),
            quantus::Span::wgsl(walk, "u32-floats").unwrap(),
            quantus::Span::wgsl(walk, "u64-fast").unwrap(),
        ]
    };
    let first = texts();
    assert!((0..4).all(|_| texts() == first));
}
