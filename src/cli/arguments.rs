//! The command line.

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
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
    /// Search for nice numbers
    #[cfg(feature = "server")]
    Nice(Box<crate::contribute::nice::Options>),
    /// Mine Quantus
    #[cfg(feature = "server")]
    Quantus(Box<crate::contribute::quantus::Options>),
    /// Serve the page, and hand out fields to search
    #[cfg(feature = "server")]
    Serve(crate::serve::Options),
    #[command(flatten)]
    Offline(crate::offline::Task),
    /// List the near misses and nice numbers that `nice` has found, as CSV
    Finds,
    /// Print a script that completes this program's arguments
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

/// Of the search for nice numbers.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Mode {
    /// Count the distinct digits of each number's square and cube
    Detailed,
    /// Skip whatever cannot be nice
    #[value(name = "niceonly", alias = "nice-only")]
    NiceOnly,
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
    pub fn data_folder(&self) -> PathBuf {
        let usual = || Some(directories::ProjectDirs::from("", "", "lendwatt")?.data_dir().to_owned());
        self.data.clone().or_else(usual).unwrap_or_else(|| refuse("there is no home folder, so give --data"))
    }

    pub fn choice(&self) -> Choice {
        self.devices.choice(self.data.as_deref())
    }
}

/// For arguments that are each fine but do not fit together. Exits with 2, as other bad arguments do.
pub fn refuse(why: impl std::fmt::Display) -> ! {
    Arguments::command().error(ErrorKind::ValueValidation, why).exit()
}
