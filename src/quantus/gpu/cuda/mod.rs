//! Poseidon2 in CUDA C, which has the carry flags that CubeCL lacks. This writes its tables.

use kernels_u32::quantus::buffers::{input, output};
use kernels_u32::quantus::{NONCES_PER_WORKGROUP, SAMPLE_SIZE};
use qp_poseidon_core::Goldilocks;
use qp_poseidon_core::poseidon2::{INITIAL_EXTERNAL_CONSTANTS, MATRIX_DIAG};

use super::{CUDA_EXACT as EXACT, CUDA_FAST as FAST};
use crate::gpu::constants::{AFTER_PARTIAL_ROUNDS, Constants, SECOND_OPENING_LAYER};
use crate::gpu::tables::PARTIAL_ROUNDS;
use crate::{LANES, Span, Walk};
use lendwatt_devices::cuda::{CudaWork, Source};

impl CudaWork for Span {
    /// Consecutive nonces are for scans and the captcha service, where no hit may be missed.
    fn cuda_kernels(walk: Walk) -> Vec<&'static str> {
        if walk == Walk::Line { vec![FAST, EXACT] } else { vec![EXACT] }
    }

    fn cuda_source(_: Walk, kernel: &str) -> Result<Source, lendwatt_engine::Fault> {
        Ok(Source {
            text: [include_str!("field.cu"), &tables(), include_str!("search.cu")].join("\n"),
            entry: if kernel == FAST { "search_fast" } else { "search_exact" },
            threads: NONCES_PER_WORKGROUP,
            // With more, some cards spill registers.
            blocks: 6,
            shared_bytes: 0,
        })
    }

    fn shipped_ptx(_: Walk, _: &str) -> Option<&'static str> {
        Some(include_str!("../../../../generated/poseidon2.ptx"))
    }
}

fn tables() -> String {
    let list = |values: &[u64]| {
        format!("{{{}}}", Vec::from_iter(values.iter().map(|it| format!("{it}ull"))).join(", "))
    };
    let slopes = |walk: Walk| format!("{{{}}}", walk.slopes().map(|slope| slope.to_string()).join(", "));
    let shifted = MATRIX_DIAG.map(|it| (Goldilocks::new(it) * Goldilocks::new(1 << 32)).as_canonical_u64());
    let Constants { before_layer, in_partial_sum } = Constants::new();
    let words =
        |constant: &Goldilocks| [0, 32].map(|shift| constant.as_canonical_u64() >> shift & 0xffff_ffff);
    let addends = Vec::from_iter(before_layer.as_flattened().iter().flat_map(words));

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
        ("DIAGONAL", list(&MATRIX_DIAG)),
        ("SHIFTED_DIAGONAL", list(&shifted)),
        ("LINE_SLOPES", slopes(Walk::Line)),
        ("CONSECUTIVE_SLOPES", slopes(Walk::Consecutive)),
    ];
    let in_memory = [
        ("u64 FIRST_INITIAL[]", list(&INITIAL_EXTERNAL_CONSTANTS[0])),
        ("u64 IN_PARTIAL_SUM[]", list(&in_partial_sum.map(|it| it.as_canonical_u64()))),
        ("Addend BEFORE_LAYER[][LANES]", list(&addends)),
    ];

    let macros = numbers.map(|(name, number)| (name, number.to_string())).into_iter().chain(literals);
    let arrays = in_memory.map(|(name, values)| format!("__constant__ {name} = {values};\n"));
    macros.map(|(name, value)| format!("#define {name} {value}\n")).chain(arrays).collect()
}
