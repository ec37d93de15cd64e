//! The command line.

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand};
use lendwatt::backend::Choice;

use crate::device_flags::DeviceFlags;

/// Lends spare compute to a search that you choose.
#[derive(Parser)]
#[command(name = "lendwatt", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub task: Task,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Subcommand)]
pub enum Task {
    /// Serve the page, and hand out fields to search
    #[cfg(feature = "server")]
    Serve(crate::serve::Options),
    #[command(flatten)]
    Offline(crate::offline::Task),
}

#[derive(Args)]
#[command(next_help_heading = "Shared options")]
pub struct Shared {
    /// Print only JSON on standard output
    #[arg(long, global = true)]
    pub json: bool,
    /// Where data is kept [default: your system's folder for application data]
    #[arg(long, global = true, value_name = "DIR")]
    pub data: Option<PathBuf>,
    #[command(flatten)]
    pub devices: DeviceFlags,
}

impl Shared {
    pub fn choice(&self) -> Choice {
        self.devices.choice(self.data.as_deref())
    }
}

/// For arguments that are each fine but do not fit together. Exits with 2, as other bad arguments do.
pub fn refuse(why: impl std::fmt::Display) -> ! {
    Arguments::command().error(ErrorKind::ValueValidation, why).exit()
}
