//! Turns a `#[cube]` kernel into shader text.

use cubecl::Compiler;
use cubecl::ir::{AddressType, Scope};
use cubecl::prelude::*;
use cubecl_wgpu::WgslCompiler;

pub use cubecl::CompilationError as CompileError;

pub const ENTRY_POINT: &str = "search";

type Input = NativeExpand<Array<u32>>;
type Output = NativeExpand<Array<Atomic<u32>>>;

pub(crate) fn wgsl(
    workgroup_size: u32,
    expand: impl FnOnce(&mut Scope, Input, Output),
) -> Result<String, CompileError> {
    let mut builder = KernelBuilder::new();
    AddressType::U32.register(&mut builder.scope);
    let buffer = ArrayCompilationArg { inplace: None };
    let input = Array::<u32>::expand(&buffer, &mut builder);
    let output = Array::<Atomic<u32>>::expand_output(&buffer, &mut builder);
    expand(&mut builder.scope, input, output);

    let settings =
        KernelSettings::default().cube_dim(CubeDim::new_1d(workgroup_size)).kernel_name(ENTRY_POINT);
    let shader = WgslCompiler::default().compile(
        builder.build(settings),
        &Default::default(),
        ExecutionMode::Unchecked,
        AddressType::U32.unsigned_type(),
    )?;
    Ok(shader.to_string())
}
