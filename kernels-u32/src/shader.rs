//! Turns a `#[cube]` kernel into shader text.

use cubecl::Compiler;
use cubecl::ir::{AddressType, Scope};
use cubecl::prelude::*;
use cubecl_wgpu::WgslCompiler;

pub use cubecl::CompilationError as CompileError;

pub const ENTRY_POINT: &str = "search";

type Input = NativeExpand<Array<u32>>;
type Output = NativeExpand<Array<Atomic<u32>>>;

/// A kernel that is specialised to its work, and not yet in any language.
pub struct Shader(KernelDefinition);

impl Shader {
    pub fn new(workgroup_size: u32, expand: impl FnOnce(&mut Scope, Input, Output)) -> Self {
        let mut builder = KernelBuilder::new();
        AddressType::U32.register(&mut builder.scope);
        let buffer = ArrayCompilationArg { inplace: None };
        let input = Array::<u32>::expand(&buffer, &mut builder);
        let output = Array::<Atomic<u32>>::expand_output(&buffer, &mut builder);
        expand(&mut builder.scope, input, output);

        let size = CubeDim::new_1d(workgroup_size);
        Self(builder.build(KernelSettings::default().cube_dim(size).kernel_name(ENTRY_POINT)))
    }

    pub fn wgsl(self) -> Result<String, CompileError> {
        Ok(self.compile(WgslCompiler::default(), &Default::default())?.to_string())
    }

    /// The text needs no header, and gives with it how many bytes of shared memory a launch must ask for.
    /// The macro `BLOCKS` says how many blocks should fit on a multiprocessor.
    #[cfg(feature = "cuda")]
    pub fn cuda(self) -> Result<(String, u32), CompileError> {
        use cubecl_cpp::cuda::{CudaDialect, mma::PtxWmmaCompiler};
        use cubecl_cpp::shared::CppCompiler;

        let bounds = format!("__launch_bounds__({}", self.0.cube_dim.num_elems());
        let kernel =
            self.compile(CppCompiler::<CudaDialect<PtxWmmaCompiler>>::default(), &Default::default())?;
        let text = kernel.to_string().replace("#include <cuda_runtime.h>", "");
        Ok((text.replace(&bounds, &format!("{bounds}, BLOCKS")), kernel.shared_memory_size() as u32))
    }

    fn compile<C: Compiler>(
        self,
        mut compiler: C,
        options: &C::CompilationOptions,
    ) -> Result<C::Representation, CompileError> {
        compiler.compile(self.0, options, ExecutionMode::Unchecked, AddressType::U32.unsigned_type())
    }
}
