//! The third workload as a program with the app, to show all that a workload must declare for that.

mod primes;

use std::cell::Cell;
use std::convert::Infallible;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use lendwatt_app::Workload;
use lendwatt_client::{Command, Event, Overview, Run, Stage};
use lendwatt_console::{Level, Style};
use lendwatt_devices::gpu::{Abilities, Dispatch, GpuWork};
use lendwatt_engine::{Batch, FallbackGroup, Fault, Outcome};
use lendwatt_settings::{Layers, Rules, Schema, Settings, Shared};
use lendwatt_terminal::{Counts, Presenter, RunOptions, worker};
use prometheus_client::registry::Registry;
use serde::{Deserialize, Serialize};

use primes::Primes;

#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Subcommand)]
enum Task {
    App(lendwatt_app::Options),
    Primes(Box<Options>),
}

#[derive(clap::Args)]
struct Options {
    /// Count the primes below this, over and over
    #[arg(long, default_value_t = 1000)]
    below: u64,
    #[arg(long)]
    passphrase: Option<String>,
    #[command(flatten)]
    running: RunOptions,
}

struct PrimesRules;

impl Rules for PrimesRules {
    fn secrets(&self) -> &'static [&'static str] {
        &["passphrase"]
    }
}

#[derive(Clone, Serialize)]
pub struct Status {
    #[serde(flatten)]
    overview: Overview,
    below: u64,
    #[serde(flatten)]
    counts: PrimeCounts,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct PrimeCounts {
    rounds: u64,
    primes: u64,
}

#[derive(Serialize)]
pub struct Round {
    primes: u64,
}

impl Counts for PrimeCounts {
    fn add(&mut self, later: &Self) {
        self.rounds += later.rounds;
        self.primes += later.primes;
    }

    fn figures(&self) -> Vec<String> {
        vec![format!("{} primes", self.primes)]
    }
}

impl Presenter for Primes {
    type Status = Status;
    type Accepted = Round;
    type Counts = PrimeCounts;
    const WORKLOAD: &str = "primes";
    const CANDIDATES: &str = "numbers";
    const RESULT: &str = "round";

    fn overview(status: &Status) -> &Overview {
        &status.overview
    }
    fn overview_mut(status: &mut Status) -> &mut Overview {
        &mut status.overview
    }
    fn counts(status: &Status) -> PrimeCounts {
        status.counts
    }
    fn set_counts(status: &mut Status, counts: PrimeCounts) {
        status.counts = counts;
    }
    fn credited(_: &Status) -> Option<&str> {
        None
    }
    fn figures(status: &Status) -> Vec<String> {
        [vec![format!("{:.0} numbers/s", status.overview.rate)], status.counts.figures()].concat()
    }
    fn describe(_: &Status, round: &Round) -> String {
        format!("There are {} primes.", round.primes)
    }
    fn achievement(status: &Status) -> String {
        status.counts.figures().concat()
    }
    fn add_metrics(_: &Status, _: &mut Registry) {}
}

/// It has no kernel for any GPU.
impl GpuWork for Primes {
    const PER_WORKGROUP: u64 = 1;
    const MAX_BATCH: u64 = 1;
    const BATCHES_PER_READBACK: usize = 1;

    fn output_words((): ()) -> usize {
        0
    }
    fn gpu_kernels((): (), _: Abilities) -> Vec<&'static str> {
        Vec::new()
    }
    fn shader((): (), _: &str) -> Option<kernels_u32::Shader> {
        None
    }
    fn encode(_: &Batch<Self>) -> Vec<Dispatch> {
        Vec::new()
    }
    fn decode(_: &Batch<Self>, _: &[u32]) -> Outcome<Self> {
        unreachable!("no kernel has run")
    }
}

#[cfg(feature = "cuda")]
impl lendwatt_devices::cuda::CudaWork for Primes {
    fn cuda_kernels((): ()) -> Vec<&'static str> {
        Vec::new()
    }
    fn cuda_source((): (), _: &str) -> Result<lendwatt_devices::cuda::Source, Fault> {
        Err(Fault::Unavailable("there is no such kernel".into()))
    }
}

async fn session(
    run: &Run<'_, Primes>,
    emit: &dyn Fn(Event<Status, Round>),
    groups: Vec<FallbackGroup<Primes>>,
    below: u64,
) {
    let counts = Cell::new(PrimeCounts::default());
    let work = async {
        run.enter(Stage::Working);
        while run.command() != Command::Finish {
            let Some(primes) = run.engine.add(Primes(0..below)).findings().await else { break };
            let PrimeCounts { rounds, primes: before } = counts.get();
            counts.set(PrimeCounts { rounds: rounds + 1, primes: before + primes });
            emit(Event::Accepted(Round { primes }));
            run.engine.clock.sleep(std::time::Duration::from_millis(50)).await;
        }
        Ok::<_, Infallible>(())
    };
    let status =
        || Status { overview: run.overview(Ok("Counting.".into()), false), below, counts: counts.get() };
    run.conduct(groups, work, async {}, status, emit).await;
}

async fn contribute(options: Options, shared: Shared) -> Result<ExitCode> {
    options.running.open_console(&shared)?;
    let Some(prepared) = options.running.prepare::<Primes>(&shared, shared.choice(), &[()]).await? else {
        return Ok(ExitCode::SUCCESS);
    };
    let session = async |run: &Run<'_, Primes>, emit: &dyn Fn(_), groups| {
        session(run, emit, groups, options.below).await
    };
    prepared.contribute::<_, Primes>(None, None, session).await
}

fn run() -> Result<ExitCode> {
    let schema = Schema::new(Arguments::command(), vec![("primes", &PrimesRules)]);
    let matches = schema.program().clone().get_matches();
    let Arguments { task, mut shared } = Arguments::from_arg_matches(&matches)?;
    match task {
        Task::App(options) => {
            shared.open_console(Level::Info, Style::Log)?;
            lendwatt_app::run(options, shared, vec![Workload::of::<Primes>()], schema, &matches)?;
            Ok(ExitCode::SUCCESS)
        }
        Task::Primes(mut options) => {
            let settings = Settings::parse("settings.toml".as_ref(), worker::read_settings()?, &schema)?;
            let flags = matches.subcommand_matches("primes").expect("it is the command");
            let layers = Layers::new("primes", flags, |_| None, &settings)?;
            layers.fill_in(options.as_mut())?;
            layers.fill_in(&mut shared)?;
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            runtime
                .block_on(contribute(*options, shared))
                .inspect_err(|error| worker::report_error("primes", error))
        }
    }
}

fn main() -> Result<ExitCode> {
    let ending = run();
    lendwatt_console::output::flush();
    ending
}
