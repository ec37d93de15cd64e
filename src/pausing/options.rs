//! The options that say when to work.

use clap::{Arg, ArgAction};
use lendwatt_input::{InputError, duration, switch, whole_number_within};

use crate::hours::Hours;
use crate::programs::ProgramName;

// A switch is `None` where the user has not said, since only what they ask for can be refused.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "When to work")]
pub struct PauseOptions {
    /// Pause while this computer runs on its battery. =false works on [default: true]
    #[arg(long, switch = ())]
    pub(crate) pause_on_battery: Option<bool>,
    /// Pause while a full-screen program is in front [default: only in the app]
    #[arg(long, alias = "pause-on-fullscreen", switch = ())]
    pub(crate) pause_on_full_screen: Option<bool>,
    /// Pause while a program keeps the screen on, as a film does [default: only in the app]
    #[arg(long, switch = ())]
    pub(crate) pause_on_video: Option<bool>,
    /// Pause while another program uses the GPU heavily [default: only in the app]
    #[arg(long, switch = ())]
    pub(crate) pause_on_busy_gpu: Option<bool>,
    /// Pause while any of these programs runs
    #[arg(long, value_name = "PROGRAM,...", value_delimiter = ',')]
    pub(crate) pause_while_running: Vec<ProgramName>,
    /// Work only once the keyboard and mouse have been left alone for this long
    #[arg(long, value_name = "MINUTES", value_parser = minutes)]
    pub(crate) idle_minutes: Option<f64>,
    /// Work only in these local times, such as 22:00-07:00 or "Mon-Fri 22:00-07:00, Sat-Sun"
    #[arg(long, value_name = "DAYS FROM-TO,...")]
    pub(crate) hours: Option<Hours>,
    /// Pause when a GPU is this hot, until it is 5 degrees cooler
    #[arg(long, value_name = "CELSIUS", value_parser = celsius)]
    pub(crate) max_temperature: Option<u32>,
    /// Keep the computer awake, but not its screen, while it works on mains power [default: true]
    #[arg(long, switch = ())]
    pub(crate) keep_awake: Option<bool>,
}

/// Whether a run gives way to other programs where its user has not said.
#[derive(Clone, Copy, PartialEq)]
pub enum Defaults {
    App,
    Terminal,
}

impl Defaults {
    /// Whether a rule for giving way is on, by what the user has said of it.
    pub(crate) fn gives_way(self, given: Option<bool>) -> bool {
        given.unwrap_or(self == Self::App)
    }
}

impl PauseOptions {
    pub(crate) fn idle_minutes(&self) -> Option<f64> {
        self.idle_minutes.filter(|&minutes| minutes > 0.0)
    }

    pub(crate) fn programs(&self) -> Vec<ProgramName> {
        self.pause_while_running.iter().filter(|name| !name.is_empty()).cloned().collect()
    }

    pub(crate) fn watches_gpus(&self, defaults: Defaults) -> bool {
        self.max_temperature.is_some() || defaults.gives_way(self.pause_on_busy_gpu)
    }
}

trait Switch {
    /// It is on when it stands alone, and may be given a value, as in `--keep-awake=false`.
    fn switch(self, _: ()) -> Self;
}

impl Switch for Arg {
    fn switch(self, (): ()) -> Self {
        let with_value = self.value_name("BOOL").value_parser(switch).action(ArgAction::Set);
        with_value.num_args(0..=1).require_equals(true).default_missing_value("true")
    }
}

/// Reads `10`, or a length with its unit, such as `10 min` or `1h`.
fn minutes(text: &str) -> Result<f64, InputError> {
    let with_unit = || duration(text).ok().map(|length| length.as_secs_f64() / 60.0);
    let minutes = text.trim().parse().ok().or_else(with_unit);
    minutes
        .filter(|it| (0.0..=1440.0).contains(it))
        .ok_or(InputError::Expected("a number of minutes from 0 to 1440"))
}

/// Reads `80`, `80C` or `80 °C`.
fn celsius(text: &str) -> Result<u32, InputError> {
    let read = |number| whole_number_within(number, 30..=110);
    let without_unit = text.trim().trim_end_matches(['C', 'c', '°', 'º', '℃', ' ']);
    read(text)
        .or_else(|_| read(without_unit))
        .map_err(|_| InputError::Expected("from 30 to 110, in whole °C"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn minutes_and_degrees_may_have_their_units() {
        for (text, expected) in [("0", 0.0), (" 1.5 ", 1.5), ("10 min", 10.0), ("1h", 60.0), ("90s", 1.5)] {
            assert_eq!(minutes(text), Ok(expected), "{text}");
        }
        assert!(["-1", "25h", "1441", "soon", "NaN"].iter().all(|text| minutes(text).is_err()));
        for text in ["80", "80C", " 80 °c ", "80°", "80℃"] {
            assert_eq!(celsius(text), Ok(80), "{text}");
        }
        assert!(["80F", "176", "29", "C", "80.5"].iter().all(|text| celsius(text).is_err()));
    }
}
