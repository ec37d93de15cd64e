//! What can be wrong with a puzzle as it is typed or sent, or with what is said to solve it. Neither can pass.

use lendwatt_input::InputError;

use crate::Nonce;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PuzzleError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("there are {found} hex digits, not {wanted}")]
    Length { found: usize, wanted: usize },
    #[error("there are more than {0} hex digits")]
    TooLong(usize),
    #[error("the difficulty must be at least 1")]
    NoDifficulty,
    #[error("the count may be at most 2^59, not {0}")]
    TooManyNonces(u64),
    #[error("{0} nonces from this one would pass the last nonce, 2^512 - 1")]
    PastLastNonce(u64),
    #[error(
        "that would list about {0:.0} hits, and the limit is a million. Lower the count, or raise the difficulty"
    )]
    TooManyHits(f64),
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Flaw {
    #[error("{counted} hashes were counted, not {size}")]
    Count { counted: u64, size: u64 },
    #[error("a nonce is listed twice")]
    ListedTwice,
    #[error("the nonce {0} is nowhere near the target")]
    NoCandidate(Nonce),
}
