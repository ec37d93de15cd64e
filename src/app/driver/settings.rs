//! Brings a run in line with the settings file, or else says why it is not.

use lendwatt_client::{Order, RunState};
use lendwatt_control::commands::not_in_effect;
use lendwatt_control::link::{Instruction, Sliders};
use lendwatt_settings::Problem;

use super::{Driver, Event};
use crate::changes;

const WAITS_FOR_FINISH: &str =
    "The work in hand is being finished as it was begun. This takes effect at the next Start.";
const BEATEN_BY_OPTION: &str = "The app was started with a choice of its own for this, which comes first.";

#[derive(Clone, Copy, PartialEq)]
pub enum Editor {
    Page,
    Other,
}

impl Driver {
    pub(super) fn follow_settings(&mut self, editor: Editor) {
        if let Some(problem) = &self.file.problem {
            return warn_of(problem);
        }
        self.latest_settings.send_replace(self.file.latest.clone());
        let sliders = self.sliders();
        for worker in self.workers.values() {
            worker.process.tell(Instruction::Sliders(sliders));
        }

        let (Some(run), Some(latest)) = (&mut self.run, &self.file.latest) else { return };
        run.held_back = None;
        let Some(in_use) = run.settings() else { return self.adopt_latest_settings() };
        let changed_keys = changes::keys_for_new_worker(&run.workload, in_use, latest);
        let state = self.supervisor.state();
        if changed_keys.is_empty() {
            return;
        }
        if state.has_ended() && editor == Editor::Page {
            // The page shows a failed run as stopped, and its form is mended one control at a time. So only Start goes on.
            return self.supervisor.obey(Order::Stop);
        }
        if self.supervisor.failure().is_some() {
            // There is no work to spare from a bad change.
            return self.adopt_latest_settings();
        }
        if state.has_ended() {
            return;
        }
        if state.is_finishing() && changes::destination(&run.workload, latest) != run.destination() {
            let table = Some(run.workload.name.into());
            let key = changed_keys.first().cloned();
            run.held_back = Some(Problem { table, key, ..Problem::general(WAITS_FOR_FINISH) });
            return;
        }
        let launcher = self.launcher.clone();
        let workload = run.workload;
        let [before, after] = [in_use.clone(), latest.clone()];
        let revision = self.file.revision;
        let events = self.event_sender.clone();
        tokio::spawn(async move {
            let verdict = changes::check(&launcher, &workload, &before, &after).await;
            let _ = events.send(Event::Checked(revision, verdict));
        });
    }

    pub(super) fn take_verdict(&mut self, revision: u32, verdict: Result<(), Problem>) {
        let (Some(run), Some(latest)) = (&mut self.run, &self.file.latest) else { return };
        // A Start has taken the latest settings as they were.
        let is_taken = run.settings().is_some_and(|in_use| in_use.text() == latest.text());
        if revision != self.file.revision || is_taken {
            return;
        }
        match verdict {
            Ok(()) => self.adopt_latest_settings(),
            Err(problem) => {
                warn_of(&problem);
                run.held_back = Some(problem);
            }
        }
    }

    fn adopt_latest_settings(&mut self) {
        let (Some(run), Some(latest)) = (&mut self.run, &self.file.latest) else { return };
        run.adopt(latest.clone());
        self.supervisor.replace_worker();
    }

    /// A run that has failed needs them too, since it goes on when the file changes.
    pub(super) fn note_need_of_settings(&mut self) {
        if let (Some(_), Some(latest)) = (&self.run, &self.file.latest) {
            self.saved.has_settings = !latest.text().trim().is_empty();
        }
        let has_run = self.supervisor.state() != RunState::Stopped || self.supervisor.failure().is_some();
        self.file.place.set_needed(has_run && self.saved.has_settings);
    }

    /// They are the file's latest, even while its other changes are held back.
    pub(super) fn sliders(&self) -> Sliders {
        let (Some(run), Some(latest)) = (&self.run, &self.file.latest) else { return Sliders::default() };
        Sliders {
            intensity: latest.get(run.workload.name, Sliders::INTENSITY_KEY),
            threads: self.threads.or_else(|| latest.get(run.workload.name, Sliders::THREADS_KEY)),
        }
    }

    pub(super) fn settings_problems(&self) -> Vec<Problem> {
        let mut problems = Vec::from_iter(self.file.problem.clone());
        let (Some(run), Some(latest)) = (&self.run, &self.file.latest) else { return problems };
        if !self.supervisor.state().has_ended() {
            problems.extend(run.held_back.clone());
        }
        for key in self.launcher.option_keys().filter(|key| latest.table(run.workload.name).contains(key)) {
            let table = Some(run.workload.name.into());
            problems.push(Problem { table, key: Some(key.into()), ..Problem::general(BEATEN_BY_OPTION) });
        }
        problems
    }
}

fn warn_of(problem: &Problem) {
    tracing::warn!("{}", not_in_effect(problem));
}
