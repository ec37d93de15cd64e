//! What the app and a worker process say to each other: one line of JSON each time, on the worker's standard input
//! and output. The worker's log is its standard error.

use std::collections::BTreeMap;

use lendwatt_client::{Phase, Proof, RunState, Totals};
use lendwatt_pausing::{Gpu, Verdict};
use lendwatt_settings::Problem;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

/// The hidden option that makes a command a worker.
pub const WORKER_OPTION: &str = "supervised";

/// A workload's own value. The app passes it on as it was written, so no number in it is rounded.
pub type Json = Box<RawValue>;
/// A workload's own object.
pub type Fields = BTreeMap<String, Json>;

/// From the app. The first is `Settings`, and the second is `Check` or `Begin`.
#[derive(Serialize, Deserialize)]
pub enum Instruction {
    /// The text to use in place of the file, which may hold an edit that cannot be used.
    Settings(String),
    /// Only find out whether this machine can honour the settings, and end.
    Check {
        changed_keys: Vec<String>,
    },
    Begin(Handover),
    Enter(RunState),
    TryNow,
    Sliders(Sliders),
    /// The app watches the rules for pausing.
    Rules(Verdict),
    /// An earlier worker has counted more since the handover.
    EarlierCounts(Json),
}

/// From a worker.
#[derive(Serialize, Deserialize)]
pub enum Report {
    /// Those for the rules to watch. It comes before any status, and again if the work falls back to another GPU.
    Gpus(Vec<Gpu>),
    Status(Box<Snapshot>),
    /// A `result` event.
    Result(Json),
    Failed(WorkerFailure, Proof),
    /// It has heard the order to leave. Closing its devices may keep it from saying more for a while.
    Leaving,
    /// A signal has asked it to end, and it is saving its work.
    Terminated,
}

/// What a run has of its earlier workers.
#[derive(Serialize, Deserialize)]
pub struct Handover {
    pub state: RunState,
    pub sliders: Sliders,
    pub verdict: Verdict,
    pub proof: Proof,
    pub earlier_counts: Json,
}

/// The settings that a worker takes while it works. `None` is the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sliders {
    pub intensity: Option<u8>,
    pub threads: Option<usize>,
}

/// A workload's status, with the parts of it that the app must understand.
#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    /// With the counts of the whole run.
    pub status: Fields,
    /// Of this worker alone.
    pub own_counts: Json,
    pub state: RunState,
    pub proof: Proof,
    pub is_awaiting_reply: bool,
    pub has_work_in_hand: bool,
    pub phase: Phase,
    pub message: String,
    pub rate: f64,
    pub notices: Vec<String>,
    pub lifetime: Option<Totals>,
    pub credited: Option<String>,
    pub figures: Vec<String>,
    /// All the news of the run that no one may miss.
    pub headlines: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkerFailure {
    pub problem: Problem,
    /// Another worker may fare better later, with the same settings.
    pub may_pass: bool,
}

impl Sliders {
    pub const INTENSITY_KEY: &str = "intensity";
    pub const THREADS_KEY: &str = "threads";
    pub const KEYS: [&str; 2] = [Self::INTENSITY_KEY, Self::THREADS_KEY];
}

pub fn json_of(value: &impl Serialize) -> Json {
    to_raw_value(value).expect("statuses and counts have no maps with keys that JSON lacks")
}

pub fn fields_of(object: &impl Serialize) -> Fields {
    serde_json::from_str(json_of(object).get()).expect("statuses and counts are objects")
}
