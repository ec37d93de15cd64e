//! Lengths of time.

use std::time::Duration;

use jiff::{Span, SpanRelativeTo};

use crate::InputError;

/// Reads `90s`, `20 min`, `1.5h`, `1h 30m` or `2 days`.
pub fn duration(text: &str) -> Result<Duration, InputError> {
    let words = Vec::from_iter(text.split_whitespace()).join(" ").to_lowercase();
    let span: Option<Span> = words.parse().ok();
    let signed = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
    let duration = signed.and_then(|signed| Duration::try_from(signed).ok());
    duration
        .filter(|duration| duration.as_millis() > 0)
        .ok_or(InputError::Expected("a length of time with its unit, such as 90s, 20m, 2h or 3d"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_has_a_unit() {
        for (text, seconds) in
            [("90s", 90), (" 20M ", 1200), ("1.5h", 5400), ("1h 30m", 5400), ("2 days", 172_800)]
        {
            assert_eq!(duration(text), Ok(Duration::from_secs(seconds)), "{text}");
        }
        assert!(["", "90", "0s", "-1h", "soon"].iter().all(|text| duration(text).is_err()));
    }
}
