//! The options of every command that contributes.

use anyhow::Result;
use clap::{Args, Command};
use lendwatt_console::{Level, Style};
use lendwatt_input::intensity;
use lendwatt_pausing::PauseOptions;
use lendwatt_settings::Shared;
use lendwatt_settings::unquoted::Unquoted;

use crate::alerts::NotifyCommand;
use crate::metrics::MetricsOptions;

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct RunOptions {
    /// The share of the time that a device is busy [default: 100]
    #[arg(long, value_name = "PERCENT", value_parser = intensity)]
    pub(crate) intensity: Option<u8>,
    /// Takes the place of a missing intensity, but only while a GPU works.
    #[arg(skip)]
    pub gpu_intensity: Option<u8>,
    /// At low priority, other programs go before the CPU's search
    #[arg(long, value_enum, ignore_case = true, default_value_t = Priority::Low)]
    pub(crate) priority: Priority,
    /// Write plain lines even to a terminal
    #[arg(long, short, visible_alias = "no-tui")]
    no_progress: bool,
    /// How much is said [default: as RUST_LOG says, or info]
    #[arg(long, short, value_enum, ignore_case = true, value_name = "LEVEL")]
    log_level: Option<Level>,
    /// The same as --log-level debug
    #[arg(long, short)]
    verbose: bool,
    /// Run this on a find such as a nice number, and when the work stops by itself
    #[arg(long, value_name = "COMMAND", value_parser = Unquoted(str::parse::<NotifyCommand>))]
    pub(crate) notify_command: Option<NotifyCommand>,
    #[command(flatten)]
    pub metrics: MetricsOptions,
    /// Be the app's worker.
    #[arg(long, hide = true)]
    supervised: bool,
    #[command(flatten)]
    pub(crate) pausing: PauseOptions,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Priority {
    Low,
    Normal,
}

impl RunOptions {
    pub fn open_console(&self, shared: &Shared) -> Result<()> {
        let asked = self.verbose.then_some(Level::Debug).or(self.log_level);
        let level = asked.or_else(Level::from_environment).unwrap_or(Level::Info);
        let style = match self {
            Self { supervised: true, .. } => Style::Worker,
            Self { no_progress: true, .. } => Style::Log,
            _ => Style::Live,
        };
        shared.open_console(level, style)
    }

    pub fn is_worker(&self) -> bool {
        self.supervised
    }

    /// The settings that say how this machine works, and nothing of where the work goes.
    pub fn local_keys() -> Vec<String> {
        let options = Self::augment_args(Shared::augment_args(Command::default()));
        options.get_arguments().filter_map(|option| option.get_long()).map(String::from).collect()
    }
}
