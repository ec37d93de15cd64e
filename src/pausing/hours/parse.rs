//! Reads a list of days and times.

use jiff::civil::Time;
use lendwatt_input::InputError;

use super::days::{self, Days};
use super::{MALFORMED, Period, times};

const MAX_CHARS: usize = 400;
const WHOLE_DAY: [Time; 2] = [Time::midnight(); 2];
pub const UNCLEAR_DAYS: InputError = InputError::Expected(
    "clear about which days have which times. Write it like Sun all day, Mon-Fri 22:00-07:00, \
     or like Sun and Mon-Fri 22:00-07:00",
);
const PHRASES: [(&str, &str); 6] = [
    ("a.m.", "am"),
    ("p.m.", "pm"),
    ("all day", "00:00-24:00"),
    ("every day", "daily"),
    ("week days", "weekdays"),
    ("24h", "00:00-24:00"),
];

/// What stands between two commas.
enum Item {
    Days(Days),
    Times([Time; 2]),
    Both(Days, [Time; 2]),
}

pub fn periods(text: &str) -> Result<Vec<Period>, InputError> {
    if text.chars().count() > MAX_CHARS {
        return Err(InputError::TooLong(MAX_CHARS));
    }
    let mut periods = Vec::new();
    for list in in_usual_spelling(text).split(';').filter(|list| !list.is_empty()) {
        add_list(&items(list)?, &mut periods)?;
    }
    if periods.is_empty() { Err(MALFORMED) } else { Ok(periods) }
}

/// In lower case, with no spaces, short names for days, and one sign for each way of joining.
fn in_usual_spelling(text: &str) -> String {
    let mut text = text.to_lowercase();
    for (phrase, usual) in PHRASES {
        text = text.replace(phrase, usual);
    }
    let letters = Vec::from_iter(text.chars());
    let words = letters.chunk_by(|left, right| left.is_alphabetic() && right.is_alphabetic());
    let usual = words.map(String::from_iter).map(|word| match word.as_str() {
        "to" | "until" | "till" | "through" | "thru" | "–" | "—" | "−" => "-".into(),
        "and" | "+" | "/" => "&".into(),
        "\n" => ";".into(),
        "from" | "on" | "every" => String::new(),
        "noon" => "12pm".into(),
        "midnight" => "12am".into(),
        "weekday" | "weekdays" => "mon-fri".into(),
        "weekend" | "weekends" => "sat-sun".into(),
        "daily" | "everyday" => "mon-sun".into(),
        _ => days::short_name(&word).unwrap_or_else(|| word.trim().into()),
    });
    // The words of `10pmto7am` run together, and `Mon.-Fri.` has full stops.
    String::from_iter(usual).replace("to", "-").replace(".-", "-")
}

fn items(list: &str) -> Result<Vec<Item>, InputError> {
    let mut items = Vec::new();
    for between_commas in list.split(',').filter(|text| !text.is_empty()) {
        let mut text = String::new();
        for piece in between_commas.split('&') {
            // An "and" between days joins them. Any other is as good as a comma.
            if !text.is_empty() && !matches!(item(&text), Ok(Item::Days(_))) {
                items.push(item(&std::mem::take(&mut text))?);
            }
            text += piece;
        }
        items.push(item(&text)?);
    }
    Ok(items)
}

fn item(text: &str) -> Result<Item, InputError> {
    let with_days =
        text.char_indices().find_map(|(at, _)| Some((&text[..at], Days::at_start_of(&text[at..])?)));
    match with_days {
        None => Ok(Item::Times(times::stretch(text)?)),
        Some(("", (days, ""))) => Ok(Item::Days(days)),
        Some(("", (days, after))) => Ok(Item::Both(days, times::stretch(after.trim_start_matches(':'))?)),
        Some((before, (days, ""))) => Ok(Item::Both(days, times::stretch(before)?)),
        Some(_) => Err(MALFORMED),
    }
}

/// A comma may part two periods, as in `Sat-Sun, Mon-Fri 22-7`, or be within one, as in `Mon, Wed 22-7`.
fn add_list(items: &[Item], periods: &mut Vec<Period>) -> Result<(), InputError> {
    let all_of = |days: &[Days]| days.iter().copied().reduce(Days::with);
    let mut without_times: Vec<Days> = Vec::new();
    let mut latest_days = Days::ALL;
    for item in items {
        let times = match *item {
            Item::Days(days) => {
                without_times.push(days);
                continue;
            }
            Item::Times(times) => {
                latest_days = all_of(&without_times).unwrap_or(latest_days);
                times
            }
            Item::Both(days, times) => {
                if without_times.iter().any(|earlier| earlier.is_one_day() != days.is_one_day()) {
                    return Err(UNCLEAR_DAYS);
                }
                latest_days = days;
                match all_of(&without_times) {
                    Some(earlier) if days.is_one_day() => latest_days = days.with(earlier),
                    Some(earlier) => periods.push(Period { days: earlier, times: WHOLE_DAY }),
                    None => {}
                }
                times
            }
        };
        without_times.clear();
        periods.push(Period { days: latest_days, times });
    }
    periods.extend(all_of(&without_times).map(|days| Period { days, times: WHOLE_DAY }));
    Ok(())
}
