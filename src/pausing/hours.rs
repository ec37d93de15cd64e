//! The times of day in which work is allowed.

use std::fmt;
use std::str::FromStr;

use jiff::civil::Time;
use lendwatt_input::InputError;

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

/// Such as `22:00-07:00`, `22-7`, or `10pm to 7am, 12:30-13:30`.
impl FromStr for Hours {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let text = text.to_lowercase().replace(char::is_whitespace, "").replace("to", "-").replace('–', "-");
        let stretch =
            |text: &str| text.split_once('-').and_then(|(start, end)| Some([time(start)?, time(end)?]));
        let stretches = text.split(',').map(stretch).collect::<Option<_>>();
        stretches
            .map(Self)
            .ok_or(InputError::Expected("times of day such as 22:00-07:00, with commas between several"))
    }
}

fn time(text: &str) -> Option<Time> {
    let digits = text.trim_end_matches("am").trim_end_matches("pm");
    let (hour, minute) = digits.split_once([':', '.']).unwrap_or((digits, "0"));
    let hour = match (hour.parse().ok()?, minute.parse().ok()?, &text[digits.len()..]) {
        (24, 0i8, "") => 0,
        (hour, _, "") => hour,
        (hour @ 1..=12, _, half) => hour % 12 + if half == "pm" { 12 } else { 0 },
        _ => return None,
    };
    Time::new(hour, minute.parse().ok()?, 0, 0).ok()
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
    fn a_stretch_has_its_start_and_not_its_end() {
        let hours: Hours = "22-7,12-13".parse().unwrap();
        let allowed =
            Vec::from_iter((0..24).filter(|&hour| hours.contains(jiff::civil::time(hour, 0, 0, 0))));
        assert_eq!(allowed, [0, 1, 2, 3, 4, 5, 6, 12, 22, 23]);
    }
}
