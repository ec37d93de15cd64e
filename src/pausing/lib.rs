//! When a run pauses by itself, to stay out of its user's way, and when it keeps the computer awake.
//!
//! `rules` decides from what a `Machine` tells it, and touches nothing else. `this_machine` is the real one. It asks
//! `system`, which has a module for each operating system, through sensors that cannot hang it.

mod awake;
mod gpus;
mod hours;
mod machine;
mod options;
mod programs;
mod rules;
mod sensor;
mod system;
mod this_machine;
mod time_to_come;
mod watcher;

pub use awake::Activity;
pub use gpus::{Gpu, WatchedGpus};
pub use options::{Defaults, PauseOptions};
pub use rules::Verdict;
pub use time_to_come::time_to_come;
pub use watcher::Watcher;
