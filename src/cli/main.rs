//! The native program.

mod arguments;
mod device_flags;
mod offline;
#[cfg(feature = "server")]
mod serve;
#[cfg(feature = "server")]
mod source;

use std::process::ExitCode;

use clap::Parser;

use arguments::{Arguments, Task};

fn main() -> ExitCode {
    let Arguments { task, shared } = Arguments::parse();
    let run = async {
        match task {
            #[cfg(feature = "server")]
            Task::Serve(options) => serve::run(options, &shared).await,
            Task::Offline(task) => offline::run(task, &shared).await,
        }
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    match runtime.map_err(anyhow::Error::from).and_then(|runtime| runtime.block_on(run)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
