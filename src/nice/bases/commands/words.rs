//! Figures and lists, as a paper would write them.

use std::fmt::Display;

use lendwatt_nice::Mode;

use crate::merge::Place;

/// Such as `1,916,284,264,916`.
pub fn exact(number: impl Into<u128>) -> String {
    let digits = number.into().to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    Vec::from_iter(groups).join(",")
}

/// Such as `1 piece` or `4,096 pieces`.
pub fn so_many(count: impl Into<u128>, thing: &str) -> String {
    let count = count.into();
    format!("{} {thing}{}", exact(count), if count == 1 { "" } else { "s" })
}

/// To three significant digits.
pub fn rounded(value: f64) -> String {
    match value {
        0.0 => "0".into(),
        0.01..999.5 => {
            let decimals = (2.0 - value.log10().floor()) as usize;
            format!("{value:.decimals$}")
        }
        _ => format!("{value:.2e}"),
    }
}

/// It never rounds a part to none or to all.
pub fn percent(part: u128, whole: u128) -> String {
    if part == whole {
        return "100%".into();
    }
    format!("{}%", rounded((100.0 * part as f64 / whole as f64).min(99.9)))
}

/// Such as `a, b and c`. Control characters are left out, since the items may come from anyone's file.
pub fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = Vec::from_iter(items.into_iter().map(|it| it.to_string().replace(char::is_control, " ")));
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} and {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

pub fn line_at(Place { file, line }: &Place) -> String {
    format!("line {line} of {}", listed([file.path.display()]))
}

pub fn mode_name(mode: Mode) -> &'static str {
    if mode == Mode::Detailed { "detailed" } else { "nice-only" }
}

/// From seconds to the ages that the last bases would take.
pub fn time(seconds: f64) -> String {
    let units = [("years", 365.25 * 86_400.0), ("days", 86_400.0), ("hours", 3600.0), ("minutes", 60.0)];
    let (unit, length) = units.into_iter().find(|(_, length)| seconds >= 2.0 * length).unwrap_or(("s", 1.0));
    match seconds / length {
        count @ ..10.0 => format!("{:.1} {unit}", count.max(0.1)),
        count @ ..10_000.0 => format!("{count:.0} {unit}"),
        count => format!("{count:.1e} {unit}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_read_well() {
        assert_eq!([0u32, 999, 1000, 1_234_567].map(exact), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!(
            [0.00044, 0.0123, 1.5, 123.4, 1e6].map(rounded),
            ["4.40e-4", "0.0123", "1.50", "123", "1.00e6"]
        );
        assert_eq!(
            [0, 1, 999_999, 1_000_000].map(|it| percent(it, 1_000_000)),
            ["0%", "1.00e-4%", "99.9%", "100%"]
        );
        assert_eq!([0.0, 100.0, 9000.0, 1e15].map(time), ["0.1 s", "100 s", "2.5 hours", "3.2e7 years"]);
        assert_eq!(listed(["a", "b\u{1b}", "c"]), "a, b  and c");
    }
}
