//! The native program.

#[cfg(feature = "server")]
mod embedded;
mod environment;
#[cfg(feature = "server")]
mod serve;
mod workloads;

use std::io::{Write, stderr, stdout};
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{CommandFactory, Parser, Subcommand};
use lendwatt_terminal::console::{self, Level};
use lendwatt_terminal::offline::{self, trials};
use lendwatt_terminal::output;
use lendwatt_terminal::shared::Shared;
use workloads::benchmarks;

/// Lends spare compute to a search that you choose.
#[derive(Parser)]
#[command(name = "lendwatt", version, propagate_version = true)]
struct Arguments {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Subcommand)]
enum Task {
    #[cfg(feature = "server")]
    #[command(flatten)]
    Contribute(workloads::Contribute),
    /// Serve the page, and hand out work
    #[cfg(feature = "server")]
    Serve(serve::Options),
    /// Search a range of your own, and print what it holds
    #[command(subcommand)]
    Scan(workloads::Scan),
    /// Measure how fast this machine searches. With no workload, compare every back end
    Bench {
        #[arg(ignore_case = true, value_parser = benchmark_names())]
        workload: Option<String>,
        #[command(flatten)]
        options: trials::BenchOptions,
    },
    /// List the GPUs and the CPU
    Devices,
    /// Check every kernel on every device against the reference
    Selftest,
    /// Measure each GPU's integer and dot4 throughput
    #[cfg(feature = "wgpu")]
    Probe(offline::probe::Options),
    /// List the near misses and nice numbers that `nice` has found, as CSV
    Finds,
    /// Print a script that completes this program's arguments
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

fn benchmark_names() -> PossibleValuesParser {
    PossibleValuesParser::new(
        benchmarks().into_iter().map(|it| PossibleValue::new(it.names[0]).aliases(&it.names[1..])),
    )
}

fn main() -> ExitCode {
    #[expect(unsafe_code, reason = "it changes the environment")]
    // SAFETY: This is the only thread so far.
    unsafe {
        environment::prepare();
    }
    let code = run_to_end(Arguments::parse()).unwrap_or_else(|error| {
        output::ERR.send(move || drop(writeln!(stderr(), "error: {error:#}")));
        ExitCode::FAILURE
    });
    output::flush();
    code
}

fn run_to_end(arguments: Arguments) -> Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let ending = runtime.block_on(run(arguments));
    // Dropping it would wait for any name that is still being looked up.
    runtime.shutdown_background();
    ending
}

async fn run(Arguments { task, shared }: Arguments) -> Result<ExitCode> {
    // These have options of their own for the log.
    #[cfg(feature = "server")]
    if let Task::Contribute(workload) = task {
        return workload.run(shared).await;
    }
    console::open(Level::from_environment().unwrap_or(Level::Info), shared.json, false);
    match task {
        #[cfg(feature = "server")]
        Task::Contribute(_) => unreachable!("it has returned above"),
        #[cfg(feature = "server")]
        Task::Serve(options) => serve::run(options, &shared).await?,
        Task::Scan(workload) => workload.run(&shared).await?,
        Task::Bench { workload, options } => {
            trials::bench(&benchmarks(), workload.as_deref(), options, &shared).await?;
        }
        Task::Devices => offline::devices::run(&shared)?,
        Task::Selftest => trials::selftest(&benchmarks(), &shared).await?,
        #[cfg(feature = "wgpu")]
        Task::Probe(options) => offline::probe::run(options, &shared).await?,
        Task::Finds => lendwatt_nice::cli::finds::run(&shared).await?,
        Task::Completions { shell } => {
            // Written straight to a closed pipe, it would panic.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "lendwatt", &mut script);
            stdout().write_all(&script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
