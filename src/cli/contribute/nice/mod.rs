//! `nice`: its options, which include those of upstream's client.

mod progress;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use lendwatt::backend::{Backend, Choice, NativeWork, thread_count};
use lendwatt::engine::Client;
use lendwatt::input::{bench_duration, switch, username, whole_number};
use lendwatt::native::{Folder, nice_server_url};
use lendwatt::nice::{Api, Plan, Prefetch, Search, Session, Span, only};

use super::{Manner, console, ignore, server, variables};
use crate::arguments::{Mode, Shared, refuse};
use crate::offline::{BenchWorkload, bench_one};

/// For a single field. With `--repeat` there is no limit unless one is given.
const USUAL_TRIES: u32 = 10;
const USUAL_BENCHMARK: Duration = Duration::from_secs(10);
/// What older releases of upstream's client take after `--benchmark`.
const BENCHMARK_WINDOWS: [&str; 8] =
    ["base-ten", "default", "large", "extra-large", "massive", "hi-base", "msd-effective", "msd-ineffective"];

#[derive(clap::Args)]
#[command(mut_args = variables::read_from("NICE"))]
pub struct Options {
    #[arg(value_enum, ignore_case = true, default_value_t = Mode::Detailed)]
    mode: Mode,
    /// The server, or `public` for the public search [default: one embedded in this program]
    #[arg(long, value_name = "URL")]
    api_base: Option<String>,
    /// Who is credited
    #[arg(long, short, value_name = "NAME", value_parser = username, default_value = "anonymous")]
    username: String,
    /// Go on until stopped. Without this, one field is searched
    #[arg(long, short)]
    repeat: bool,
    /// Only check this machine on a field whose answer the server knows
    #[arg(long)]
    validate: bool,
    /// Give up after this many tries of a request [default: 10, or never with --repeat]
    #[arg(long, value_name = "COUNT", value_parser = whole_number::<u32>)]
    api_max_retries: Option<u32>,
    // Takes the place of the shared option, to give it a variable. Clap passes its value on to that one.
    /// CPU threads, which then work beside the GPUs too; 0 for all cores [default: all cores but one]
    #[arg(long, short, value_parser = thread_count)]
    threads: Option<usize>,
    #[command(flatten)]
    manner: Manner,
    #[command(flatten)]
    prefetch: PrefetchOptions,
    #[command(flatten)]
    gpu: GpuOptions,
    #[command(flatten)]
    benchmark: BenchmarkOptions,
    #[arg(long, hide = true)]
    telemetry: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "As in nice_client")]
struct PrefetchOptions {
    /// Keep this much work claimed ahead
    #[arg(long, value_name = "SECONDS", value_parser = seconds_ahead, default_value_t = Prefetch::default().seconds)]
    prefetch_seconds: f64,
    /// But no more fields than this
    #[arg(long, value_name = "COUNT", value_parser = whole_number::<usize>, default_value_t = Prefetch::default().max_fields)]
    prefetch_max: usize,
    /// How many claims may be asked for at once
    #[arg(long, value_name = "COUNT", value_parser = whole_number::<usize>, default_value_t = Prefetch::default().concurrency)]
    prefetch_concurrency: usize,
}

