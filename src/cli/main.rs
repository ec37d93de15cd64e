//! The native program.

mod arguments;
#[cfg(feature = "server")]
mod contribute;
mod device_flags;
mod finds;
mod offline;
#[cfg(feature = "server")]
mod serve;
#[cfg(feature = "server")]
mod source;

use std::io::{Write, stderr, stdout};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use arguments::{Arguments, Task};

fn main() -> ExitCode {
    run_to_end(Arguments::parse()).unwrap_or_else(|error| {
        let _ = writeln!(stderr(), "error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run_to_end(arguments: Arguments) -> Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let ending = runtime.block_on(run(arguments));
    // Dropping it would wait for any name that is still being looked up.
    runtime.shutdown_background();
    ending
}

async fn run(Arguments { task, shared }: Arguments) -> Result<ExitCode> {
    match task {
        #[cfg(feature = "server")]
        Task::Nice(options) => return contribute::nice::run(*options, shared).await,
        #[cfg(feature = "server")]
        Task::Quantus(options) => return contribute::quantus::run(*options, &shared).await,
        #[cfg(feature = "server")]
        Task::Serve(options) => serve::run(options, &shared).await?,
        Task::Offline(task) => offline::run(task, &shared).await?,
        Task::Finds => finds::run(&shared).await?,
        Task::Completions { shell } => {
            // Written straight to a closed pipe, it would panic.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "lendwatt", &mut script);
            stdout().write_all(&script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
