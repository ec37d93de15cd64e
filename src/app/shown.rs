//! What the page, the tray and `lendwatt status` are shown. One run of the app's may outlast several processes.

use std::collections::VecDeque;

use serde_json::{Value, json};

use crate::wish::{Wanted, Wish};

/// The page asks twice a second, and a large GPU has 160 results a second.
const RESULTS_KEPT: usize = 1000;
/// Where a workload's status has a count. Each process counts from zero.
const COUNTS: [&str; 8] = [
    "/searched",
    "/accepted",
    "/hashes",
    "/shares/accepted",
    "/shares/stale",
    "/shares/rejected",
    "/shares/forwarded",
    "/shares/sent",
];

#[derive(Default)]
pub struct Shown {
    pub wanted: Wanted,
    /// A `status` event.
    pub status: Value,
    /// Why the run failed, until the next Start.
    pub error: Option<String>,
    results: VecDeque<Value>,
    pub results_so_far: usize,
    /// The latest from any process of this run, with the counts of those before it.
    reported: Value,
    earlier: Value,
    is_current: bool,
}

impl Shown {
    pub fn begin_run(&mut self) {
        (self.error, self.reported, self.earlier, self.is_current) = Default::default();
    }

    pub fn end_process(&mut self) {
        (self.earlier, self.is_current) = (self.reported.clone(), false);
    }

    pub fn take_event(&mut self, mut event: Value) {
        match event["event"].as_str() {
            Some("status") => {
                for place in COUNTS {
                    if let (Some(count), Some(earlier)) =
                        (event.pointer_mut(place), self.earlier.pointer(place))
                    {
                        *count = sum(count, earlier);
                    }
                }
                (self.reported, self.is_current) = (event, true);
            }
            Some("result") => {
                self.results.drain(..self.results.len().saturating_sub(RESULTS_KEPT - 1));
                self.results.push_back(event);
                self.results_so_far += 1;
            }
            Some("error") => self.error = event["message"].as_str().map(Into::into),
            _ => {}
        }
    }

    pub fn results_after(&self, seen: usize) -> Vec<Value> {
        let new = self.results_so_far.saturating_sub(seen);
        self.results.iter().skip(self.results.len().saturating_sub(new)).cloned().collect()
    }

    /// A process does not know why it was paused or ended, and its last word may have crossed with an order.
    pub fn refresh(&mut self) {
        let mut status = json!({ "event": "status", "notices": [], "device": null, "lifetime": null });
        let said = self.reported["state"].as_str().filter(|_| self.is_current);
        let correction = match (self.wanted.wish, said) {
            (Wish::Stop, Some("stopped")) => None,
            (Wish::Stop, _) if self.reported.is_null() && self.error.is_none() => {
                Some(("idle", "Nothing runs until you press Start."))
            }
            (Wish::Stop, _) => Some(("stopped", "Stopped.")),
            (Wish::Pause, _) => Some(("paused", "Paused.")),
            (Wish::Run, None | Some("stopped")) => Some(("starting", "Starting.")),
            _ => None,
        };
        merge(&mut status, &self.reported);
        merge(&mut status, &json!({ "workload": self.wanted.workload, "error": self.error }));
        if let Some((state, message)) = correction {
            merge(
                &mut status,
                &json!({ "state": state, "message": message, "rate": 0, "canTryNow": false, "figures": [], "devices": [] }),
            );
        } else if said == Some("paused") {
            // For the battery, say. The user has nothing to resume.
            status["state"] = "waiting".into();
        }
        self.status = status;
    }
}

fn merge(into: &mut Value, fields: &Value) {
    fields.as_object().into_iter().flatten().for_each(|(key, value)| into[key] = value.clone());
}

fn sum(left: &Value, right: &Value) -> Value {
    let exact = left.as_u64().zip(right.as_u64()).and_then(|(left, right)| left.checked_add(right));
    exact.map_or_else(|| json!(left.as_f64().unwrap_or(0.0) + right.as_f64().unwrap_or(0.0)), Value::from)
}
