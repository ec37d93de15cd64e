//! One run of the app's, from Start to the next Start. It outlives its workers.

use lendwatt_client::Overview;
use lendwatt_control::link::Snapshot;
use lendwatt_pausing::PauseOptions;
use lendwatt_settings::{Problem, Settings};

use crate::ledger::Ledger;
use crate::status::WorkStatus;
use crate::supervisor::WorkerId;
use crate::{Workload, changes};

pub struct AppRun {
    pub workload: Workload,
    /// What its workers are given. `None` while the file has never been free of errors.
    settings: Option<Settings>,
    /// Their fingerprint, under which is kept what has worked.
    destination: String,
    pub pause_options: PauseOptions,
    /// Why the latest settings are not these.
    pub held_back: Option<Problem>,
    pub ledger: Box<dyn Ledger>,
    /// Of the newest worker that has reported.
    latest: Option<(WorkerId, Box<Snapshot>)>,
    /// That worker had other settings, and may have worked for someone else.
    is_latest_outdated: bool,
    /// The workers before this one were of earlier runs.
    first_worker: Option<WorkerId>,
}

impl AppRun {
    pub fn new(workload: Workload, settings: Option<Settings>) -> Self {
        let mut run = Self {
            workload,
            settings: None,
            destination: String::new(),
            pause_options: PauseOptions::default(),
            held_back: None,
            ledger: (workload.new_ledger)(),
            latest: None,
            is_latest_outdated: false,
            first_worker: None,
        };
        if let Some(settings) = settings {
            run.adopt(settings);
        }
        run
    }

    pub fn settings(&self) -> Option<&Settings> {
        self.settings.as_ref()
    }

    /// What they must also say before work can begin, such as a pool.
    pub fn lack_in_settings(&self) -> Option<Problem> {
        let name = self.workload.name;
        Some(self.settings()?.check_complete(name).err()?.problem(name))
    }

    pub fn destination(&self) -> &str {
        &self.destination
    }

    pub fn adopt(&mut self, settings: Settings) {
        self.destination = changes::destination(&self.workload, &settings);
        self.pause_options = settings.options(self.workload.name).expect("each value has been checked");
        self.settings = Some(settings);
        self.held_back = None;
        self.is_latest_outdated = true;
    }

    pub fn note_launch(&mut self, worker: WorkerId) {
        self.first_worker.get_or_insert(worker);
    }

    pub fn owns(&self, worker: WorkerId) -> bool {
        self.first_worker.is_some_and(|first| first <= worker)
    }

    pub fn has_begun(&self) -> bool {
        self.first_worker.is_some()
    }

    pub fn note_status(&mut self, worker: WorkerId, snapshot: Box<Snapshot>) {
        self.ledger.enter(worker, &snapshot.own_counts);
        let newest = self.latest.as_ref().map(|&(newest, _)| newest);
        if newest < Some(worker) {
            self.is_latest_outdated = false;
        }
        if newest <= Some(worker) {
            self.latest = Some((worker, snapshot));
        }
    }

    pub fn credited(&self) -> Option<String> {
        self.snapshot().filter(|_| !self.is_latest_outdated)?.credited.clone()
    }

    /// As the newest worker has it, with its figures in words.
    pub fn reported_status(&self) -> Option<(WorkStatus, Vec<String>)> {
        let Snapshot { status, phase, message, rate, figures, .. } = self.snapshot()?;
        let work =
            WorkStatus { fields: status.clone(), phase: *phase, message: message.clone(), rate: *rate };
        Some((work, figures.clone()))
    }

    /// The supervisor's overview, with what is left of the workers' statuses.
    pub fn status_without_worker(&self, mut overview: Overview) -> (WorkStatus, Vec<String>) {
        if let Some(snapshot) = self.snapshot() {
            overview.notices.clone_from(&snapshot.notices);
            overview.lifetime = snapshot.lifetime;
        }
        let mut work = WorkStatus::from(overview);
        work.fields.extend(self.ledger.fields());
        (work, self.ledger.figures())
    }

    fn snapshot(&self) -> Option<&Snapshot> {
        self.latest.as_ref().map(|(_, snapshot)| &**snapshot)
    }
}
