//! Poseidon2 in CUDA C, which has the carry flags that CubeCL lacks. This writes its tables.

use kernels_u32::quantus::buffers::{input, output};
use kernels_u32::quantus::{NONCES_PER_WORKGROUP, SAMPLE_SIZE};
use qp_poseidon_core::Goldilocks;
use qp_poseidon_core::poseidon2::{
    INITIAL_EXTERNAL_CONSTANTS as INITIAL, INTERNAL_CONSTANTS as INTERNAL, MATRIX_DIAG,
    TERMINAL_EXTERNAL_CONSTANTS as TERMINAL,
};

use crate::backend::cuda::{CudaWork, Source};
use crate::quantus::constants::{LANES, PARTIAL_ROUNDS};
use crate::quantus::{Span, Walk};

const FAST: &str = "cuda-fast";
const EXACT: &str = "cuda-exact";

impl CudaWork for Span {
    const SHIPPED_PTX: Option<&str> = Some(include_str!("shipped.ptx"));

    /// Consecutive nonces are for scans and the pool service, where no hit may be missed.
    fn cuda_kernels(walk: Walk) -> Vec<&'static str> {
        if walk == Walk::Line { vec![FAST, EXACT] } else { vec![EXACT] }
    }

    fn cuda_source(_: Walk, kernel: &str) -> Result<Source, String> {
        Ok(Source {
            text: [&tables(), include_str!("field.cu"), include_str!("search.cu")].join("\n"),
            entry: if kernel == FAST { "search_fast" } else { "search_exact" },
            threads: NONCES_PER_WORKGROUP,
            // With more, some cards spill registers.
            blocks: 4,
            shared_bytes: 0,
        })
    }

    fn exact_form(kernel: &str) -> Option<&'static str> {
        (kernel == FAST).then_some(EXACT)
    }
}

/// What is added after each of the 17 external layers that follow the opening state's.
fn after_external_layers() -> Vec<[u64; LANES]> {
    let beginning = |values: &[u64]| std::array::from_fn(|lane| values.get(lane).copied().unwrap_or(0));
    let permutation = [&INITIAL[..], &[beginning(&INTERNAL[..1])], &TERMINAL[1..]].concat();
    // The last block is the terminator and one element of padding.
    [&permutation[1..], &[beginning(&[1, 1])], &permutation, &[beginning(&[])]].concat()
}

fn tables() -> String {
    let list = |values: &[u64]| {
        format!("{{{}}}", Vec::from_iter(values.iter().map(|it| format!("{it}ull"))).join(", "))
    };
    let slopes = |walk: Walk| format!("{{{}}}", walk.slopes().map(|slope| slope.to_string()).join(", "));
    let shifted = MATRIX_DIAG.map(|it| (Goldilocks::new(it) * Goldilocks::new(1 << 32)).as_canonical_u64());
    let layers = after_external_layers();
    let rows = Vec::from_iter(layers.iter().map(|row| list(row))).join(", ");

    let numbers = [
        ("LANES", LANES),
        ("PARTIAL_ROUNDS", PARTIAL_ROUNDS),
        ("EXTERNAL_LAYERS", layers.len()),
        // The line's first S-boxes are done apart, and the second permutation opens with a layer.
        ("AFTER_SBOXES", !(1 | 1 << 8) & 0x1_ffff),
        ("AFTER_PARTIAL_ROUNDS", 1 << 4 | 1 << 13),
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
        ("DIAGONAL", list(&MATRIX_DIAG)),
        ("SHIFTED_DIAGONAL", list(&shifted)),
        ("LINE_SLOPES", slopes(Walk::Line)),
        ("CONSECUTIVE_SLOPES", slopes(Walk::Consecutive)),
    ];
    let in_memory = [
        ("FIRST_INITIAL[]", list(&INITIAL[0])),
        ("FIRST_TERMINAL[]", list(&TERMINAL[0])),
        ("AFTER_PARTIAL_ROUND[]", list(&[&INTERNAL[1..], &TERMINAL[0][..1]].concat())),
        ("AFTER_EXTERNAL_LAYER[][LANES]", format!("{{{rows}}}")),
    ];

    let macros = numbers.map(|(name, number)| (name, number.to_string())).into_iter().chain(literals);
    let arrays =
        in_memory.map(|(name, values)| format!("__constant__ unsigned long long {name} = {values};\n"));
    macros.map(|(name, value)| format!("#define {name} {value}\n")).chain(arrays).collect()
}
