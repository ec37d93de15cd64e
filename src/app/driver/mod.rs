//! The app's one loop. It tells the supervisor what happens, does what the supervisor says, and publishes the status.

mod alerts;
mod rules;
mod settings;
mod workers;

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use jiff::{Timestamp, ZonedDateTime};
use lendwatt_client::{Order, Overview, Phase, RunState};
use lendwatt_console::signals::{Signal, Signals};
use lendwatt_control::timed_pause::{self, PauseTimer};
use lendwatt_control::{AWAITING_LAST_REPLY, Request, VERSION};
use lendwatt_settings::{Problem, Settings};
use lendwatt_terminal::alerts::Alert;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::MissedTickBehavior;

use crate::Workload;
use crate::process::{Launcher, News};
use crate::run::AppRun;
use crate::saved_run::SavedRun;
use crate::settings_file::{SettingsFile, SettingsPlace};
use crate::status::{AppStatus, Results, Status};
use crate::supervisor::{Supervisor, WorkerId};
use rules::Rules;
use settings::Editor;
use workers::LiveWorker;

const TICK: Duration = Duration::from_millis(500);
/// The time that a machine sleeps is no silence of a worker's.
const LONGEST_TICK: Duration = Duration::from_secs(1);

pub enum Event {
    /// The answer comes once the new run is the one that is shown.
    Start(Workload, oneshot::Sender<Result<(), Problem>>),
    /// The page has written the file. The answer comes once the app has read it.
    SettingsSaved(oneshot::Sender<()>),
    /// The verdict on this revision of the file.
    Checked(u32, Result<(), Problem>),
    Worker(WorkerId, News),
}

/// How the routes and the tray reach the loop.
#[derive(Clone)]
pub struct Handle {
    pub events: mpsc::UnboundedSender<Event>,
    /// It is closed when the app ends.
    pub status: watch::Receiver<Status>,
    pub results: watch::Receiver<Results>,
    /// The last that had no error.
    pub settings: watch::Receiver<Option<Settings>>,
}

pub struct Driver {
    data: PathBuf,
    launcher: Launcher,
    supervisor: Supervisor,
    pause_timer: PauseTimer,
    told_headlines: HashSet<String>,
    /// `None` before the first Start.
    run: Option<AppRun>,
    workers: BTreeMap<WorkerId, LiveWorker>,
    rules: Rules,
    file: SettingsFile,
    /// The app's own option, which beats the file's.
    threads: Option<usize>,
    saved: SavedRun,
    last_written: SavedRun,
    event_sender: mpsc::UnboundedSender<Event>,
    events: mpsc::UnboundedReceiver<Event>,
    status: watch::Sender<Status>,
    results: watch::Sender<Results>,
    latest_settings: watch::Sender<Option<Settings>>,
}

impl Driver {
    pub fn new(
        data: PathBuf,
        workloads: &[Workload],
        launcher: Launcher,
        place: SettingsPlace,
        threads: Option<usize>,
    ) -> Self {
        let saved = SavedRun::read(&data);
        place.set_needed(saved.has_settings && !saved.state().has_ended());
        let file = SettingsFile::open(place);
        let pause_timer = saved.pause_timer();
        let workload = workloads.iter().find(|workload| saved.workload.as_deref() == Some(workload.name));
        let run = workload.map(|&workload| AppRun::new(workload, file.latest.clone()));
        let supervisor = Supervisor::new(if run.is_some() { saved.state() } else { RunState::Stopped });
        let (event_sender, events) = mpsc::unbounded_channel();
        Self {
            status: watch::Sender::new(status_of(&supervisor, pause_timer, run.as_ref(), &file, Vec::new())),
            results: watch::Sender::default(),
            latest_settings: watch::Sender::new(file.latest.clone()),
            last_written: saved.clone(),
            data,
            launcher,
            supervisor,
            pause_timer,
            told_headlines: HashSet::new(),
            run,
            workers: BTreeMap::new(),
            rules: Rules::default(),
            file,
            threads,
            saved,
            event_sender,
            events,
        }
    }

    pub fn handle(&self) -> Handle {
        Handle {
            events: self.event_sender.clone(),
            status: self.status.subscribe(),
            results: self.results.subscribe(),
            settings: self.latest_settings.subscribe(),
        }
    }

