//! Turns a `#[cube]` kernel into shader text.

use cubecl::Compiler;
use cubecl::ir::{AddressType, Scope};
use cubecl::prelude::*;
use cubecl_wgpu::WgslCompiler;

pub use cubecl::CompilationError as CompileError;

pub const ENTRY_POINT: &str = "search";
/// 128 MiB, the most that WebGPU promises to bind.
pub const SCRATCH_WORDS: usize = 32 << 20;

type Input = NativeExpand<Array<u32>>;
type Output = NativeExpand<Array<Atomic<u32>>>;

/// A kernel that is specialised to its work, and not yet in any language.
pub struct Shader {
    definition: KernelDefinition,
    intrinsic: Option<Intrinsic>,
}

/// A function that CubeCL cannot say, written in each language under the name `intrinsic`.
pub(crate) struct Intrinsic {
    pub wgsl: &'static str,
    #[cfg_attr(not(feature = "cuda"), expect(dead_code, reason = "only the CUDA compiler reads it"))]
    pub cuda: &'static str,
}

/// Calls the shader's [`Intrinsic`]. CubeCL prints this as `fma`, which no language has for integers, and
/// the call is then renamed. So such a shader can have no `fma` of floats.
#[cube]
pub(crate) fn intrinsic(first: u32, second: u32, third: u32) -> u32 {
    fma(first, second, third)
}

/// CubeCL declares them in the order of a hash map. Caches of compiled kernels need the same text every time.
fn with_sorted_variables(text: &str) -> String {
    let is_declaration =
        |line: &str| line.contains(" l_mut_") && line.ends_with(';') && !line.contains(['=', '(']);
    let mut lines = Vec::from_iter(text.lines());
    lines.chunk_by_mut(|line, next| is_declaration(line) && is_declaration(next)).for_each(<[_]>::sort);
    lines.join("\n")
}

/// Likewise for where it puts each array in shared memory.
#[cfg(feature = "cuda")]
fn lay_out<D: cubecl_cpp::Dialect>(memories: &mut [cubecl_cpp::shared::SharedMemory<D>]) {
    use cubecl_cpp::shared::SharedMemory::{Array, Value};

    memories.sort_by_key(|&(Array { index, .. } | Value { index, .. })| index);
    let mut end = 0usize;
    for memory in memories {
        let (size, Array { offset, align, .. } | Value { offset, align, .. }) = (memory.size(), memory);
        *offset = end.next_multiple_of(*align);
        end = *offset + size;
    }
}

fn link(text: String, intrinsic: Option<&str>) -> String {
    let text = with_sorted_variables(&text);
    match intrinsic {
        Some(source) => format!("{source}\n{}", text.replace("= fma(", "= intrinsic(")),
        None => text,
    }
}

/// CubeCL loads an atomic by adding 0 to it, for which the threads of a warp would take turns.
#[cfg(feature = "cuda")]
fn with_plain_load(line: &str) -> String {
    match line.strip_suffix(", uint32(0));").and_then(|rest| rest.split_once("atomicAdd(")) {
        Some((before, word)) => format!("{before}*(volatile uint32 *)({word});"),
        None => line.into(),
    }
}

impl Shader {
    pub fn new(workgroup_size: u32, expand: impl FnOnce(&mut Scope, Input, Output)) -> Self {
        let mut builder = KernelBuilder::new();
        AddressType::U32.register(&mut builder.scope);
        let buffer = ArrayCompilationArg { inplace: None };
        let input = Array::<u32>::expand(&buffer, &mut builder);
        let output = Array::<Atomic<u32>>::expand_output(&buffer, &mut builder);
        expand(&mut builder.scope, input, output);

        let size = CubeDim::new_1d(workgroup_size);
        let settings = KernelSettings::default().cube_dim(size).kernel_name(ENTRY_POINT);
        Self { definition: builder.build(settings), intrinsic: None }
    }

    pub(crate) fn with(self, intrinsic: Intrinsic) -> Self {
        Self { intrinsic: Some(intrinsic), ..self }
    }

    pub fn wgsl(self) -> Result<String, CompileError> {
        let intrinsic = self.intrinsic.as_ref().map(|it| it.wgsl);
        Ok(link(self.compile(WgslCompiler::default(), &Default::default())?.to_string(), intrinsic))
    }

    /// The text needs no header, and gives with it how many bytes of shared memory a launch must ask for.
    /// The macro `BLOCKS` says how many blocks should fit on a multiprocessor.
    #[cfg(feature = "cuda")]
    pub fn cuda(self) -> Result<(String, u32), CompileError> {
        use cubecl_cpp::cuda::{CudaDialect, mma::PtxWmmaCompiler};
        use cubecl_cpp::shared::CppCompiler;

        let bounds = format!("__launch_bounds__({}", self.definition.cube_dim.num_elems());
        let intrinsic = self.intrinsic.as_ref().map(|it| it.cuda);
        let mut kernel =
            self.compile(CppCompiler::<CudaDialect<PtxWmmaCompiler>>::default(), &Default::default())?;
        lay_out(&mut kernel.body.shared_memories);
        let text = link(kernel.to_string().replace("#include <cuda_runtime.h>", ""), intrinsic);
        let text = Vec::from_iter(text.lines().map(with_plain_load)).join("\n");
        Ok((text.replace(&bounds, &format!("{bounds}, BLOCKS")), kernel.shared_memory_size() as u32))
    }

    fn compile<C: Compiler>(
        self,
        mut compiler: C,
        options: &C::CompilationOptions,
    ) -> Result<C::Representation, CompileError> {
        compiler.compile(self.definition, options, ExecutionMode::Unchecked, AddressType::U32.unsigned_type())
    }
}
