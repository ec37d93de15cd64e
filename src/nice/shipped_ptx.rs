//! The CUDA kernels of the bases in public use, compiled ahead so that they need only the driver.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use flate2::read::GzDecoder;

use crate::Base;

pub const BASES: RangeInclusive<u32> = 50..=64;

/// The line that comes before each kernel.
pub fn heading(base: Base, kernel: &str) -> String {
    format!("// {kernel} in base {base}\n")
}

pub(crate) fn find(base: Base, kernel: &str) -> Option<&'static str> {
    static ALL: LazyLock<String> = LazyLock::new(|| {
        std::io::read_to_string(GzDecoder::new(&include_bytes!("../../generated/nice.ptx.gz")[..]))
            .unwrap_or_default()
    });
    ALL.split_once(&heading(base, kernel))?.1.split("//").next()
}
