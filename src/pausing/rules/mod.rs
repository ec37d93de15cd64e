//! Whether a run must pause now, and why.
//!
//! A limit that the user has set, for idle time or temperature, pauses the work when its sensor is silent. The other
//! rules let it go on, with a notice.

mod check;
mod giving_way;
mod heat;
#[cfg(test)]
mod tests;

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::machine::{Machine, NoReading, Reading};
use crate::{Defaults, PauseOptions};
pub use check::{check, refusal};
use giving_way::GivingWay;
use heat::Heat;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// Why the work must pause, and until when.
    pub pause: Option<String>,
    /// What the user should know while the work goes on, such as which rules cannot be kept.
    pub notices: Vec<String>,
}

pub struct Rules {
    options: PauseOptions,
    giving_way: GivingWay,
    heat: Heat,
    /// When a program last kept the screen on.
    watched_at: Option<Duration>,
}

#[derive(Default)]
struct Notices(Vec<String>);

impl Notices {
    /// The reading, if there is one. A default that this machine has never been able to keep needs no notice.
    fn unless_read<T>(&mut self, reading: Reading<T>, is_asked_for: bool, whether: &str) -> Option<T> {
        if reading.as_ref().is_err_and(|&why| is_asked_for || why == NoReading::Silent) {
            self.0
                .push(format!("The system is not telling whether {whether}, so that cannot pause the work."));
        }
        reading.ok()
    }
}

impl Rules {
    pub fn new(options: PauseOptions, defaults: Defaults) -> Self {
        let giving_way = GivingWay::new(&options, defaults);
        Self { options, giving_way, heat: Heat::default(), watched_at: None }
    }

    pub fn apply(&mut self, machine: &mut impl Machine) -> Verdict {
        let mut notices = Notices::default();
        let pause = self
            .battery(machine, &mut notices)
            .or_else(|| self.hours(machine))
            .or_else(|| self.idle_time(machine))
            .or_else(|| self.giving_way.reason(machine, &mut notices))
            .or_else(|| self.heat.reason(self.options.max_temperature?, machine));
        Verdict { pause, notices: notices.0 }
    }

    fn battery(&self, machine: &mut impl Machine, notices: &mut Notices) -> Option<String> {
        if self.options.pause_on_battery == Some(false) {
            return None;
        }
        let is_on_battery = notices.unless_read(machine.is_on_battery(), false, "it runs on its battery")?;
        is_on_battery.then(|| "Paused on battery. Plug in to go on.".into())
    }

    fn hours(&self, machine: &impl Machine) -> Option<String> {
        let hours = self.options.hours.as_ref()?;
        let now = machine.local_time();
        if hours.contains(now.datetime()) {
            return None;
        }
        let until =
            hours.next_start_in_words(&now).map(|start| format!(" until {start}")).unwrap_or_default();
        Some(format!("Paused{until}, since this is outside your hours: {hours}."))
    }

    /// Someone who watches a film touches nothing, and yet is not away.
    fn idle_time(&mut self, machine: &mut impl Machine) -> Option<String> {
        let minutes = self.options.idle_minutes()?;
        let until = format!("Paused until this computer has been left alone for {minutes} min.");
        let Ok(untouched) = machine.idle_time() else {
            return Some("Paused until the desktop says again when it was last used.".into());
        };
        let now = machine.elapsed();
        if machine.is_screen_kept_on() == Ok(true) {
            self.watched_at = Some(now);
            return Some(format!("{until} A program is keeping the screen on, as a film does."));
        }
        let away = self.watched_at.map_or(untouched, |at| untouched.min(now - at));
        (away.as_secs_f64() < 60.0 * minutes).then_some(until)
    }
}
