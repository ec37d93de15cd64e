//! Quantus proof of work: find a nonce whose Poseidon2 hash, with a block's header, is below a target.

mod errors;
#[cfg(feature = "wgpu")]
mod gpu;
mod puzzle;
pub mod report;
mod session;
mod simd;
mod span;
#[cfg(feature = "network")]
pub mod upstream;
mod walk;
#[cfg(target_arch = "wasm32")]
pub mod web;
pub mod wire;

pub use errors::{Flaw, PuzzleError};
pub use puzzle::{Bytes, Difficulty, Header, Nonce, Target, hash};
pub use report::{AcceptedShare, ScanReport, ShareOutcome, Status};
pub use session::{Destination, Session};
pub use span::{Hits, Span, SpanFindings};
pub use walk::Walk;

/// Field elements in Poseidon2's state.
const LANES: usize = 12;
