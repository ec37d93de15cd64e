//! The rules by which a run pauses by itself, to stay out of its user's way.

mod hours;

use std::time::Duration;

use anyhow::Result;
use jiff::civil::Time;
use lendwatt_devices::Choice;
use lendwatt_devices::cards::{Card, Inventory};
use lendwatt_input::{InputError, switch, whole_number_within};
use lendwatt_settings::Refusal;
use starship_battery::State;
use tokio::sync::watch;

use hours::Hours;

const INTERVAL: Duration = Duration::from_secs(1);
/// A card must cool by this much, or the work would start and stop every second.
const COOLING: u32 = 5;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "When to work")]
pub struct PauseOptions {
    /// Pause while this computer runs on its battery. =false works on
    #[arg(long, value_name = "BOOL", value_parser = switch, action = clap::ArgAction::Set, default_value = "true")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pause_on_battery: bool,
    /// Work only once the keyboard and mouse have been left alone for this long
    #[arg(long, value_name = "MINUTES", value_parser = minutes)]
    idle_minutes: Option<f64>,
    /// Work only in these local times, such as 22:00-07:00
    #[arg(long, value_name = "FROM-TO,...")]
    hours: Option<Hours>,
    /// Pause when a GPU is this hot, until it is 5 degrees cooler
    #[arg(long, value_name = "CELSIUS", value_parser = |text: &str| whole_number_within(text, 30..=110u32))]
    max_temperature: Option<u32>,
}

fn minutes(text: &str) -> Result<f64, InputError> {
    text.trim()
        .parse()
        .ok()
        .filter(|it| (0.0..=1440.0).contains(it))
        .ok_or(InputError::Expected("from 0 to 1440"))
}

/// Each is asked only if its answer matters: reading a laptop's card would wake it.
trait Machine {
    fn is_on_battery(&self) -> bool;
    fn idle_time(&self) -> Option<Duration>;
    fn time(&self) -> Time;
    /// Of the hottest card.
    fn celsius(&self) -> Option<u32>;
}

struct ThisMachine(Vec<Card>);

impl Machine for ThisMachine {
    fn is_on_battery(&self) -> bool {
        let Ok(batteries) = starship_battery::Manager::new().and_then(|it| it.batteries()) else {
            return false;
        };
        batteries.flatten().any(|battery| matches!(battery.state(), State::Discharging | State::Empty))
    }

    fn idle_time(&self) -> Option<Duration> {
        system_idle_time::get_idle_time().ok()
    }

    fn time(&self) -> Time {
        jiff::ZonedDateTime::now().time()
    }

    fn celsius(&self) -> Option<u32> {
        self.0.iter().filter_map(|card| card.vitals()?.celsius).max()
    }
}

impl PauseOptions {
    /// Gives the reason to pause, if there is one, from now on. It fails if this machine cannot honour an option.
    pub async fn watch(&self, choice: &Choice) -> Result<watch::Receiver<Option<String>>> {
        let mut cards = Vec::new();
        if self.max_temperature.is_some() && choice.wants_gpus() {
            let groups = choice.cards(Inventory::of_this_machine()).unwrap_or_default();
            cards = groups.into_iter().next().unwrap_or_default();
        }
        let machine = ThisMachine(cards);
        let options = self.clone();
        // The sensors can be slow to answer, so a thread of their own asks them.
        let start = move || {
            options.check(&machine)?;
            let mut is_hot = false;
            let (sender, reasons) = watch::channel(options.reason_to_pause(&machine, &mut is_hot));
            std::thread::spawn(move || {
                while !sender.is_closed() {
                    std::thread::sleep(INTERVAL);
                    let reason = options.reason_to_pause(&machine, &mut is_hot);
                    sender.send_if_modified(|last| std::mem::replace(last, reason.clone()) != reason);
                }
            });
            Ok(reasons)
        };
        tokio::task::spawn_blocking(start).await?
    }

    fn idle_minutes(&self) -> Option<f64> {
        self.idle_minutes.filter(|&minutes| minutes > 0.0)
    }

