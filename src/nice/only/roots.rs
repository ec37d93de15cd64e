//! The residue filter. It loses no solution because a number equals the sum of its digits modulo b - 1, so
//! n² + n³ of a nice n equals 0 + 1 + ... + (b - 1).

use crate::Base;

/// The classes modulo b - 1 that a nice number can lie in. There are none when b is 3 modulo 4.
pub fn roots(base: Base) -> Vec<u32> {
    let (b, classes) = (base.get(), base.get() - 1);
    (0..classes).filter(|n| n * n * (n + 1) % classes == b * classes / 2 % classes).collect()
}
