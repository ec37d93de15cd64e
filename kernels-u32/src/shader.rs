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
type Scratch = NativeExpand<Array<Quad>>;

/// Four words, which one instruction loads or stores.
pub(crate) type Quad = Vector<u32, Const<4>>;

#[cube]
pub(crate) fn quad(first: u32, second: u32, third: u32, fourth: u32) -> Quad {
    let mut quad = Quad::new(first);
    quad[1] = second;
    quad[2] = third;
    quad[3] = fourth;
    quad
}

/// A kernel that is specialised to its work, and not yet in any language.
pub struct Shader {
    definition: KernelDefinition,
    intrinsics: Vec<Intrinsic>,
}

/// A function that CubeCL cannot say, written in each language under the name `intrinsic`.
#[derive(Clone, Copy)]
pub(crate) struct Intrinsic {
    /// A shader has only one of that name. Any other has its own, and a constant for its third operand that marks its calls.
    pub name_and_mark: Option<(&'static str, u32)>,
    pub wgsl: &'static str,
    #[cfg_attr(not(feature = "cuda"), expect(dead_code, reason = "only the CUDA compiler reads it"))]
    pub cuda: &'static str,
}

/// Calls one of the shader's [`Intrinsic`]s. CubeCL prints this as `fma`, which no language has for integers, and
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

fn link(text: String, intrinsics: &[Intrinsic], source: fn(&Intrinsic) -> &'static str) -> String {
    let text = with_sorted_variables(&text);
    if intrinsics.is_empty() {
        return text;
    }
    let renamed = |line: &str| {
        let Some((before, operands)) = line.split_once("= fma(") else { return line.into() };
        let mut named = intrinsics.iter().filter_map(|it| it.name_and_mark);
        let marked = named.find(|(_, mark)| operands.ends_with(&format!("({mark}));")));
        format!("{before}= {}({operands}", marked.map_or("intrinsic", |(name, _)| name))
    };
    let sources = intrinsics.iter().map(|it| source(it).to_owned());
    Vec::from_iter(sources.chain(text.lines().map(renamed))).join("\n")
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
        Self::build(workgroup_size, |builder, input, output| expand(&mut builder.scope, input, output))
    }

    /// One pass of several.
    pub(crate) fn with_scratch(
        workgroup_size: u32,
        expand: impl FnOnce(&mut Scope, Input, Output, Scratch),
    ) -> Self {
        Self::build(workgroup_size, |builder, input, output| {
            let scratch = Array::<Quad>::expand_output(&ArrayCompilationArg { inplace: None }, builder);
            expand(&mut builder.scope, input, output, scratch);
        })
    }

    fn build(workgroup_size: u32, expand: impl FnOnce(&mut KernelBuilder, Input, Output)) -> Self {
        let mut builder = KernelBuilder::new();
        AddressType::U32.register(&mut builder.scope);
        let buffer = ArrayCompilationArg { inplace: None };
        let input = Array::<u32>::expand(&buffer, &mut builder);
        let output = Array::<Atomic<u32>>::expand_output(&buffer, &mut builder);
        expand(&mut builder, input, output);

        let size = CubeDim::new_1d(workgroup_size);
        let settings = KernelSettings::default().cube_dim(size).kernel_name(ENTRY_POINT);
        Self { definition: builder.build(settings), intrinsics: Vec::new() }
    }

    pub(crate) fn with(mut self, intrinsic: Intrinsic) -> Self {
        self.intrinsics.push(intrinsic);
        self
    }

    pub fn wgsl(self) -> Result<String, CompileError> {
        let intrinsics = self.intrinsics.clone();
        Ok(link(self.compile(WgslCompiler::default(), &Default::default())?.to_string(), &intrinsics, |it| {
            it.wgsl
        }))
    }

    /// The text needs no header, and gives with it how many bytes of shared memory a launch must ask for.
    /// The macro `BLOCKS` says how many blocks should fit on a multiprocessor.
    #[cfg(feature = "cuda")]
    pub fn cuda(self) -> Result<(String, u32), CompileError> {
        use cubecl_cpp::cuda::{CudaDialect, mma::PtxWmmaCompiler};
        use cubecl_cpp::shared::CppCompiler;

        let bounds = format!("__launch_bounds__({}", self.definition.cube_dim.num_elems());
        let intrinsics = self.intrinsics.clone();
        let mut kernel =
            self.compile(CppCompiler::<CudaDialect<PtxWmmaCompiler>>::default(), &Default::default())?;
        lay_out(&mut kernel.body.shared_memories);
        let text =
            link(kernel.to_string().replace("#include <cuda_runtime.h>", ""), &intrinsics, |it| it.cuda);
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
