//! What a user can ask of a run, and what they are told of it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Command {
    Run,
    Pause,
    /// Take no new work, and end when the work in hand has been delivered.
    Finish,
    /// Stop computing now. Finished results are still delivered.
    Stop,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Starting,
    Checking,
    Searching,
    Waiting,
    Paused,
    Finishing,
    Stopped,
}
