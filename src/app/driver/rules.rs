//! The rules for pausing. The app watches them for its workers, so that a pause by rule needs no worker.

use lendwatt_control::link::Instruction;
use lendwatt_pausing::{Defaults, Gpu, PauseOptions, Verdict, Watcher};

use super::Driver;
use crate::supervisor::Ruling;

#[derive(Default)]
pub struct Rules {
    watcher: Option<(PauseOptions, Watcher)>,
    /// As the latest worker has found them.
    gpus: Vec<Gpu>,
    /// `None` until the watcher has given one.
    verdict: Option<Verdict>,
}

impl Rules {
    pub async fn next_verdict(&mut self) -> Verdict {
        match &mut self.watcher {
            Some((_, watcher)) => watcher.next().await,
            None => std::future::pending().await,
        }
    }

    pub fn verdict(&self) -> Verdict {
        self.verdict.clone().unwrap_or_default()
    }

    pub fn set_gpus(&mut self, gpus: Vec<Gpu>) {
        if let Some((_, watcher)) = self.watcher.as_ref().filter(|_| gpus != self.gpus) {
            watcher.set_gpus(gpus.clone());
        }
        self.gpus = gpus;
    }

    fn ruling(&self) -> Ruling {
        match &self.verdict {
            None if self.watcher.is_some() => Ruling::Awaited,
            Some(Verdict { pause: Some(reason), .. }) => Ruling::Pause(reason.clone()),
            _ => Ruling::Work,
        }
    }
}

impl Driver {
    /// Nothing is watched while the user has paused or stopped the run.
    pub(super) fn watch_rules(&mut self) {
        let run = self.run.as_ref().filter(|_| self.supervisor.needs_rules());
        let wanted = run.map(|run| &run.pause_options);
        let rules = &mut self.rules;
        if wanted != rules.watcher.as_ref().map(|(options, _)| options) {
            rules.watcher = wanted.map(|it| (it.clone(), Watcher::start(it, Defaults::App, &rules.gpus)));
            rules.verdict = None;
        }
        self.supervisor.set_ruling(rules.ruling());
    }

    pub(super) fn take_rules_verdict(&mut self, verdict: Verdict) {
        for worker in self.workers.values() {
            worker.process.tell(Instruction::Rules(verdict.clone()));
        }
        self.rules.verdict = Some(verdict);
    }
}
