//! The CUDA kernels of the bases in public use, compiled ahead so that they need only the driver.

use std::fmt::Debug;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use flate2::read::GzDecoder;

pub const BASES: RangeInclusive<u32> = 50..=64;

/// The line that comes before each kernel.
pub fn heading(kind: impl Debug, kernel: &str) -> String {
    format!("// {kernel} for {kind:?}\n")
}

pub(crate) fn find(kind: impl Debug, kernel: &str) -> Option<&'static str> {
    static ALL: LazyLock<String> = LazyLock::new(|| unpack(include_bytes!("../../generated/nice.ptx.gz")));
    find_in(&ALL, kind, kernel)
}

pub(crate) fn unpack(file: &[u8]) -> String {
    std::io::read_to_string(GzDecoder::new(file)).unwrap_or_default()
}

pub(crate) fn find_in(all: &'static str, kind: impl Debug, kernel: &str) -> Option<&'static str> {
    all.split_once(&heading(kind, kernel))?.1.split("//").next()
}