#[derive(clap::Args)]
struct GpuOptions {
    /// Insist on a GPU, or with =false use none
    #[arg(long, value_name = "BOOL", value_parser = switch)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    gpu: Option<bool>,
    /// The same as --device
    #[arg(long, value_name = "INDEX", value_parser = whole_number::<usize>)]
    gpu_device: Option<usize>,
    /// Much as --backend
    #[arg(long, value_enum, ignore_case = true, value_name = "BACKEND")]
    gpu_backend: Option<GpuBackend>,
    #[arg(long, hide = true)]
    gpu_wgpu_device: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum GpuBackend {
    Auto,
    Cuda,
    Cubecl,
    CubeclCuda,
    CubeclHip,
}

#[derive(clap::Args)]
struct BenchmarkOptions {
    /// Measure the rate, with no network
    #[arg(long, short, value_name = "WINDOW", value_parser = benchmark)]
    #[arg(num_args = 0..=1, default_missing_value = "true")]
    benchmark: Option<Benchmark>,
    /// For how long [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = bench_duration)]
    benchmark_secs: Option<Duration>,
    /// The same as --benchmark --json
    #[arg(long)]
    benchmark_json: bool,
    #[arg(long, hide = true)]
    benchmark_upload: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Benchmark {
    Off,
    On,
    OfWindow,
    /// In `--benchmark niceonly`, the mode is taken for the option's value.
    InMode(Mode),
}

pub async fn run(options: Options, mut shared: Shared) -> Result<ExitCode> {
    let Options { mode, api_base, username, repeat, validate, manner, prefetch, benchmark, .. } = options;
    manner.open_console(shared.json);
    ignore("--telemetry", options.telemetry, "nothing is sent but results");
    let choice = options.gpu.apply_to(shared.choice());
    if let Some(time) = benchmark.time() {
        shared.json |= benchmark.benchmark_json;
        let workload = match benchmark.mode().unwrap_or(mode) {
            Mode::Detailed => BenchWorkload::NiceDetailed,
            Mode::NiceOnly => BenchWorkload::NiceOnly,
        };
        return bench_one(workload, time, choice, &shared).await.map(|()| ExitCode::SUCCESS);
    }
    if validate && mode == Mode::NiceOnly {
        refuse(
            "--validate is for the detailed search, since servers keep no nice-only answers. Try `lendwatt selftest`",
        );
    }
    ignore("--repeat", repeat && validate, "--validate checks once");

    let (client, store) = (connect(api_base, &shared).await?, Folder::new(&shared.data_folder()));
    let api =
        Api { client, username, client_version: concat!("lendwatt-", env!("CARGO_PKG_VERSION")).into() };
    let plan = Plan {
        fields: (!repeat).then_some(1),
        validate_only: validate,
        prefetch: prefetch.into(),
        max_sending: None,
    };
    let tries = options.api_max_retries.or((!repeat).then_some(USUAL_TRIES));
    let order = Order { api, plan, tries, store };
    match mode {
        Mode::Detailed => order.carry_out::<Span>(&manner, choice).await,
        Mode::NiceOnly => order.carry_out::<only::Field>(&manner, choice).await,
    }
}

/// What either mode of the search is to do.
struct Order {
    api: Api,
    plan: Plan,
    tries: Option<u32>,
    store: Folder,
}

impl Order {
    async fn carry_out<W: Search + NativeWork>(self, manner: &Manner, choice: Choice) -> Result<ExitCode> {
        let Self { api, plan, tries, store } = self;
        let ending =
            manner.contribute(choice, &store, W::MODE.totals_name(), tries, async |run, emit, tiers| {
                Session::<W>::new(run, api, &store, emit).with_plan(plan).search(tiers).await;
            });
        ending.await
    }
}

async fn connect(api_base: Option<String>, shared: &Shared) -> Result<Client> {
    if let Some(text) = api_base {
        let client = server::named(
            &nice_server_url(&text).unwrap_or_else(|why| refuse(format!("--api-base: {why}"))),
        )?;
        console::info(&format!("Results go to {}", client.root));
        return Ok(client);
    }
    let data = shared.data_folder();
    console::warn(&format!(
        "No server is named, so the embedded one keeps the results in {}. To join the public search, add --api-base public.",
        data.display()
    ));
    match server::embedded(Some(data)).await {
        Err(why) => {
            console::warn(&format!("The results will last only as long as this run: {why:#}."));
            server::embedded(None).await
        }
        client => client,
    }
}

impl From<PrefetchOptions> for Prefetch {
    fn from(options: PrefetchOptions) -> Self {
        Self {
            seconds: options.prefetch_seconds,
            max_fields: options.prefetch_max,
            concurrency: options.prefetch_concurrency.max(1),
        }
    }
}

impl GpuOptions {
    /// Our own flags come first.
    fn apply_to(&self, mut choice: Choice) -> Choice {
        let Self { gpu, gpu_device, gpu_backend, gpu_wgpu_device } = self;
        ignore(
            "--gpu-wgpu-device",
            gpu_wgpu_device.is_some(),
            "--device picks from what `lendwatt devices` lists",
        );
        ignore("--gpu-backend", *gpu_backend == Some(GpuBackend::CubeclHip), "AMD cards work without HIP");
        if choice.backend != Backend::Auto && (*gpu == Some(false) || choice.backend == Backend::Cpu) {
            return choice;
        }
        choice.needs_gpu =
            *gpu == Some(true) || gpu_device.is_some() || gpu_backend.is_some() || gpu_wgpu_device.is_some();
        if choice.devices.is_empty() {
            choice.devices.extend(gpu_device.map(|index| index.to_string()));
        }
        if choice.backend == Backend::Auto {
            choice.backend = match gpu_backend {
                Some(GpuBackend::Cuda | GpuBackend::CubeclCuda) => Backend::Cuda,
                Some(GpuBackend::Cubecl) if cfg!(target_os = "macos") => Backend::Metal,
                Some(GpuBackend::Cubecl) => Backend::Vulkan,
                _ if *gpu == Some(false) && !choice.needs_gpu && choice.devices.is_empty() => Backend::Cpu,
                _ => Backend::Auto,
            };
        }
        choice
    }
}

impl BenchmarkOptions {
    fn mode(&self) -> Option<Mode> {
        if let Some(Benchmark::InMode(mode)) = self.benchmark { Some(mode) } else { None }
    }

    /// `None` if no benchmark is wanted. Each of the options implies one.
    fn time(&self) -> Option<Duration> {
        let Self { benchmark, benchmark_secs, benchmark_json, benchmark_upload } = *self;
        ignore(
            "--benchmark's window",
            benchmark == Some(Benchmark::OfWindow),
            "`lendwatt bench` takes any range",
        );
        ignore("--benchmark-upload", benchmark_upload, "nothing is uploaded");
        let is_asked = benchmark.is_some_and(|it| it != Benchmark::Off) || benchmark_json || benchmark_upload;
        benchmark_secs.or(is_asked.then_some(USUAL_BENCHMARK))
    }
}

fn benchmark(text: &str) -> Result<Benchmark, String> {
    let word = text.trim().to_lowercase();
    match (switch(&word), Mode::from_str(&word, false)) {
        (Ok(false), _) => Ok(Benchmark::Off),
        (Ok(true), _) => Ok(Benchmark::On),
        (_, Ok(mode)) => Ok(Benchmark::InMode(mode)),
        _ if BENCHMARK_WINDOWS.contains(&word.as_str()) => Ok(Benchmark::OfWindow),
        _ => Err("it needs no value".into()),
    }
}

/// A claim lasts an hour.
fn seconds_ahead(text: &str) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|it| (0.0..=3600.0).contains(it))
        .ok_or("it must be from 0 to 3600".into())
}
