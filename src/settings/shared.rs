//! The options that every command takes.

use std::path::PathBuf;

use anyhow::Result;
use lendwatt_console::{Level, Style, refusal};
use lendwatt_devices::Choice;

use crate::Layers;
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
    /// Empty for a command that has no table in the file.
    #[arg(skip)]
    pub layers: Layers,
}

impl Shared {
    pub fn open_console(&self, level: Level, style: Style) -> Result<()> {
        lendwatt_console::open(level, style, self.json, self.log_file.as_deref())
    }

    pub fn data_folder(&self) -> Result<PathBuf> {
        let folder = self.data.clone().or_else(crate::data_folder::usual);
        folder.ok_or_else(|| refusal("there is no home folder, so give --data"))
    }

    /// For the commands that keep secrets there. If the folder cannot be made, their first write says why.
    pub fn make_data_folder_private(&self) {
        if let Ok(folder) = self.data_folder() {
            let _ = crate::data_folder::make_private(&folder);
        }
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
