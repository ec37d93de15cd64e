//! A stretch of the day, as people type it.

use jiff::civil::{Time, time};
use lendwatt_input::InputError;

use super::MALFORMED;

pub const UNCLEAR: InputError = InputError::Expected(
    "clear about morning and evening. Write it like 9am-5pm, 09:00-17:00 or 22:00-07:00",
);

/// Its start and its end, from text in lower case with no spaces, such as `22:00-07:00`, `22-7` or `1-5pm`.
pub fn stretch(text: &str) -> Result<[Time; 2], InputError> {
    let (start, end) = text.split_once('-').ok_or(MALFORMED)?;
    let start = TypedTime::parse(start).ok_or(MALFORMED)?;
    let end = TypedTime::parse(end).ok_or(MALFORMED)?;
    let length = |&[start, end]: &[Time; 2]| {
        // From a time to the same time is the whole day.
        (start.duration_until(end).as_mins() - 1).rem_euclid(24 * 60)
    };
    let stretches = match (start.may_be_pm, end.may_be_pm) {
        // In `1-5pm` or `9am-5`, the bare hour is in the half of the day that makes the stretch shorter.
        (true, false) if end.has_half => vec![[start.am(), end.time], [start.pm(), end.time]],
        (false, true) if start.has_half => vec![[start.time, end.am()], [start.time, end.pm()]],
        // `9-5` or `09:00-5:00` is an office's day to some, and 20 hours to others. `8-8` is 12 hours, or 24.
        (_, true) if end.time <= start.time && start.time.hour() <= 12 => return Err(UNCLEAR),
        _ => vec![[start.time, end.time]],
    };
    Ok(stretches.into_iter().min_by_key(length).expect("there is at least one"))
}

#[derive(Clone, Copy)]
struct TypedTime {
    /// On the 24-hour clock, unless it says am or pm.
    time: Time,
    /// It says am or pm.
    has_half: bool,
    /// It does not, and could be from a 12-hour clock, which has no leading zero.
    may_be_pm: bool,
}

impl TypedTime {
    fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_suffix("am").or(text.strip_suffix("pm")).unwrap_or(text);
        let half = &text[digits.len()..];
        let (hour, minute) = digits.split_once([':', '.']).unwrap_or((digits, "0"));
        let typed_hour: i8 = hour.parse().ok()?;
        let minute: i8 = minute.parse().ok()?;
        let hour = match (typed_hour, half) {
            (24, "") if minute == 0 => 0,
            (_, "") => typed_hour,
            (1..=12, "am") => typed_hour % 12,
            (1..=12, _) => typed_hour % 12 + 12,
            _ => return None,
        };
        let has_half = !half.is_empty();
        let may_be_pm = !has_half && (1..=12).contains(&typed_hour) && !text.starts_with('0');
        Some(Self { time: Time::new(hour, minute, 0, 0).ok()?, has_half, may_be_pm })
    }

    fn am(self) -> Time {
        time(self.time.hour() % 12, self.time.minute(), 0, 0)
    }

    fn pm(self) -> Time {
        time(self.time.hour() % 12 + 12, self.time.minute(), 0, 0)
    }
}
