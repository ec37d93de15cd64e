//! What the commands that contribute have in common, around a workload's session.
//!
//! A command checks its own options, calls [`RunOptions::prepare`], and only then opens files or connections for
//! [`PreparedRun::contribute`]. The same command is the app's worker.

pub mod alerts;
pub mod metrics;
mod options;
mod pace;
mod presenter;
mod reporter;
mod run_control;
mod sensor_cache;
pub mod server;
mod user;
pub mod worker;

use std::cell::Cell;
use std::process::ExitCode;

use anyhow::Result;
use lendwatt_client::native::Folder;
use lendwatt_client::{Event, Failure, Order, Run, RunState};
use lendwatt_console as console;
use lendwatt_console::signals::Signals;
use lendwatt_control::link::Sliders;
use lendwatt_control::timed_pause::{self, PauseTimer};
use lendwatt_devices::{Choice, NativeWork, OpenGpus};
use lendwatt_engine::FallbackGroup;
use lendwatt_pausing::{Defaults, Verdict, WatchedGpus, Watcher};
use lendwatt_settings::Shared;
use thread_priority::ThreadPriority;
use tokio::sync::watch;

use alerts::Notifier;
use options::Priority;
pub use options::RunOptions;
use pace::PaceControl;
pub use presenter::{Counts, Presenter};
use reporter::Reporter;
use run_control::RunControl;
use sensor_cache::SensorCache;
use worker::{AppLink, Task};

/// A run whose options this machine can honour.
pub struct PreparedRun<'a> {
    options: &'a RunOptions,
    shared: &'a Shared,
    choice: Choice,
    open_gpus: OpenGpus,
    gpus: WatchedGpus,
    first_verdict: Verdict,
    /// Not in a worker.
    watcher: Option<Watcher>,
    /// Only in a worker.
    app: Option<AppLink>,
}

impl RunOptions {
    /// `None` if the app has only asked whether the run could begin. `kinds` are those that its work may be of.
    pub async fn prepare<'a, W: NativeWork>(
        &'a self,
        shared: &'a Shared,
        mut choice: Choice,
        kinds: &[W::Kind],
    ) -> Result<Option<PreparedRun<'a>>> {
        choice.is_for_app = self.is_worker();
        let defaults = if self.is_worker() { Defaults::App } else { Defaults::Terminal };
        let gpus = self.pausing.check(&choice, defaults).await?;
        let app = match self.is_worker().then(Task::read).transpose()? {
            Some(Task::Check { changed_keys }) => {
                return self.check::<W>(&choice, kinds, &changed_keys).await.map(|()| None);
            }
            Some(Task::Work(app)) => Some(app),
            None => None,
        };
        if let Some(command) = &self.notify_command {
            command.check()?;
        }
        let mut watcher = None;
        let first_verdict = match &app {
            Some(app) => {
                app.report_gpus(gpus.list());
                app.first_verdict.clone()
            }
            None => watcher.insert(Watcher::start(&self.pausing, defaults, gpus.list())).next().await,
        };
        if self.priority == Priority::Low {
            // Only for the threads that search. This one feeds the GPUs, which would starve on a busy machine.
            choice.prepare_thread = Some(lower_priority);
        }
        if app.is_some() {
            // The app's slider sets them, and may go back to the default.
            choice.threads_may_change = true;
            choice.threads = choice.threads.filter(|_| shared.choice().threads.is_none());
        }
        let open_gpus = OpenGpus::default();
        Ok(Some(PreparedRun { options: self, shared, choice, open_gpus, gpus, first_verdict, watcher, app }))
    }
}

