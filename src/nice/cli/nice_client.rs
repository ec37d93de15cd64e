//! The options that `nice` has for the sake of upstream's client, and what they come to here.

use std::time::Duration;

use clap::ValueEnum;
use lendwatt_devices::{Backend, Choice};
use lendwatt_input::InputError;
use lendwatt_input::{bench_duration, switch, whole_number};
use lendwatt_nice::{Mode, Prefetch};

use lendwatt_terminal::ignore;

const USUAL_BENCHMARK: Duration = Duration::from_secs(10);
/// What older releases of upstream's client take after `--benchmark`.
const BENCHMARK_WINDOWS: [&str; 8] =
    ["base-ten", "default", "large", "extra-large", "massive", "hi-base", "msd-effective", "msd-ineffective"];

#[derive(clap::Args)]
#[command(next_help_heading = "As in nice_client")]
pub struct PrefetchOptions {
    /// Keep this much work claimed ahead
    #[arg(long, value_name = "SECONDS", value_parser = seconds_ahead, default_value_t = Prefetch::default().seconds)]
    prefetch_seconds: f64,
    /// But no more fields than this [default: 63, and 15 for the public search]
    #[arg(long, value_name = "COUNT", value_parser = whole_number::<usize>)]
    prefetch_max: Option<usize>,
    /// How many claims may be asked for at once [default: 24, and 4 for the public search]
    #[arg(long, value_name = "COUNT", value_parser = whole_number::<usize>)]
    prefetch_concurrency: Option<usize>,
}

#[derive(clap::Args)]
pub struct GpuOptions {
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

#[derive(Default, clap::Args)]
pub struct BenchmarkOptions {
    /// Measure the rate, with no network
    #[arg(long, short, value_name = "WINDOW", value_parser = benchmark)]
    #[arg(num_args = 0..=1, default_missing_value = "true")]
    benchmark: Option<Benchmark>,
    /// For how long [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = bench_duration)]
    benchmark_secs: Option<Duration>,
    /// The same as --benchmark --json
    #[arg(long)]
    pub benchmark_json: bool,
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

impl From<PrefetchOptions> for Prefetch {
    fn from(options: PrefetchOptions) -> Self {
        Self {
            seconds: options.prefetch_seconds,
            max_fields: options.prefetch_max,
            concurrency: options.prefetch_concurrency,
        }
    }
}

impl GpuOptions {
    /// Our own flags come first.
    pub fn apply_to(&self, mut choice: Choice) -> Choice {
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
    pub fn mode(&self) -> Option<Mode> {
        if let Some(Benchmark::InMode(mode)) = self.benchmark { Some(mode) } else { None }
    }

    /// `None` if no benchmark is wanted. Each of the options implies one.
    pub fn time(&self) -> Option<Duration> {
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

fn benchmark(text: &str) -> Result<Benchmark, InputError> {
    let word = text.trim().to_lowercase();
    match (switch(&word), Mode::from_str(&word, false)) {
        (Ok(false), _) => Ok(Benchmark::Off),
        (Ok(true), _) => Ok(Benchmark::On),
        (_, Ok(mode)) => Ok(Benchmark::InMode(mode)),
        _ if BENCHMARK_WINDOWS.contains(&word.as_str()) => Ok(Benchmark::OfWindow),
        _ => Err(InputError::Expected("left without a value")),
    }
}

/// A claim lasts an hour.
fn seconds_ahead(text: &str) -> Result<f64, InputError> {
    text.trim()
        .parse()
        .ok()
        .filter(|it| (0.0..=3600.0).contains(it))
        .ok_or(InputError::Expected("from 0 to 3600"))
}
