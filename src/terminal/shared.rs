//! The options that every command takes.

use std::path::PathBuf;

use clap::error::ErrorKind;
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
    crate::output::flush();
    clap::Error::raw(ErrorKind::ValueValidation, format!("{why:#}\n")).exit()
}
