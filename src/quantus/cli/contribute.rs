//! `quantus`: its options, which include those of upstream's miner.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use futures_util::future::LocalBoxFuture;
use lendwatt_client::native::Folder;
use lendwatt_devices::cpu::MAX_THREADS;
use lendwatt_devices::{Backend, Choice};
use lendwatt_engine::{BATCH_TIME, Work};
use lendwatt_input::{bench_duration, whole_number, whole_number_within};
use lendwatt_quantus::upstream::Upstream;
use lendwatt_quantus::{Destination, Session, Span, Walk};

use crate::benchmarks;
use crate::presenter::QuantusPresenter;
use crate::source::{self, Named, SourceOptions, SourceRules, Unnamed};
use lendwatt_console::refusal;
use lendwatt_offline::measure::report;
use lendwatt_settings::Shared;
use lendwatt_terminal::server::Embed;
use lendwatt_terminal::{RunOptions, ignore, server};

pub static RULES: SourceRules = SourceRules { variable_prefix: Some("MINER"), unnamed: Unnamed::Refuse };

/// Mine Quantus
#[derive(clap::Args)]
pub struct Options {
    /// As in quantus-miner
    #[arg(value_enum, ignore_case = true)]
    action: Option<Action>,
    /// Exit with 1 when no GPU works, and do not go on with the CPU
    #[arg(long)]
    require_gpu: bool,
    #[command(flatten)]
    source: SourceOptions,
    #[command(flatten)]
    running: RunOptions,
    #[command(flatten)]
    devices: DeviceOptions,
    /// How long `benchmark` measures
    #[arg(long, short, value_name = "SECONDS", value_parser = bench_duration, default_value = "10")]
    duration: Duration,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Action {
    /// Mine, for the node at 127.0.0.1:9833 unless another source is named
    Serve,
    /// Measure the hash rate, with no network
    Benchmark,
}

#[derive(clap::Args)]
#[command(next_help_heading = "As in quantus-miner")]
struct DeviceOptions {
    /// How many CPU threads mine, beside any GPUs. 0 for none
    #[arg(long, value_name = "COUNT", value_parser = |text: &str| whole_number_within(text, 0..=MAX_THREADS))]
    cpu_workers: Option<usize>,
    /// The same as --cpu-workers 0
    #[arg(long)]
    disable_cpu: bool,
    /// How many GPUs mine. 0 for none
    #[arg(long, value_name = "COUNT", value_parser = whole_number::<usize>)]
    gpu_devices: Option<usize>,
    /// The same as --backend cuda
    #[arg(long)]
    cuda_gpu: bool,
    /// Use an integrated GPU beside a discrete one
    #[arg(long)]
    allow_integrated: bool,
    /// The most nonces in a GPU batch [default: 12 ms of work]
    #[arg(long, value_name = "COUNT", value_parser = batch_size)]
    gpu_batch_size: Option<u64>,
    #[arg(long, value_parser = batch_size, hide = true)]
    cpu_batch_size: Option<u64>,
    /// A GPU rests this long for each 12 ms of work. --intensity overrides it
    #[arg(long, value_name = "MS", value_parser = whole_number::<u32>)]
    gpu_throttle_ms: Option<u32>,
}

/// Boxed, so that it is compiled with this crate, and not again with each change to the program.
pub fn run(options: Options, shared: Shared, embed: Embed) -> LocalBoxFuture<'static, Result<ExitCode>> {
    Box::pin(contribute(options, shared, embed))
}

async fn contribute(options: Options, shared: Shared, embed: Embed) -> Result<ExitCode> {
    let Options { action, require_gpu, mut running, devices, duration, .. } = options;
    running.open_console(&shared)?;
    let mut choice = devices.apply_to(shared.choice())?;
    if require_gpu && !choice.wants_gpus() {
        return Err(refusal("--require-gpu cannot be used with an option that turns the GPUs off"));
    }
    choice.needs_gpu |= require_gpu;
    if action == Some(Action::Benchmark) && !running.is_worker() {
        return report(&benchmarks::hashing(), duration, choice).await.map(|()| ExitCode::SUCCESS);
    }
    running.gpu_intensity = devices.gpu_throttle_ms.map(intensity_with_rest);
    let unnamed = if action == Some(Action::Serve) { Unnamed::UseLocalNode } else { RULES.unnamed };
    let source = source::resolve(&shared.layers, unnamed)?;
    running.metrics.rig_name = source::rig_name(&shared.layers)?;
    let Some(prepared) = running.prepare::<Span>(&shared, choice, &[Walk::Line]).await? else {
        return Ok(ExitCode::SUCCESS);
    };
    let mut embedded = None;
    let destination = match source {
        Named::Relay(url) => Destination::Either(server::named(&url)?),
        Named::Upstream(Upstream::Practice) => {
            tracing::warn!("The embedded server sets practice jobs, which pay no one.");
            Destination::Relay(embedded.insert(embed(None).await?).client.clone(), None)
        }
        Named::Upstream(upstream) => {
            if let Some(payee) = upstream.terms().payee {
                tracing::info!("The work is credited to {payee}.");
            }
            Destination::Direct(upstream)
        }
    };
    let store = Folder::new(&shared.data_folder()?);
    prepared
        .contribute::<_, QuantusPresenter>(Some((&store, Span::NAME)), None, async |run, emit, groups| {
            Session::new(run, emit).mine(destination, groups).await
        })
        .await
}

impl DeviceOptions {
    fn apply_to(&self, mut choice: Choice) -> Result<Choice> {
        ignore("--cpu-batch-size", self.cpu_batch_size.is_some(), "batches are sized by their time");
        choice.threads = choice.threads.or(self.cpu_workers).or(self.disable_cpu.then_some(0));
        choice.most_gpus = self.gpu_devices;
        choice.allow_integrated |= self.allow_integrated;
        choice.batch_size = self.gpu_batch_size.or(choice.batch_size);
        if choice.backend == Backend::Auto {
            match self.gpu_devices {
                Some(0) => choice.backend = Backend::Cpu,
                _ if self.cuda_gpu => choice.backend = Backend::Cuda,
                count => choice.needs_gpu = count.is_some(),
            }
        }
        if choice.threads == Some(0) && matches!(choice.backend, Backend::Cpu | Backend::Reference) {
            return Err(refusal("with no CPU workers and no GPU, nothing is left to mine"));
        }
        Ok(choice)
    }
}

fn intensity_with_rest(milliseconds: u32) -> u8 {
    let cycle = BATCH_TIME + Duration::from_millis(milliseconds.into());
    (100.0 * BATCH_TIME.div_duration_f64(cycle)).round().max(1.0) as u8
}

fn batch_size(text: &str) -> Result<u64, lendwatt_input::InputError> {
    whole_number_within(text, 1..=u64::MAX)
}
