//! What a change of settings means for a workload's run.

use std::hash::{Hash, Hasher};

use fnv::FnvHasher;
use lendwatt_control::link::Sliders;
use lendwatt_settings::{Problem, Settings};
use lendwatt_terminal::RunOptions;

use crate::Workload;
use crate::process::Launcher;

/// The changed keys that only a new worker can take.
pub fn keys_for_new_worker(workload: &Workload, before: &Settings, after: &Settings) -> Vec<String> {
    let keys = before.table(workload.name).differences(after.table(workload.name));
    keys.into_iter().filter(|key| !Sliders::KEYS.contains(&key.as_str())).collect()
}

/// A fingerprint of the settings that say where the work goes, and as whose.
pub fn destination(workload: &Workload, settings: &Settings) -> String {
    let local_keys = RunOptions::local_keys();
    let mut hasher = FnvHasher::default();
    settings
        .table(workload.name)
        .without(&Vec::from_iter(local_keys.iter().map(String::as_str)))
        .hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// Whether a run could begin with the settings `after`. A problem that names no key is laid to the one that has changed.
pub async fn check(
    launcher: &Launcher,
    workload: &Workload,
    before: &Settings,
    after: &Settings,
) -> Result<(), Problem> {
    after.check_complete(workload.name).map_err(|refusal| refusal.problem(workload.name))?;
    let keys = keys_for_new_worker(workload, before, after);
    let only_key = keys.first().filter(|_| keys.len() == 1).cloned();
    let verdict = launcher.check(workload, after, keys).await;
    verdict.map_err(|problem| Problem {
        table: Some(workload.name.into()),
        key: problem.key.or(only_key),
        ..problem
    })
}

/// Refuses only what the change itself has spoilt. A form is filled in one control at a time, so it may be incomplete.
pub async fn check_edit(
    launcher: &Launcher,
    workload: &Workload,
    before: &Settings,
    after: &Settings,
) -> Result<(), Problem> {
    let keys = keys_for_new_worker(workload, before, after);
    if keys.is_empty() || after.check_complete(workload.name).is_err() {
        return Ok(());
    }
    let Err(problem) = launcher.check(workload, after, keys.clone()).await else { return Ok(()) };
    if !problem.key.as_ref().is_some_and(|key| keys.contains(key)) {
        let old_verdict = launcher.check(workload, before, Vec::new()).await;
        if old_verdict.is_err_and(|old| old == problem) {
            return Ok(());
        }
    }
    let key = problem.key.filter(|key| keys.contains(key)).or(keys.first().cloned());
    Err(Problem { table: Some(workload.name.into()), key, ..problem })
}
