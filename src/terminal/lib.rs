//! What the commands that contribute have in common, around a workload's session.

pub mod metrics;
pub mod reporter;
mod sensor_cache;
pub mod server;
mod steering;

use std::cell::Cell;
use std::process::ExitCode;

use anyhow::Result;
use lendwatt_client::native::Folder;
use lendwatt_client::{Command, Event, Run};
use lendwatt_devices::{Choice, NativeWork};
use lendwatt_engine::{DeviceRate, FallbackGroup, Pace};
use lendwatt_input::intensity;
use thread_priority::ThreadPriority;
use tokio::sync::{mpsc, watch};

use lendwatt_console::refusal;
use lendwatt_console::signals::Signals;
use lendwatt_console::{self as console, Level, Style};
use lendwatt_control::keys::{self, Keys};
use lendwatt_control::{LatestStatus, Order, Orders, Remote, RunFile};
use lendwatt_pausing::PauseOptions;
use lendwatt_settings::Shared;
use metrics::MetricsOptions;
use reporter::{Progress, Reporter};
use sensor_cache::SensorCache;
use steering::Steering;

#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct RunOptions {
    /// The share of the time that a device is busy [default: 100]
    #[arg(long, value_name = "PERCENT", value_parser = intensity)]
    intensity: Option<u8>,
    /// Takes the place of a missing intensity, but only while a GPU works.
    #[arg(skip)]
    pub gpu_intensity: Option<u8>,
    /// At low priority, other programs go before the CPU's search
    #[arg(long, value_enum, ignore_case = true, default_value_t = Priority::Low)]
    priority: Priority,
    /// Write plain lines even to a terminal
    #[arg(long, short, visible_alias = "no-tui")]
    no_progress: bool,
    /// How much is said [default: as RUST_LOG says, or info]
    #[arg(long, short, value_enum, ignore_case = true, value_name = "LEVEL")]
    log_level: Option<Level>,
    /// The same as --log-level debug
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    metrics: MetricsOptions,
    /// For the app: take orders from standard input.
    #[arg(long, hide = true)]
    supervised: bool,
    #[command(flatten)]
    pausing: PauseOptions,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Priority {
    Low,
    Normal,
}

impl RunOptions {
    pub fn open_console(&self, shared: &Shared) -> Result<()> {
        let asked = self.verbose.then_some(Level::Debug).or(self.log_level);
        let level = asked.or_else(Level::from_environment).unwrap_or(Level::Info);
        let style = match self {
            Self { supervised: true, .. } => Style::Supervised,
            Self { no_progress: true, .. } => Style::Log,
            _ => Style::Live,
        };
        shared.open_console(level, style)
    }

    fn intensity_for(&self, devices: &[DeviceRate]) -> u8 {
        let has_gpu = devices.iter().any(|device| device.threads == 0);
        self.intensity.or(self.gpu_intensity.filter(|_| has_gpu)).unwrap_or(100)
    }

    /// Runs a session until it ends, and reports on it. `totals` is for one that keeps none of its own.
    pub async fn contribute<W: NativeWork, P: Progress>(
        &self,
        shared: &Shared,
        mut choice: Choice,
        totals: Option<(&Folder, &str)>,
        tries: Option<u32>,
        session: impl AsyncFnOnce(&Run<W>, &dyn Fn(Event<P::Status, P::Accepted>), Vec<FallbackGroup<W>>),
    ) -> Result<ExitCode> {
        let signals = Signals::listen()?;
        let reasons_to_pause = self.pausing.watch(&choice).await.map_err(refusal)?;
        if self.priority == Priority::Low {
            // Only for the threads that search. This one feeds the GPUs, which would starve on a busy machine.
            choice.prepare_thread = Some(lower_priority);
        }
        let engine = lendwatt_offline::new_engine();
        let intensity = Cell::new(100);
        let pace_for = |devices: &[DeviceRate]| {
            let wanted = self.intensity_for(devices);
            if intensity.replace(wanted) != wanted {
                tracing::info!("The intensity is {wanted}%.");
                engine.set_pace(Pace { intensity: wanted, threads: None });
            }
        };
        pace_for(&[]);

        let (commands, reporter) = (watch::Sender::new(Command::Run), Reporter::<P>::new());
        self.metrics.serve::<P>(reporter.statuses(), reporter.latest(), P::USUAL_METRICS_PORT).await?;
        let ((sender, orders), sensors) = (mpsc::unbounded_channel(), SensorCache::default());
        let (_listed, keys) = if self.supervised {
            keys::take_orders_from_input(sender.clone());
            (None, None)
        } else {
            let listed = list(shared, P::WORKLOAD, reporter.latest(), sender.clone()).await;
            let warn =
                |why| tracing::warn!("`lendwatt status` and `lendwatt stop` cannot reach this run: {why}.");
            (listed.map_err(warn).ok(), Keys::listen(sender.clone()))
        };
        keys.iter().for_each(|_| tracing::info!("{}", keys::HINT));
        let emit = |mut event: Event<P::Status, _>| {
            if let Event::Status(status) = &mut event {
                pace_for(&P::overview(status).devices);
                sensors.fill_in(P::devices_mut(status));
            }
            reporter.report(event);
            if console::has_lost_reader() {
                let _ = sender.send(Order::Leave);
            }
        };
        let retries = tries.map(|tries| tries.saturating_sub(1));
        let mut run = Run::new(&engine, commands.subscribe()).with_retry_limit(retries);
        if let Some((store, workload)) = totals {
            run = run.keeping_totals(store, workload);
        }
        tokio::select! {
            biased;
            why = Steering { signals, orders, reasons_to_pause }.steer(&run, &commands) => reporter.fail(why),
            () = session(&run, &emit, choice.groups()) => {}
        }
        Ok(reporter.close())
    }
}

async fn list(
    shared: &Shared,
    workload: &str,
    latest: LatestStatus,
    orders: Orders,
) -> Result<Option<RunFile>> {
    let remote = Remote::bind(0).await?;
    let file = RunFile::reserve(&shared.data_folder()?, &format!("{workload}-{}", remote.listing.port))?;
    file.iter().try_for_each(|file| file.publish(&remote.listing))?;
    remote.serve(latest, orders, Default::default(), Default::default());
    Ok(file)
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
