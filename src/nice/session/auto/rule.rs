//! Which nice-only fields suit a machine, by how long the last of each cut took it. Nothing here reads a clock.

use serde::{Deserialize, Serialize};

use super::super::Allowed;

/// A quarter of a claim's hour, which leaves room for pauses.
pub const REASONABLE_SECONDS: f64 = 15.0 * 60.0;
/// A field that has had more work than this is finished, however long that takes.
const MOST_SECONDS_GIVEN_UP: f64 = 5.0 * 60.0;
/// After this long, the server may have fields of another size.
const TIMING_LASTS_SECONDS: u64 = 6 * 60 * 60;

/// Why `auto` is on the mode that it is on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// The server has nice-only fields, and they take a reasonable time.
    Suits,
    /// Fields of this mode have been claimed already.
    FieldsInHand,
    /// The server gives no nice-only field.
    NoField,
    /// Its nice-only fields take too long.
    TooLong,
}

/// The devices as they are now.
pub struct Machine {
    pub device: String,
    /// How many times faster they go than at full intensity and, for a CPU, on one thread.
    pub effort: f64,
    /// In Unix seconds.
    pub now: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Timing {
    device: String,
    /// For a whole field, at an effort of 1.
    seconds: f64,
    /// In Unix seconds.
    at: u64,
}

impl Timing {
    pub fn new(machine: Machine, seconds: f64) -> Self {
        Self { device: machine.device, seconds: seconds * machine.effort, at: machine.now }
    }

    fn seconds_on(&self, machine: &Machine) -> Option<f64> {
        let holds = self.device == machine.device && self.at.abs_diff(machine.now) < TIMING_LASTS_SECONDS;
        holds.then_some(self.seconds / machine.effort)
    }
}

/// Of one server's fields.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Timings {
    pub consecutive: Option<Timing>,
    pub midout: Option<Timing>,
    /// The fingerprint of the last field that was timed and kept. A later process finishes it, whatever its own pace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field_to_finish: Option<String>,
}

impl Timings {
    pub fn on(&self, machine: &Machine) -> FieldSeconds {
        let seconds = |timing: &Option<Timing>| timing.as_ref()?.seconds_on(machine);
        FieldSeconds { consecutive: seconds(&self.consecutive), midout: seconds(&self.midout) }
    }
}

/// What a field of each cut would take now, if that is known.
#[derive(Clone, Copy)]
pub struct FieldSeconds {
    pub consecutive: Option<f64>,
    pub midout: Option<f64>,
}

impl FieldSeconds {
    /// A cut that has not been timed is worth a try.
    pub fn allowed(self) -> Allowed {
        let suits = |seconds: Option<f64>| seconds.is_none_or(|seconds| seconds <= REASONABLE_SECONDS);
        Allowed { consecutive: suits(self.consecutive), midout: suits(self.midout) }
    }

    /// Of the cuts that take too long, the quicker's time.
    pub fn too_long(self) -> Option<f64> {
        let known = self.consecutive.into_iter().chain(self.midout);
        known.filter(|&seconds| seconds > REASONABLE_SECONDS).reduce(f64::min)
    }
}

/// `progress` is from 0 to 1.
pub fn is_to_be_given_up(seconds: f64, progress: f64) -> bool {
    seconds > REASONABLE_SECONDS && seconds * progress < MOST_SECONDS_GIVEN_UP
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: u64 = 3600;

    fn cpu(effort: f64, now: u64) -> Machine {
        Machine { device: "CPU".into(), effort, now }
    }

    #[test]
    fn a_cut_is_claimed_unless_it_is_known_to_take_too_long() {
        let only_midout = Allowed { consecutive: false, midout: true };
        for (consecutive, midout, allowed, too_long) in [
            (None, None, Allowed::ALL, None),
            (Some(900.0), Some(5.0), Allowed::ALL, None),
            (Some(901.0), None, only_midout, Some(901.0)),
            (Some(36_000.0), Some(400.0), only_midout, Some(36_000.0)),
            (Some(36_000.0), Some(3000.0), Allowed::NONE, Some(3000.0)),
        ] {
            let seconds = FieldSeconds { consecutive, midout };
            assert_eq!((seconds.allowed(), seconds.too_long()), (allowed, too_long));
        }
    }

    #[test]
    fn a_timing_follows_the_sliders_and_holds_for_one_device_and_six_hours() {
        let timings =
            Timings { midout: Some(Timing::new(cpu(2.0, 10 * HOUR), 1600.0)), ..Timings::default() };
        let seconds = |machine| timings.on(&machine).midout;
        assert_eq!(seconds(cpu(8.0, 15 * HOUR)), Some(400.0));
        assert_eq!(seconds(cpu(0.5, 10 * HOUR)), Some(6400.0));
        assert_eq!(seconds(cpu(2.0, 16 * HOUR)), None);
        // The calendar has been put back.
        assert_eq!(seconds(cpu(2.0, 0)), None);
        assert_eq!(seconds(Machine { device: "GPU".into(), ..cpu(2.0, 10 * HOUR) }), None);
    }

    #[test]
    fn only_a_long_field_that_is_barely_begun_is_given_up() {
        assert!(is_to_be_given_up(36_000.0, 0.001));
        assert!(!is_to_be_given_up(36_000.0, 0.01));
        assert!(!is_to_be_given_up(900.0, 0.0));
    }
}
