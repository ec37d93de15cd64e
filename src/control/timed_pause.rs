//! A pause that ends by itself. It goes by the wall clock, so the time that a computer sleeps counts too.

use std::fmt::{self, Display};
use std::str::FromStr;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp, ToSpan, ZonedDateTime};
use lendwatt_client::{Order, RunState};
use lendwatt_input::{InputError, duration};
use lendwatt_pausing::time_to_come;

use crate::Request;

const LONGEST: Duration = Duration::from_hours(365 * 24);
const TOMORROW: &str = "tomorrow";
const MORNING_HOUR: i8 = 6;
/// To someone who is still up before this hour, tomorrow is the morning to come.
const NIGHT_ENDS_AT_HOUR: i64 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PauseLength {
    For(Duration),
    UntilTomorrow,
}

impl PauseLength {
    pub const HOUR: Self = Self::For(Duration::from_hours(1));

    /// As [`Self::from_str`] reads it, and fit for a URL.
    pub fn to_word(self) -> String {
        match self {
            Self::For(duration) => format!("{}ms", duration.as_millis()),
            Self::UntilTomorrow => TOMORROW.into(),
        }
    }

    fn end(self, now: &ZonedDateTime) -> Timestamp {
        let end = match self {
            Self::For(duration) => now.checked_add(duration),
            Self::UntilTomorrow => {
                let today = now.datetime().saturating_sub(NIGHT_ENDS_AT_HOUR.hours()).date();
                today
                    .saturating_add(1.day())
                    .at(MORNING_HOUR, 0, 0, 0)
                    .to_zoned_datetime(now.time_zone().clone())
            }
        };
        end.map_or(Timestamp::MAX, |end| end.timestamp())
    }
}

impl FromStr for PauseLength {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        if text.trim().eq_ignore_ascii_case(TOMORROW) {
            return Ok(Self::UntilTomorrow);
        }
        let expected =
            InputError::Expected("a length of time with its unit, such as 90s or 2h, or the word tomorrow");
        match duration(text).map_err(|_| expected)? {
            duration if duration > LONGEST => Err(InputError::Expected("at most 365 days")),
            duration => Ok(Self::For(duration)),
        }
    }
}

impl Display for PauseLength {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::For(duration) => {
                write!(formatter, "for {:#}", SignedDuration::try_from(duration).unwrap_or_default())
            }
            Self::UntilTomorrow => formatter.write_str("until tomorrow"),
        }
    }
}

/// When the user's pause ends, if they have given it an end.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PauseTimer {
    pub end: Option<Timestamp>,
}

impl PauseTimer {
    /// Gives the order, if any, that a run in this state must now obey. The latest request replaces an earlier one.
    pub fn take(&mut self, request: Request, state: RunState, now: &ZonedDateTime) -> Option<Order> {
        match request {
            Request::Order(Order::TryNow) => Some(Order::TryNow),
            Request::Order(order) => {
                self.end = None;
                Some(order)
            }
            Request::Pause(_) if state.has_ended() => None,
            Request::Pause(length) => {
                self.end = Some(length.end(now));
                Some(Order::Pause)
            }
        }
    }

    /// Gives the order to resume, once its time has come.
    pub fn poll(&mut self, state: RunState, now: Timestamp) -> Option<Order> {
        self.end.take_if(|end| now >= *end && state.is_paused()).map(|_| Order::Resume)
    }

    /// The end of the pause that a run in this state is in.
    pub fn end_in(self, state: RunState) -> Option<Timestamp> {
        self.end.filter(|_| state.is_paused())
    }
}

/// The status's message during a pause with this end.
pub fn message(end: Timestamp) -> String {
    format!("Paused until {}.", when(end, &ZonedDateTime::now()))
}

fn when(end: Timestamp, now: &ZonedDateTime) -> String {
    time_to_come(now.time_zone().to_datetime(end), now.date())
}

#[cfg(test)]
mod tests {
    use jiff::tz::TimeZone;
    use lendwatt_client::RunState::*;

    use super::*;

    fn in_berlin(time: &str) -> ZonedDateTime {
        let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        time.parse::<jiff::civil::DateTime>().unwrap().to_zoned_datetime(zone).unwrap()
    }

    fn timer_set_at(now: &ZonedDateTime) -> PauseTimer {
        let mut timer = PauseTimer::default();
        assert_eq!(timer.take(Request::Pause(PauseLength::HOUR), Running, now), Some(Order::Pause));
        timer
    }

    #[test]
    fn a_length_is_read_as_people_type_it() {
        for text in [
            "90m",
            " 90 MIN\r\n",
            "1.5h",
            "1,5h",
            "1h30m",
            "1 hour 30 minutes",
            "5400s",
            "1:30:00",
            "90\u{a0}mins",
        ] {
            assert_eq!(text.parse(), Ok(PauseLength::For(Duration::from_mins(90))), "{text:?}");
        }
        for length in [PauseLength::HOUR, PauseLength::For(LONGEST), PauseLength::UntilTomorrow] {
            assert_eq!(length.to_word().parse(), Ok(length));
        }
        for text in ["", "90", "0s", "-1h", "1h ago", "soon", "366d", "1 month", "99999999999999999999h"] {
            assert!(text.parse::<PauseLength>().is_err(), "{text:?}");
        }
    }

    #[test]
    fn the_end_is_said_in_local_time() {
        for (now, length, words) in [
            ("2027-01-08 13:05", "1h", "14:05"),
            ("2027-01-08 23:30", "1h", "00:30 tomorrow"),
            ("2027-01-08 13:05", "3d", "13:05 on Monday"),
            ("2027-01-08 13:05", "7d", "13:05 on Friday 15 January"),
            ("2027-01-08 23:59", "tomorrow", "06:00 tomorrow"),
            ("2027-01-09 01:00", "tomorrow", "06:00"),
            ("2027-01-09 05:50", "tomorrow", "06:00 tomorrow"),
            // The clocks go forward in this night.
            ("2027-03-27 22:00", "tomorrow", "06:00 tomorrow"),
            ("2027-03-28 01:30", "1h", "03:30"),
        ] {
            let now = in_berlin(now);
            assert_eq!(when(length.parse::<PauseLength>().unwrap().end(&now), &now), words, "{now} {length}");
        }
    }

    #[test]
    fn it_resumes_once_however_long_the_computer_has_slept() {
        let now = in_berlin("2027-01-08 13:05");
        let mut timer = timer_set_at(&now);
        let polls = [59, 6000, 6001].map(|minutes| timer.poll(Paused, now.timestamp() + minutes.minutes()));
        assert_eq!(polls, [None, Some(Order::Resume), None]);
    }

    #[test]
    fn a_later_order_replaces_it() {
        let now = in_berlin("2027-01-08 13:05");
        for order in Order::ALL {
            let mut timer = timer_set_at(&now);
            assert_eq!(timer.take(Request::Order(order), Paused, &now), Some(order));
            assert_eq!(timer.end.is_some(), order == Order::TryNow, "{order:?}");
        }
    }

    #[test]
    fn it_never_begins_work_that_has_stopped() {
        let now = in_berlin("2027-01-08 13:05");
        let mut timer = PauseTimer::default();
        assert_eq!((timer.take(Request::Pause(PauseLength::HOUR), Stopped, &now), timer.end), (None, None));
        assert_eq!(timer_set_at(&now).poll(Stopped, Timestamp::MAX), None);
    }
}
