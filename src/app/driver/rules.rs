//! The rules for pausing, and keeping the computer awake. The app sees to both for its workers. So a pause by rule
//! needs no worker, and the computer does not fall asleep between one worker and the next.

use lendwatt_control::link::Instruction;
use lendwatt_pausing::{Activity, Defaults, Gpu, PauseOptions, Verdict, Watcher};

use super::Driver;
use crate::supervisor::Ruling;

#[derive(Default)]
pub struct Rules {
    in_force: Option<InForce>,
    /// As the latest worker has found them.
    gpus: Vec<Gpu>,
    /// What the workers have been told.
    told: Verdict,
}

struct InForce {
    options: PauseOptions,
    watcher: Watcher,
    /// `None` until the watcher has given one.
    verdict: Option<Verdict>,
}

impl InForce {
    fn new(options: &PauseOptions, gpus: &[Gpu]) -> Self {
        Self {
            options: options.clone(),
            watcher: Watcher::start(options, Defaults::App, gpus),
            verdict: None,
        }
    }
}

impl Rules {
    /// Returns when the verdict has changed.
    pub async fn await_verdict(&mut self) {
        match &mut self.in_force {
            Some(in_force) => in_force.verdict = Some(in_force.watcher.next().await),
            None => std::future::pending().await,
        }
    }

    pub fn verdict_for_workers(&self) -> Verdict {
        self.told.clone()
    }

    pub fn set_gpus(&mut self, gpus: Vec<Gpu>) {
        if let Some(in_force) = self.in_force.as_ref().filter(|_| gpus != self.gpus) {
            in_force.watcher.set_gpus(gpus.clone());
        }
        self.gpus = gpus;
    }

    fn ruling(&self) -> Ruling {
        match self.in_force.as_ref().map(|in_force| &in_force.verdict) {
            Some(None) => Ruling::Awaited,
            Some(Some(Verdict { pause: Some(reason), .. })) => Ruling::Pause(reason.clone()),
            _ => Ruling::Work,
        }
    }
}

impl Driver {
    /// Nothing is watched while the user has paused or stopped the run.
    pub(super) fn follow_rules(&mut self) {
        let run = self.run.as_ref().filter(|_| self.supervisor.needs_rules());
        let wanted = run.map(|run| &run.pause_options);
        let rules = &mut self.rules;
        if wanted != rules.in_force.as_ref().map(|in_force| &in_force.options) {
            rules.in_force = wanted.map(|options| InForce::new(options, &rules.gpus));
        }
        self.supervisor.set_ruling(rules.ruling());

        let Some(InForce { verdict: Some(verdict), watcher, .. }) = &rules.in_force else { return };
        watcher
            .set_activity(Activity::of(self.supervisor.state().is_working(), self.status.borrow().work.rate));
        if *verdict != rules.told {
            for worker in self.workers.values() {
                worker.process.tell(Instruction::Rules(verdict.clone()));
            }
            rules.told = verdict.clone();
        }
    }
}
