//! Days of the week, as people type them.

use std::fmt;

use jiff::civil::Weekday;

const NAMES: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const SHORT: usize = 3;

/// The first three letters of the day that a word in lower case names, such as `tu`, `tues` or `tuesdays`.
pub fn short_name(word: &str) -> Option<String> {
    let singular = word.strip_suffix('s').filter(|rest| rest.len() >= SHORT).unwrap_or(word);
    let mut names = NAMES.iter().map(|name| name.to_lowercase());
    let name = names.find(|name| singular.len() >= 2 && name.starts_with(singular))?;
    Some(name[..SHORT].into())
}

/// From Monday on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Days([bool; 7]);

impl Days {
    pub const ALL: Self = Self([true; 7]);

    /// Reads short names and their ranges, such as `fri-mon` or `satsun`. Returns the rest of the text too.
    pub fn at_start_of(mut text: &str) -> Option<(Self, &str)> {
        let mut days = Self::default();
        while let Some((first, rest)) = day_at_start_of(text) {
            let (last, rest) = rest.strip_prefix('-').and_then(day_at_start_of).unwrap_or((first, rest));
            for step in 0..=(last + 7 - first) % 7 {
                days.0[(first + step) % 7] = true;
            }
            text = rest.trim_start_matches('.');
        }
        (days != Self::default()).then_some((days, text))
    }

    pub fn contains(self, day: Weekday) -> bool {
        self.0[day.to_monday_zero_offset() as usize]
    }

    pub fn is_one_day(self) -> bool {
        self.0.iter().filter(|&&is_in| is_in).count() == 1
    }

    pub fn with(self, other: Self) -> Self {
        Self(std::array::from_fn(|day| self.0[day] || other.0[day]))
    }
}

fn day_at_start_of(text: &str) -> Option<(usize, &str)> {
    let (name, rest) = text.split_at_checked(SHORT)?;
    Some((NAMES.iter().position(|it| it[..SHORT].eq_ignore_ascii_case(name))?, rest))
}

impl fmt::Display for Days {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let days = Vec::from_iter((0..7).filter(|&day| self.0[day]));
        let name = |day: usize| &NAMES[day][..SHORT];
        let ranges = days.chunk_by(|day, next| day + 1 == *next).map(|range| match range {
            [first, .., last] => format!("{}-{}", name(*first), name(*last)),
            _ => name(range[0]).into(),
        });
        formatter.write_str(&Vec::from_iter(ranges).join(" and "))
    }
}
