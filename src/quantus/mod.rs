//! Quantus proof of work: find a nonce whose Poseidon2 hash, with a block's header, is below a target.

mod puzzle;
#[cfg(feature = "network")]
pub mod upstream;
pub mod wire;

pub use puzzle::{Bytes, Difficulty, Header, Nonce, Target, hash};
