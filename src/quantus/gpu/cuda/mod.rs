//! Poseidon2 in CUDA C, which has the carry flags that CubeCL lacks. This writes its tables.

mod tensor;

use kernels_u32::quantus::buffers::{input, output};
use kernels_u32::quantus::{NONCES_PER_WORKGROUP, SAMPLE_SIZE};
use qp_poseidon_core::Goldilocks;
use qp_poseidon_core::poseidon2::{INITIAL_EXTERNAL_CONSTANTS, MATRIX_DIAG};

use super::{CUDA_EXACT as EXACT, CUDA_FAST as FAST, CUDA_TENSOR as TENSOR};
use crate::gpu::constants::{AFTER_PARTIAL_ROUNDS, Constants, SECOND_OPENING_LAYER};
use crate::gpu::tables::PARTIAL_ROUNDS;
use crate::{LANES, Span, Walk};
use lendwatt_devices::cuda::{CudaWork, Source};

impl CudaWork for Span {
    /// Consecutive nonces are for scans and the captcha service, where no hit may be missed.
    fn cuda_kernels(walk: Walk) -> Vec<&'static str> {
        if walk == Walk::Line { vec![TENSOR, FAST, EXACT] } else { vec![EXACT] }
    }

    fn oldest_capability(kernel: &str) -> (i32, i32) {
        if kernel == TENSOR { (8, 0) } else { (0, 0) }
    }

    fn cuda_source(_: Walk, kernel: &str) -> Result<Source, lendwatt_engine::Fault> {
        let tensor =
            if kernel == TENSOR { tensor_tables() + include_str!("tensor.cu") } else { String::new() };
        Ok(Source {
            text: [
                include_str!("field.cu"),
                &tables(),
                include_str!("rounds.cu"),
                &tensor,
                include_str!("search.cu"),
            ]
            .join("\n"),
            entry: if kernel == EXACT { "search_exact" } else { "search_fast" },
            threads: NONCES_PER_WORKGROUP,
            // With more, too few registers are left.
            blocks: 5,
            shared_bytes: 0,
        })
    }

    fn shipped_ptx(_: Walk, kernel: &str) -> Option<&'static str> {
        Some(match kernel {
            TENSOR => include_str!("../../../../generated/poseidon2-tensor.ptx"),
            _ => include_str!("../../../../generated/poseidon2.ptx"),
        })
    }
}

fn list(values: impl IntoIterator<Item = impl Into<u64>>) -> String {
    format!("{{{}}}", Vec::from_iter(values.into_iter().map(|it| format!("{}u", it.into()))).join(", "))
}

fn tensor_tables() -> String {
    format!(
        "#define TILES {}\n#define LAGS {}\n__device__ __align__(16) const u32 FRAGMENTS[] = {};\n",
        tensor::TILES,
        list(tensor::lags()),
        list(tensor::fragments())
    )
}

fn tables() -> String {
    let slopes = |walk: Walk| format!("{{{}}}", walk.slopes().map(|slope| slope.to_string()).join(", "));
    let elements = |elements: &[Goldilocks]| list(elements.iter().map(|it| it.as_canonical_u64()));
    let Constants { before_layer, after_partial_sbox } = Constants::new();

    let numbers = [
        ("LANES", LANES),
        ("PARTIAL_ROUNDS", PARTIAL_ROUNDS),
        ("EXTERNAL_LAYERS", before_layer.len()),
        ("SECOND_OPENING_LAYER", SECOND_OPENING_LAYER),
        ("AFTER_PARTIAL_ROUNDS", AFTER_PARTIAL_ROUNDS.map(|layer| 1 << layer).iter().sum()),
        ("THREADS", NONCES_PER_WORKGROUP as usize),
        ("SAMPLE_SIZE", SAMPLE_SIZE as usize),
        ("IN_SIZE", input::SIZE),
        ("IN_COUNTER", input::COUNTER),
        ("IN_TARGET", input::TARGET),
        ("IN_SAMPLE", input::SAMPLE),
        ("IN_ON_LINE", input::ON_LINE),
        ("IN_STATE", input::WIDE_OPENING_STATE),
        ("OUT_HASHES", output::HASHES),
        ("OUT_CHECKSUM", output::CHECKSUM),
        ("OUT_SAMPLE_CHECKSUM", output::SAMPLE_CHECKSUM),
        ("OUT_LISTED", output::LISTED),
        ("OUT_LIST", output::LIST),
        ("LIST_CAPACITY", output::LIST_CAPACITY),
    ];
    // These are known as the kernel compiles, and end up in its instructions.
    let literals = [
        ("DIAGONAL", list(MATRIX_DIAG)),
        ("SHIFTED_DIAGONAL", elements(&MATRIX_DIAG.map(|it| Goldilocks::new(it) * Goldilocks::new(1 << 32)))),
        ("LINE_SLOPES", slopes(Walk::Line)),
        ("CONSECUTIVE_SLOPES", slopes(Walk::Consecutive)),
    ];
    let in_memory = [
        ("u64 FIRST_INITIAL[]", list(INITIAL_EXTERNAL_CONSTANTS[0])),
        // The loop starts one S-box more than it uses.
        ("u64 AFTER_PARTIAL_SBOX[PARTIAL_ROUNDS + 1]", elements(&after_partial_sbox)),
        ("u64 BEFORE_LAYER[][LANES]", elements(before_layer.as_flattened())),
    ];

    let macros = numbers.map(|(name, number)| (name, number.to_string())).into_iter().chain(literals);
    let arrays = in_memory.map(|(name, values)| format!("__constant__ {name} = {values};\n"));
    macros.map(|(name, value)| format!("#define {name} {value}\n")).chain(arrays).collect()
}
