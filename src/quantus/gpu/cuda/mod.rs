//! Poseidon2 in CUDA C, which has the carry flags that CubeCL lacks. This writes its tables.

mod tensor;

use kernels_u32::quantus::buffers::{input, output};
use kernels_u32::quantus::{NONCES_PER_WORKGROUP, SAMPLE_SIZE};
use qp_poseidon_core::Goldilocks;
use qp_poseidon_core::poseidon2::{INITIAL_EXTERNAL_CONSTANTS, MATRIX_DIAG};

use super::{
    CUDA_BLACKWELL as BLACKWELL, CUDA_EXACT as EXACT, CUDA_FAST as FAST, CUDA_HOPPER as HOPPER,
    CUDA_TENSOR as TENSOR,
};
use crate::gpu::constants::{AFTER_PARTIAL_ROUNDS, Constants, LAYERS, SECOND_OPENING_LAYER};
use crate::gpu::tables::PARTIAL_ROUNDS;
use crate::{LANES, Span, Walk};
use lendwatt_devices::cuda::{CudaWork, Source};

/// Its source checks this against its layout.
const HOPPER_SHARED_BYTES: u32 = 126_336;

impl CudaWork for Span {
    /// Consecutive nonces are for scans and the captcha service, where no hit may be missed.
    fn cuda_kernels(walk: Walk) -> Vec<&'static str> {
        if walk == Walk::Line { vec![BLACKWELL, HOPPER, TENSOR, FAST, EXACT] } else { vec![EXACT] }
    }

    fn runs_on(kernel: &str, capability: (i32, i32)) -> bool {
        match kernel {
            BLACKWELL => capability >= (10, 0),
            HOPPER => capability == (9, 0),
            TENSOR => capability >= (8, 0),
            _ => true,
        }
    }

    fn cuda_source(_: Walk, kernel: &str) -> Result<Source, lendwatt_engine::Fault> {
        // With more threads on a multiprocessor, too few registers are left.
        let usual =
            Source { entry: "search_fast", threads: NONCES_PER_WORKGROUP, blocks: 5, ..Source::default() };
        let (body, source) = match kernel {
            HOPPER => (
                tensor::text(include_str!("tensor/by_warpgroup.cu")),
                Source {
                    threads: 640,
                    blocks: 1,
                    shared_bytes: HOPPER_SHARED_BYTES,
                    is_persistent: true,
                    is_for_one_architecture: true,
                    ..usual
                },
            ),
            BLACKWELL => {
                (format!("#define BY_WORDS\n{}", tensor::text(include_str!("tensor/by_warp.cu"))), usual)
            }
            TENSOR => (tensor::text(include_str!("tensor/by_warp.cu")), usual),
            EXACT => (unsigned_text(), Source { entry: "search_exact", ..usual }),
            _ => (unsigned_text(), usual),
        };
        let parts = [include_str!("words.cu"), &numbers(&source), include_str!("report.cu"), &body];
        Ok(Source { text: parts.join("\n"), ..source })
    }

    fn shipped_ptx(_: Walk, kernel: &str) -> Option<&'static str> {
        Some(match kernel {
            BLACKWELL => include_str!("../../../../generated/poseidon2-blackwell.ptx"),
            HOPPER => include_str!("../../../../generated/poseidon2-hopper.ptx"),
            TENSOR => include_str!("../../../../generated/poseidon2-tensor.ptx"),
            _ => include_str!("../../../../generated/poseidon2.ptx"),
        })
    }
}

fn list(values: impl IntoIterator<Item = impl Into<u64>>) -> String {
    format!("{{{}}}", Vec::from_iter(values.into_iter().map(|it| format!("{}u", it.into()))).join(", "))
}

fn slopes(walk: Walk) -> String {
    format!("{{{}}}", walk.slopes().map(|slope| slope.to_string()).join(", "))
}

fn elements(elements: &[Goldilocks]) -> String {
    list(elements.iter().map(|it| it.as_canonical_u64()))
}

/// What all the kernels need.
fn numbers(source: &Source) -> String {
    let numbers = [
        ("LANES", LANES),
        ("PARTIAL_ROUNDS", PARTIAL_ROUNDS),
        ("EXTERNAL_LAYERS", LAYERS),
        ("SECOND_OPENING_LAYER", SECOND_OPENING_LAYER),
        ("AFTER_PARTIAL_ROUNDS", AFTER_PARTIAL_ROUNDS.map(|layer| 1 << layer).iter().sum()),
        ("THREADS", source.threads as usize),
        ("SHARED_BYTES", source.shared_bytes as usize),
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
    let macros = numbers.map(|(name, number)| format!("#define {name} {number}\n"));
    format!("{}#define LINE_SLOPES {}\n", macros.concat(), slopes(Walk::Line))
}

/// Of `cuda-fast` and `cuda-exact`.
fn unsigned_text() -> String {
    let Constants { before_layer, after_partial_sbox } = Constants::new();
    // These are known as the kernel compiles, and end up in its instructions.
    let literals = [
        ("DIAGONAL", list(MATRIX_DIAG)),
        ("SHIFTED_DIAGONAL", elements(&MATRIX_DIAG.map(|it| Goldilocks::new(it) * Goldilocks::new(1 << 32)))),
        ("CONSECUTIVE_SLOPES", slopes(Walk::Consecutive)),
    ];
    let in_memory = [
        ("u64 FIRST_INITIAL[]", list(INITIAL_EXTERNAL_CONSTANTS[0])),
        // The loop starts one S-box more than it uses.
        ("u64 AFTER_PARTIAL_SBOX[PARTIAL_ROUNDS + 1]", elements(&after_partial_sbox)),
        ("u64 BEFORE_LAYER[][LANES]", elements(before_layer.as_flattened())),
    ];

    let macros = literals.map(|(name, value)| format!("#define {name} {value}\n")).concat();
    let arrays = in_memory.map(|(name, values)| format!("__constant__ {name} = {values};\n")).concat();
    [include_str!("field.cu"), &macros, &arrays, include_str!("rounds.cu"), include_str!("search.cu")]
        .join("\n")
}
