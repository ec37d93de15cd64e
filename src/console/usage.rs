//! The error of a command that was given wrongly.

use std::fmt::Display;

/// The program exits with 2 for this, as it does for other bad arguments.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(String);

/// For arguments that are each fine but do not fit together.
pub fn refusal(why: impl Display) -> anyhow::Error {
    Usage(format!("{why:#}")).into()
}
