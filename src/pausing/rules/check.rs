//! Refuses an option that the user has given, if this machine cannot honour it. A default is never refused.

use std::fmt::Display;

use lendwatt_settings::Refusal;

use crate::PauseOptions;
use crate::machine::{Machine, NoReading, Reading};

const NO_IDLE_TIME: &str =
    "this desktop does not say when it was last used. Windows, macOS, X11 and GNOME do";
const NO_FULL_SCREEN: &str = "this desktop does not say what is in front. Windows, macOS and X11 do";
const NO_VIDEO: &str =
    "this desktop does not say what keeps the screen on. Windows, macOS, X11, GNOME and KDE do";
const NO_LOAD: &str = "no GPU in use tells which programs use it. Most do on Windows and Linux";
const NO_PROGRAMS: &str = "this system does not list its programs";
const WHO_TELLS_TEMPERATURE: &str = "NVIDIA's do, and AMD's on Linux";

pub fn refusal(key: &str, why: impl Display) -> Refusal {
    Refusal::new(key, &why).in_terminal(format!("--{key} cannot be honoured: {why}"))
}

pub fn check(options: &PauseOptions, machine: &mut impl Machine) -> Result<(), Refusal> {
    if options.idle_minutes().is_some() {
        require("idle-minutes", machine.idle_time(), NO_IDLE_TIME)?;
    }
    if options.pause_on_full_screen == Some(true) {
        require("pause-on-full-screen", machine.full_screen(), NO_FULL_SCREEN)?;
    }
    if options.pause_on_video == Some(true) {
        require("pause-on-video", machine.is_screen_kept_on(), NO_VIDEO)?;
    }
    if options.pause_on_busy_gpu == Some(true) {
        let load =
            if machine.has_gpus_in_use() { machine.heaviest_load() } else { Err(NoReading::Unsupported) };
        require("pause-on-busy-gpu", load, NO_LOAD)?;
    }
    if !options.programs().is_empty() {
        require("pause-while-running", machine.running_program(), NO_PROGRAMS)?;
    }
    if options.max_temperature.is_some() {
        check_temperatures(machine)?;
    }
    Ok(())
}

fn check_temperatures(machine: &mut impl Machine) -> Result<(), Refusal> {
    let key = "max-temperature";
    let none_tells = format!("no GPU in use tells its temperature. {WHO_TELLS_TEMPERATURE}");
    let temperatures = require(key, machine.temperatures(), &none_tells)?;
    if temperatures.iter().all(|it| it.celsius.is_none()) {
        return Err(refusal(key, none_tells));
    }
    match temperatures.iter().find(|it| it.celsius.is_none()) {
        Some(card) => {
            let why = format!("{} does not tell its temperature. Choose only GPUs that do", card.gpu);
            Err(refusal(key, why))
        }
        None => Ok(()),
    }
}

fn require<T>(key: &str, reading: Reading<T>, if_unsupported: &str) -> Result<T, Refusal> {
    reading.map_err(|why| match why {
        NoReading::Unsupported => refusal(key, if_unsupported),
        NoReading::Silent => refusal(key, "the system was asked, and did not answer. Try again later"),
    })
}
