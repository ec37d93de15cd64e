//! `app.json`. The app goes on with what its user left running, and no more.

use std::path::{Path, PathBuf};

use lendwatt_client::{Proof, RunState, read_record, write_record};
use lendwatt_control::timed_pause::PauseTimer;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
/// Enough to go back and forth between some servers.
const PROOFS_KEPT: usize = 16;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedRun {
    /// Its command. `None` before the first Start.
    pub workload: Option<String>,
    #[serde(rename = "wish")]
    state: SavedState,
    /// As in RFC 3339. 0.2.0 passes over it, and so stays paused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    paused_until: Option<String>,
    /// The run has settings, so a missing file is a loss and does not mean the defaults.
    #[serde(default)]
    pub has_settings: bool,
    /// The latest last.
    #[serde(default)]
    proofs: Vec<SettingsProof>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SavedState {
    #[default]
    #[serde(alias = "finish")]
    Stop,
    Run,
    Pause,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct SettingsProof {
    /// A fingerprint of the settings that say where the work goes.
    destination: String,
    proof: Proof,
}

impl SavedRun {
    /// In any doubt, nothing runs.
    pub fn read(data: &Path) -> Self {
        let text = std::fs::read_to_string(file_in(data)).unwrap_or_default();
        read_record(&text, VERSION).unwrap_or_default()
    }

    pub fn write(&self, data: &Path) {
        let file = file_in(data);
        if let Err(why) = lendwatt_settings::private_file::write(&file, &write_record(self, VERSION)) {
            tracing::warn!("{} cannot be written, so the next start will be idle: {why}.", file.display());
            let _ = std::fs::remove_file(&file);
        }
    }

    pub fn state(&self) -> RunState {
        match self.state {
            SavedState::Stop => RunState::Stopped,
            SavedState::Run => RunState::Running,
            SavedState::Pause => RunState::Paused,
        }
    }

    /// A run that was finishing is not begun again.
    pub fn set_state(&mut self, state: RunState) {
        self.state = match state {
            RunState::Running => SavedState::Run,
            RunState::Paused => SavedState::Pause,
            _ => SavedState::Stop,
        };
    }

    pub fn pause_timer(&self) -> PauseTimer {
        PauseTimer { end: self.paused_until.as_ref().and_then(|text| text.parse().ok()) }
    }

    /// After the state has been set.
    pub fn set_pause_timer(&mut self, timer: PauseTimer) {
        self.paused_until = timer.end_in(self.state()).map(|end| end.to_string());
    }

    pub fn proof_for(&self, destination: &str) -> Proof {
        let kept = self.proofs.iter().find(|kept| kept.destination == destination);
        kept.map_or(Proof::None, |kept| kept.proof)
    }

    pub fn note_proof(&mut self, destination: &str, proof: Proof) {
        if proof <= self.proof_for(destination) {
            return;
        }
        self.proofs.retain(|kept| kept.destination != destination);
        self.proofs.push(SettingsProof { destination: destination.into(), proof });
        if self.proofs.len() > PROOFS_KEPT {
            self.proofs.remove(0);
        }
    }
}

fn file_in(data: &Path) -> PathBuf {
    data.join("app.json")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_record_of_0_2_0_opens() {
        let wishes = [
            ("run", RunState::Running),
            ("pause", RunState::Paused),
            ("finish", RunState::Stopped),
            ("stop", RunState::Stopped),
        ];
        for (wish, state) in wishes {
            let text = format!(r#"{{"version":1,"workload":"primes","wish":"{wish}"}}"#);
            let saved: SavedRun = read_record(&text, VERSION).unwrap();
            assert_eq!((saved.workload.as_deref(), saved.state()), (Some("primes"), state));
            assert_eq!((saved.pause_timer().end, saved.has_settings), (None, false));
        }
    }

    #[test]
    fn a_proof_only_grows_and_is_for_its_own_settings() {
        let mut saved = SavedRun::default();
        saved.note_proof("a", Proof::ResultAccepted);
        saved.note_proof("a", Proof::ServerAnswered);
        let saved: SavedRun = read_record(&write_record(&saved, VERSION), VERSION).unwrap();
        assert_eq!([saved.proof_for("a"), saved.proof_for("b")], [Proof::ResultAccepted, Proof::None]);
    }
}
