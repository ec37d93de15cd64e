//! The times of day in which work is allowed.

use std::fmt;
use std::str::FromStr;

use jiff::civil::{Time, time};
use lendwatt_input::InputError;

const MALFORMED: InputError =
    InputError::Expected("times of day such as 22:00-07:00, with commas between several");
const UNCLEAR: InputError = InputError::Expected(
    "clear about morning and evening. Write it like 9am-5pm, 09:00-17:00 or 22:00-07:00",
);
const SPELLINGS: [(&str, &str); 8] = [
    ("to", "-"),
    ("–", "-"),
    ("—", "-"),
    ("−", "-"),
    ("a.m.", "am"),
    ("p.m.", "pm"),
    ("noon", "12pm"),
    ("midnight", "12am"),
];

/// Each stretch runs from its start to its end, over midnight if need be.
#[derive(Clone, Debug, PartialEq)]
pub struct Hours(Vec<[Time; 2]>);

impl Hours {
    pub fn contains(&self, time: Time) -> bool {
        self.0.iter().any(
            |&[start, end]| {
                if start < end { start <= time && time < end } else { start <= time || time < end }
            },
        )
    }
}

/// Such as `22:00-07:00`, `22-7`, `1-5pm` or `10pm to 7am, 12:30-13:30`.
impl FromStr for Hours {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let mut text = text.to_lowercase().replace(char::is_whitespace, "");
        for (spelling, usual) in SPELLINGS {
            text = text.replace(spelling, usual);
        }
        text.split(',').map(stretch).collect::<Result<_, _>>().map(Self)
    }
}

fn stretch(text: &str) -> Result<[Time; 2], InputError> {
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

impl fmt::Display for Hours {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let stretch =
            |[start, end]: &[Time; 2]| format!("{} to {}", start.strftime("%R"), end.strftime("%R"));
        formatter.write_str(&Vec::from_iter(self.0.iter().map(stretch)).join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hours_are_read_however_they_are_typed() {
        for text in ["22:00-07:00,12:30-24:00", " 22 – 7, 12.30-0\r\n", "10PM to 7am, 12:30pm to 12am"] {
            assert_eq!(text.parse::<Hours>().unwrap().to_string(), "22:00 to 07:00, 12:30 to 00:00");
        }
        for text in ["", "22", "22-25", "9:60-10", "13pm-2", "night", "24:30-1"] {
            assert!(text.parse::<Hours>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_bare_hour_is_in_the_half_of_the_day_that_was_meant_or_is_refused() {
        for (text, read) in [
            ("1-5pm", "13:00 to 17:00"),
            ("9-5 p.m.", "09:00 to 17:00"),
            ("11:30-1pm", "11:30 to 13:00"),
            ("12-2pm", "12:00 to 14:00"),
            ("12-6am", "00:00 to 06:00"),
            ("10-6am", "22:00 to 06:00"),
            ("9am-5", "09:00 to 17:00"),
            ("8am-8", "08:00 to 20:00"),
            ("10pm-7", "22:00 to 07:00"),
            ("6pm-12", "18:00 to 00:00"),
            ("9-noon", "09:00 to 12:00"),
            ("07:00-9pm", "07:00 to 21:00"),
            ("09:00-05:00", "09:00 to 05:00"),
            ("0-6", "00:00 to 06:00"),
            ("1-5", "01:00 to 05:00"),
        ] {
            assert_eq!(text.parse::<Hours>().unwrap().to_string(), read, "{text}");
        }
        for text in ["9-5", "9:00-5:30", "10-6", "12-1", "8-8", "08:30-5:30", "22-7, 8 to 4"] {
            assert_eq!(text.parse::<Hours>(), Err(UNCLEAR), "{text}");
        }
    }

    #[test]
    fn a_stretch_has_its_start_and_not_its_end() {
        let hours: Hours = "22-7,12-13".parse().unwrap();
        let allowed =
            Vec::from_iter((0..24).filter(|&hour| hours.contains(jiff::civil::time(hour, 0, 0, 0))));
        assert_eq!(allowed, [0, 1, 2, 3, 4, 5, 6, 12, 22, 23]);
    }
}