impl PreparedRun<'_> {
    /// For a session that has a second kind of work.
    pub fn groups<W: NativeWork>(&self) -> Vec<FallbackGroup<W>> {
        self.choice.groups_sharing(&self.open_gpus)
    }

    /// Runs a session until it ends, and reports on it. `totals` is for one that keeps none of its own.
    pub async fn contribute<W: NativeWork, P: Presenter>(
        self,
        totals: Option<(&Folder, &str)>,
        tries: Option<u32>,
        session: impl AsyncFnOnce(&Run<W>, &dyn Fn(Event<P::Status, P::Accepted>), Vec<FallbackGroup<W>>),
    ) -> Result<ExitCode> {
        let Self { options, shared, choice, open_gpus, gpus, first_verdict, watcher, app } = self;
        let mut signals = Signals::listen()?;
        let engine = lendwatt_offline::new_engine();
        let commands = watch::Sender::default();
        let mut run = Run::new(&engine, commands.subscribe())
            .with_retry_limit(tries.map(|tries| tries.saturating_sub(1)))
            .with_proof(app.as_ref().map(|app| app.proof).unwrap_or_default());
        if let Some((store, workload)) = totals {
            run = run.keeping_totals(store, workload);
        }
        let state = app.as_ref().map_or(RunState::Running, |app| app.first_state);
        let control = RunControl::new(&run, commands, state, first_verdict);
        let own_sliders = Sliders { intensity: options.intensity, threads: None };
        let sliders = app.as_ref().map_or(own_sliders, |app| app.first_sliders);
        let pace = PaceControl::new(&engine, sliders, options.gpu_intensity);

        // The app runs the command itself, since it knows which failures are news.
        let notifier = Notifier::new(options.notify_command.clone().filter(|_| app.is_none()));
        let reporter = Reporter::<P>::new(notifier);
        let pause_timer = Cell::new(PauseTimer::default());
        // The page has no use for metrics, and every account could read them.
        let usual_port = P::USUAL_METRICS_PORT.filter(|_| app.is_none());
        options.metrics.serve::<P>(reporter.statuses(), reporter.latest(), usual_port).await?;
        let sensors = SensorCache::default();
        let gpus = watch::Sender::new(gpus);
        let emit = |mut event: Event<P::Status, P::Accepted>| {
            if let Event::Status(status) = &mut event {
                let overview = P::overview_mut(status);
                pace.note_devices(&overview.devices);
                control.note_status(overview);
                sensors.fill_in(&mut overview.devices);
                let places = overview.devices.iter().filter_map(|device| device.bus.as_deref());
                if gpus.send_if_modified(|gpus| gpus.add_working(places))
                    && let Some(app) = &app
                {
                    app.report_gpus(gpus.borrow().list());
                }
                if let Some(end) = pause_timer.get().end_in(control.state()) {
                    overview.message = timed_pause::message(end);
                    overview.summary.clone_from(&overview.message);
                }
            }
            if let Some(app) = &app {
                app.report::<W, P>(&mut event, &control);
            }
            reporter.report(event);
            if console::has_lost_reader() {
                control.obey(Order::Leave);
            }
        };
        let obey = async {
            match &app {
                Some(app) => app.obey(&mut signals, &control, &pace).await,
                None => {
                    user::obey(&mut signals, &control, &pause_timer, shared, P::WORKLOAD, reporter.latest())
                        .await
                }
            }
        };
        tokio::select! {
            biased;
            () = obey => {}
            () = control.follow_rules(watcher, gpus.subscribe()) => {}
            () = control.too_slow_to_leave() => emit(Event::Failed(Failure::lasting(
                "Saving took too long, so the next run will go on from an earlier point.",
            ))),
            () = session(&run, &emit, choice.groups_sharing(&open_gpus)) => {}
        }
        let code = reporter.close();
        tokio::select! {
            () = reporter.notifier.finish() => {}
            _ = signals.next() => {}
        }
        Ok(code)
    }
}

pub fn lower_priority() {
    if let Err(why) = ThreadPriority::Min.set_for_current() {
        tracing::debug!("A thread's priority could not be lowered: {why}.");
    }
}

/// For an option of upstream's that has no meaning here.
pub fn ignore(flag: &str, is_given: bool, why: &str) {
    if is_given {
        tracing::warn!("{flag} is ignored: {why}.");
    }
}
