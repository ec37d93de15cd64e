//! The options that every command takes.

use std::path::PathBuf;

use anyhow::Result;
use lendwatt_console::{Level, Style, refusal};
use lendwatt_devices::Choice;

use crate::device_flags::DeviceFlags;

#[derive(clap::Args)]
#[command(next_help_heading = "Shared options")]
pub struct Shared {
    /// Print only JSON on standard output
    #[arg(long, global = true)]
    pub json: bool,
    /// Where data is kept [default: your system's folder for application data]
    #[arg(long, global = true, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// The settings of nice, quantus and serve [default: settings.toml in the data folder]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Write the log here too. At 10 MB it moves to FILE.1, and four such are kept
    #[arg(long, global = true, value_name = "FILE")]
    pub log_file: Option<PathBuf>,
    #[command(flatten)]
    pub devices: DeviceFlags,
}

impl Shared {
    pub fn open_console(&self, level: Level, style: Style) -> Result<()> {
        lendwatt_console::open(level, style, self.json, self.log_file.as_deref())
    }

    pub fn data_folder(&self) -> Result<PathBuf> {
        let folder = self.data.clone().or_else(crate::data_folder::usual);
        folder.ok_or_else(|| refusal("there is no home folder, so give --data"))
    }

    /// `None` if there is no home folder, and none is named.
    pub fn settings_file(&self) -> Option<PathBuf> {
        let usual = || Some(self.data.clone().or_else(crate::data_folder::usual)?.join("settings.toml"));
        self.config.clone().or_else(usual)
    }

    pub fn choice(&self) -> Choice {
        self.devices.choice(self.data.as_deref())
    }
}