    /// Returns when the app is to end, and its workers have saved their work.
    pub async fn run(mut self, mut requests: mpsc::UnboundedReceiver<Request>, mut signals: Signals) {
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut last_tick = Instant::now();
        while !self.supervisor.has_left() {
            tokio::select! {
                biased;
                signal = signals.next() => match signal {
                    Signal::Interrupt => self.supervisor.obey(Order::Leave),
                    Signal::Terminate => self.supervisor.log_off(),
                },
                Some(request) = requests.recv() => self.take_request(request),
                _ = ticks.tick() => {
                    self.supervisor.advance(last_tick.elapsed().min(LONGEST_TICK));
                    last_tick = Instant::now();
                    if let Some(order) = self.pause_timer.poll(self.supervisor.state(), Timestamp::now()) {
                        self.supervisor.obey(order);
                    }
                    if self.file.poll() {
                        self.follow_settings(Editor::Other);
                    }
                }
                () = self.rules.await_verdict() => {}
                Some(event) = self.events.recv() => self.take(event),
            }
            self.follow_rules();
            for action in self.supervisor.next_actions() {
                self.perform(action);
            }
            if let Some(why) = self.supervisor.take_news_of_stop() {
                self.alert(Alert::Stopped(why));
            }
            self.note_need_of_settings();
            self.save();
            let status = status_of(
                &self.supervisor,
                self.pause_timer,
                self.run.as_ref(),
                &self.file,
                self.settings_problems(),
            );
            self.status.send_replace(status);
        }
        // A worker is killed by the task that follows it, which must have its turn before the app ends.
        tokio::task::yield_now().await;
        if !self.workers.is_empty() {
            tracing::info!("{AWAITING_LAST_REPLY}");
        }
    }

    fn take_request(&mut self, request: Request) {
        if let Some(order) = self.pause_timer.take(request, self.supervisor.state(), &ZonedDateTime::now()) {
            self.supervisor.obey(order);
        }
    }

    /// An answer is read only once this task waits again, and so after the status has been published.
    fn take(&mut self, event: Event) {
        match event {
            Event::Start(workload, answer) => _ = answer.send(self.start(workload)),
            Event::SettingsSaved(answer) => {
                if self.file.read_now() {
                    self.follow_settings(Editor::Page);
                }
                let _ = answer.send(());
            }
            Event::Checked(revision, verdict) => self.take_verdict(revision, verdict),
            Event::Worker(id, news) => self.take_news(id, news),
        }
    }

    fn start(&mut self, workload: Workload) -> Result<(), Problem> {
        if self.file.read_now() {
            self.follow_settings(Editor::Other);
        }
        if let Some(problem) = &self.file.problem {
            if self.file.place.is_lost() && self.supervisor.state().has_ended() {
                // The page offers no Stop for a run that has failed, which would hold on to its settings for ever.
                self.supervisor.obey(Order::Stop);
            }
            return Err(problem.clone());
        }
        self.run = Some(AppRun::new(workload, self.file.latest.clone()));
        self.saved.workload = Some(workload.name.into());
        self.pause_timer = PauseTimer::default();
        self.supervisor.start();
        Ok(())
    }

    fn save(&mut self) {
        if self.run.is_some() {
            self.saved.set_state(self.supervisor.state_to_save());
            self.saved.set_pause_timer(self.pause_timer);
        }
        if self.saved != self.last_written {
            self.saved.write(&self.data);
            self.last_written = self.saved.clone();
        }
    }
}

fn status_of(
    supervisor: &Supervisor,
    pause_timer: PauseTimer,
    run: Option<&AppRun>,
    file: &SettingsFile,
    settings_problems: Vec<Problem>,
) -> Status {
    let pause_end = pause_timer.end_in(supervisor.state());
    let (work, figures) = match run.filter(|run| run.has_begun() || !supervisor.state().has_ended()) {
        Some(run) if let Some(end) = pause_end => {
            run.status_without_worker(Overview::without_engine(Phase::Paused, timed_pause::message(end)))
        }
        Some(run) => {
            let reported = supervisor.worker_speaks_for_run().then(|| run.reported_status()).flatten();
            reported.unwrap_or_else(|| run.status_without_worker(supervisor.overview()))
        }
        None => {
            let idle = Overview::without_engine(Phase::Idle, "Nothing runs until you press Start.".into());
            (idle.into(), Vec::new())
        }
    };
    let failure = supervisor.failure().cloned();
    let app = AppStatus {
        version: VERSION,
        workload: run.map(|run| run.workload.name),
        run: supervisor.state(),
        paused_until: pause_end.map(|end| format!("{end:.0}")),
        error: failure.as_ref().map(Problem::with_line),
        failure,
        settings_file: file.place.path.display().to_string(),
        settings_problems,
        settings_revision: file.revision,
        credited: run.and_then(AppRun::credited),
        figures,
    };
    Status { work, app }
}
