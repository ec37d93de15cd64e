//! The days and times in which work is allowed.

mod days;
mod parse;
#[cfg(test)]
mod tests;
mod times;

use std::fmt;
use std::str::FromStr;

use jiff::civil::{DateTime, Time};
use jiff::{ToSpan, ZonedDateTime};
use lendwatt_input::InputError;

use crate::time_to_come;
use days::Days;

const MALFORMED: InputError =
    InputError::Expected("times such as 22:00-07:00, or days and times such as Mon-Fri 22:00-07:00, Sat-Sun");
/// A weekly period comes within a week, unless the clocks go forward over the whole of it.
const DAYS_AHEAD: usize = 15;

#[derive(Clone, Debug, PartialEq)]
pub struct Hours(Vec<Period>);

/// It starts on each of its days, and runs to its end, over midnight if need be.
#[derive(Clone, Debug, PartialEq)]
struct Period {
    days: Days,
    times: [Time; 2],
}

impl Period {
    fn contains(&self, moment: DateTime) -> bool {
        let [start, end] = self.times;
        let time = moment.time();
        let began_today = self.days.contains(moment.weekday()) && start <= time;
        if start < end {
            return began_today && time < end;
        }
        began_today || self.days.contains(moment.weekday().previous()) && time < end
    }
}

impl Hours {
    pub fn contains(&self, moment: DateTime) -> bool {
        self.0.iter().any(|period| period.contains(moment))
    }

    /// When work is next allowed.
    pub fn next_start_in_words(&self, now: &ZonedDateTime) -> Option<String> {
        Some(time_to_come(self.next_start(now)?, now.date()))
    }

    fn next_start(&self, now: &ZonedDateTime) -> Option<DateTime> {
        let zone = now.time_zone();
        let dates = now.date().series(1.day()).take(DAYS_AHEAD);
        let starts =
            dates.flat_map(|date| self.0.iter().map(move |period| date.to_datetime(period.times[0])));
        // When the clocks go back, a start may come twice. A change of the clocks may also land within a period.
        let starts = starts.map(|start| zone.to_ambiguous_timestamp(start));
        let starts = starts.flat_map(|start| [start.earlier(), start.later()]).flatten();
        let clock_change = zone.following(now.timestamp()).next().map(|change| change.timestamp());
        let to_come = starts.chain(clock_change).filter(|&moment| moment > now.timestamp());
        let first = to_come.filter(|&moment| self.contains(zone.to_datetime(moment))).min()?;
        Some(zone.to_datetime(first))
    }
}

impl FromStr for Hours {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        parse::periods(text).map(Self)
    }
}

impl fmt::Display for Period {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [start, end] = self.times.map(|time| time.strftime("%R"));
        match self.days {
            days if self.times == [Time::midnight(); 2] => write!(formatter, "{days} all day"),
            Days::ALL => write!(formatter, "{start} to {end}"),
            days => write!(formatter, "{days} {start} to {end}"),
        }
    }
}

impl fmt::Display for Hours {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&Vec::from_iter(self.0.iter().map(Period::to_string)).join(", "))
    }
}
