//! Figures, written for people.

/// Three digits and a prefix, such as `81.3 G`, ready for a unit.
pub fn scaled(value: f64) -> String {
    let prefixes = ["", "k", "M", "G", "T", "P", "E"];
    let fits = |&step: &i32| value < 999.5 * 1e3f64.powi(step);
    let step = (0..6).find(fits).unwrap_or(6);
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

pub fn counted(count: u64, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}
