//! Figures, written for people.

use std::time::Duration;

use indicatif::HumanDuration;

/// Three digits and a prefix, such as `81.3 G`, ready for a unit.
pub fn scaled(value: f64) -> String {
    let prefixes = ["", "k", "M", "G", "T", "P", "E", "Z", "Y"];
    let fits = |&step: &i32| value < 999.5 * 1e3f64.powi(step);
    let step = (0..8).find(fits).unwrap_or(8);
    let value = value / 1e3f64.powi(step);
    let decimals = match value {
        _ if step == 0 => 0,
        ..9.995 => 2,
        ..99.95 => 1,
        _ => 0,
    };
    format!("{value:.decimals$} {}", prefixes[step as usize])
}

/// Such as `81.3 G numbers`.
pub fn amount(value: f64, things: &str) -> String {
    format!("{} {things}", scaled(value).trim_end())
}

/// `None` if it is unknown, or too short to be worth telling.
pub fn long_time(seconds: Option<f64>) -> Option<HumanDuration> {
    Duration::try_from_secs_f64(seconds.filter(|&seconds| seconds >= 2.0)?).ok().map(HumanDuration)
}

pub fn counted(count: u64, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// Such as `45 s`, `12 min` or `3 d 4 h`.
pub fn short_time(seconds: f64) -> String {
    match seconds as u64 {
        seconds @ ..100 => format!("{seconds} s"),
        seconds @ ..6000 => format!("{} min", seconds / 60),
        seconds @ ..86_400 => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
        seconds => format!("{} d {} h", seconds / 86_400, seconds / 3600 % 24),
    }
}
