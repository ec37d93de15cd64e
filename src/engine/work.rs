//! What a workload tells the engine.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// A stretch of consecutive candidates: a whole job, or any slice of one.
pub trait Work: Clone + Display + Serialize + DeserializeOwned + Send + 'static {
    /// Names the workload to a CPU worker.
    const NAME: &'static str;
    /// Whether findings hold counts, which [`Self::verify`] cannot vouch for. If so, a GPU must give a known
    /// answer again at the end of every launch.
    const HAS_COUNTS: bool = false;
    /// What kernels are specialised to. Each kind is compiled, tested and timed separately.
    type Kind: Copy + Debug + Eq + Hash + Send;
    type Findings: Clone + Default + Serialize + DeserializeOwned + Send;
    /// What [`Self::verify`] can find wrong.
    type Flaw: std::error::Error + Send + Sync + 'static;

    fn kind(&self) -> Self::Kind;
    /// In pieces that take about equally long. Batches are cut and timed by this.
    fn size(&self) -> u64;
    /// The candidates that those pieces stand for, skipped ones included. Rates and totals count these.
    fn covered(&self) -> u128 {
        self.size().into()
    }
    fn slice(&self, offsets: Range<u64>) -> Self;
    /// Where a kernel's counter would wrap, a batch from this offset must end.
    fn longest_batch(&self, _offset: u64) -> u64 {
        u64::MAX
    }
    /// A CPU's shortest batch. Its other short ones are this times a power of two.
    fn cpu_unit(_kind: Self::Kind) -> u64 {
        64
    }
    fn merge(total: &mut Self::Findings, part: &Self::Findings);
    /// For a workload whose finds are paid for one by one.
    fn shares_in(_findings: &Self::Findings) -> u64 {
        0
    }

    fn search_plainly(&self) -> Self::Findings;
    fn search_with_simd(&self, level: fearless_simd::Level) -> Self::Findings;

    /// Small pieces of work that between them take every path through a kernel. With none, no kernel is used.
    fn known_answer_cases(kind: Self::Kind) -> Vec<Self>;
    /// Recomputes every candidate with the reference, and checks all else that can be checked cheaply.
    /// `truncated` findings had no room for all their candidates.
    fn verify(&self, findings: &Self::Findings, truncated: bool) -> Result<(), Self::Flaw>;
    /// Whether two searches of the same work came to the same answer.
    fn agree(left: &Self::Findings, right: &Self::Findings) -> bool;
}
