//! What a nice-only search found.

use serde::{Deserialize, Serialize};

use crate::Find;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Finds {
    /// How many were searched to the end. A device that skips one cannot pass for having found nothing.
    pub pieces: u64,
    pub witnesses: u64,
    /// The wrapping sum of each witness times its count of distinct digits.
    pub checksum: u32,
    /// The nice numbers, ascending. Under a lowered cutoff, the witnesses above it.
    pub listed: Vec<Find>,
}

impl Finds {
    pub(super) fn count(&mut self, witness: Find, cutoff: u32) {
        self.witnesses += 1;
        self.checksum = self.checksum.wrapping_add((witness.number as u32).wrapping_mul(witness.num_uniques));
        if witness.num_uniques > cutoff {
            self.listed.insert(self.listed.partition_point(|&listed| listed < witness), witness);
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.pieces += other.pieces;
        self.witnesses += other.witnesses;
        self.checksum = self.checksum.wrapping_add(other.checksum);
        self.listed.extend(&other.listed);
        self.listed.sort();
    }
}