    fn check(&self, machine: &impl Machine) -> Result<(), Refusal> {
        let refusal =
            |key, why| Refusal::new(key, why).in_terminal(format!("--{key} cannot be honoured: {why}"));
        if self.idle_minutes().is_some() && machine.idle_time().is_none() {
            let why = "this desktop does not say when it was last used. Windows, macOS, X11 and GNOME do";
            return Err(refusal("idle-minutes", why));
        }
        if self.max_temperature.is_some() && machine.celsius().is_none() {
            let why = "no GPU in use tells its temperature. NVIDIA's do, and AMD's on Linux";
            return Err(refusal("max-temperature", why));
        }
        Ok(())
    }

    fn reason_to_pause(&self, machine: &impl Machine, is_hot: &mut bool) -> Option<String> {
        if self.pause_on_battery && machine.is_on_battery() {
            return Some("Paused on battery. Plug in to go on.".into());
        }
        if let Some(hours) = self.hours.as_ref().filter(|hours| !hours.contains(machine.time())) {
            return Some(format!("Paused outside your hours, which are {hours}."));
        }
        let is_in_use =
            |minutes: &f64| machine.idle_time().is_none_or(|idle| idle.as_secs_f64() < 60.0 * minutes);
        if let Some(minutes) = self.idle_minutes().filter(is_in_use) {
            return Some(format!("Paused until this computer has been left alone for {minutes} min."));
        }
        let limit = self.max_temperature?;
        *is_hot =
            machine.celsius().is_some_and(|celsius| celsius >= limit || *is_hot && celsius > limit - COOLING);
        is_hot.then(|| {
            format!("Paused, since a GPU has reached {limit} °C. It goes on at {} °C.", limit - COOLING)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Copy)]
    struct Fake {
        on_battery: bool,
        idle_seconds: Option<u64>,
        hour: i8,
        celsius: Option<u32>,
    }

    impl Machine for Fake {
        fn is_on_battery(&self) -> bool {
            self.on_battery
        }
        fn idle_time(&self) -> Option<Duration> {
            self.idle_seconds.map(Duration::from_secs)
        }
        fn time(&self) -> Time {
            jiff::civil::time(self.hour, 0, 0, 0)
        }
        fn celsius(&self) -> Option<u32> {
            self.celsius
        }
    }

    const CALM: Fake = Fake { on_battery: false, idle_seconds: Some(300), hour: 23, celsius: Some(79) };

    fn strict() -> PauseOptions {
        PauseOptions {
            pause_on_battery: true,
            idle_minutes: Some(5.0),
            hours: "22-7".parse().ok(),
            max_temperature: Some(80),
        }
    }

    #[test]
    fn each_pause_says_why_and_a_hot_card_must_cool() {
        let mut is_hot = false;
        for (machine, reason) in [
            (CALM, None),
            (Fake { on_battery: true, ..CALM }, Some("on battery")),
            (Fake { hour: 7, ..CALM }, Some("22:00 to 07:00")),
            (Fake { idle_seconds: Some(299), ..CALM }, Some("left alone for 5 min")),
            (Fake { idle_seconds: None, ..CALM }, Some("left alone")),
            (Fake { celsius: Some(80), ..CALM }, Some("reached 80 °C")),
            (Fake { celsius: Some(76), ..CALM }, Some("at 75 °C")),
            (Fake { celsius: Some(75), ..CALM }, None),
        ] {
            let said = strict().reason_to_pause(&machine, &mut is_hot);
            assert!(
                said.as_ref()
                    .map(|said| reason.is_some_and(|it| said.contains(it)))
                    .unwrap_or(reason.is_none()),
                "{said:?}"
            );
        }
        let on_battery = Fake { on_battery: true, ..CALM };
        assert_eq!(
            PauseOptions { pause_on_battery: false, ..strict() }.reason_to_pause(&on_battery, &mut false),
            None
        );
    }

    #[test]
    fn an_option_with_no_sensor_is_refused() {
        let machines = [CALM, Fake { idle_seconds: None, ..CALM }, Fake { celsius: None, ..CALM }];
        assert_eq!(machines.map(|machine| strict().check(&machine).is_ok()), [true, false, false]);
    }
}
