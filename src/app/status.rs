//! What the page, the tray and `lendwatt status` are all shown.

use std::collections::VecDeque;

use lendwatt_client::{Overview, Phase, RunState};
use lendwatt_console as console;
use lendwatt_control::link::{Fields, Json, fields_of, json_of};
use lendwatt_settings::Problem;
use serde::Serialize;
use ts_rs::TS;

/// The page asks twice a second, and a large GPU has 160 results a second.
const RESULTS_KEPT: usize = 1000;

/// What the app's status has beside the workload's own.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AppStatus {
    pub version: &'static str,
    /// Null before the first Start.
    pub workload: Option<&'static str>,
    pub run: RunState,
    /// When the user's pause ends by itself, as in RFC 3339.
    pub paused_until: Option<String>,
    /// Why the work does not run.
    pub failure: Option<Problem>,
    /// The failure's message.
    pub error: Option<String>,
    /// The settings file's path.
    pub settings_file: String,
    /// Why the settings file is not wholly in effect.
    pub settings_problems: Vec<Problem>,
    /// It rises with each change of that file.
    pub settings_revision: u32,
    /// Who is credited or paid, once that is known.
    pub credited: Option<String>,
    /// In words: the rate while there is one, and what has been done.
    pub figures: Vec<String>,
}

/// How the work stands.
#[derive(Serialize)]
pub struct WorkStatus {
    /// A worker's status, or else an overview and the run's counts.
    #[serde(flatten)]
    pub fields: Fields,
    /// These are among the fields too.
    #[serde(skip)]
    pub phase: Phase,
    #[serde(skip)]
    pub message: String,
    #[serde(skip)]
    pub rate: f64,
}

impl From<Overview> for WorkStatus {
    fn from(overview: Overview) -> Self {
        Self {
            fields: fields_of(&overview),
            phase: overview.state,
            message: overview.message,
            rate: overview.rate,
        }
    }
}

#[derive(Serialize)]
pub struct Status {
    #[serde(flatten)]
    pub work: WorkStatus,
    #[serde(flatten)]
    pub app: AppStatus,
}

impl Status {
    pub fn event(&self) -> Json {
        json_of(&console::event("status", self))
    }
}

/// The latest `result` events.
#[derive(Default)]
pub struct Results {
    latest: VecDeque<Json>,
    pub so_far: usize,
}

impl Results {
    pub fn add(&mut self, event: Json) {
        if self.latest.len() == RESULTS_KEPT {
            self.latest.pop_front();
        }
        self.latest.push_back(event);
        self.so_far += 1;
    }

    pub fn after(&self, seen: usize) -> Vec<Json> {
        let new = self.so_far.saturating_sub(seen);
        self.latest.iter().skip(self.latest.len().saturating_sub(new)).cloned().collect()
    }
}
