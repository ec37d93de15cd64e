//! Values as people type them.

#[cfg(not(target_arch = "wasm32"))]
mod durations;

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::time::Duration;

use ruint::aliases::U512;

#[cfg(not(target_arch = "wasm32"))]
pub use durations::duration;

pub const MAX_NAME_CHARS: usize = 64;
pub const INTENSITY: RangeInclusive<u8> = 1..=100;
pub const THREADS: RangeInclusive<usize> = 1..=256;
const MAX_LABEL_CHARS: usize = 200;
const MAX_NUMBER_CHARS: usize = 400;
const MAX_BENCH_SECONDS: f64 = 3600.0;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum InputError {
    #[error("it is empty")]
    Empty,
    #[error("it may have at most {0} characters")]
    TooLong(usize),
    #[error("it has a control character")]
    ControlCharacter,
    #[error("{0:?} is not a whole number of zero or more. Type digits alone, such as 1000")]
    NotWhole(String),
    #[error("{0:?} is too large")]
    TooLarge(String),
    #[error("it must be from {0} to {1}")]
    OutOfRange(String, String),
    #[error("{0:?} is not a hex digit")]
    NotHex(char),
    /// Says what would do, such as `1, 0, true or false`.
    #[error("it must be {0}")]
    Expected(&'static str),
}

/// Reads `1000`, `1 000`, `1_000`, `1,000`, `1e3`, `0.1e4` or `0x3e8`, exactly.
pub fn wide_number(text: &str) -> Result<U512, InputError> {
    let tidy = tidied(text)?;
    let tidy = tidy.strip_prefix('+').unwrap_or(&tidy);
    let (digits, radix) = match tidy.strip_prefix("0x") {
        Some(hex) => (Some(hex.to_owned()), 16),
        None => (decimal_digits(tidy), 10),
    };
    let digits = digits
        .filter(|digits| !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix)))
        .ok_or_else(|| InputError::NotWhole(text.trim().into()))?;
    U512::from_str_radix(&digits, radix.into()).map_err(|_| too_large(text))
}

pub fn whole_number<T: TryFrom<u128>>(text: &str) -> Result<T, InputError> {
    let value = u128::try_from(wide_number(text)?).ok().and_then(|value| T::try_from(value).ok());
    value.ok_or_else(|| too_large(text))
}

pub fn whole_number_within<T>(text: &str, limits: RangeInclusive<T>) -> Result<T, InputError>
where
    T: TryFrom<U512> + PartialOrd + Display,
{
    let value = T::try_from(wide_number(text)?).ok().filter(|value| limits.contains(value));
    value.ok_or_else(|| InputError::OutOfRange(limits.start().to_string(), limits.end().to_string()))
}

/// Bare lower-case hex digits, from text that may have `0x`, capitals, spaces or colons.
pub fn hex_digits(text: &str) -> Result<String, InputError> {
    let tidy = tidied(text)?.replace(':', "");
    let digits = tidy.strip_prefix("0x").unwrap_or(&tidy);
    match digits.chars().find(|c| !c.is_ascii_hexdigit()) {
        Some(stray) => Err(InputError::NotHex(stray)),
        None if digits.is_empty() => Err(InputError::Empty),
        None => Ok(digits.into()),
    }
}

fn tidied(text: &str) -> Result<String, InputError> {
    if text.len() > MAX_NUMBER_CHARS {
        return Err(InputError::TooLong(MAX_NUMBER_CHARS));
    }
    Ok(text.to_ascii_lowercase().replace(|c: char| c.is_whitespace() || c == '_', ""))
}

fn too_large(text: &str) -> InputError {
    InputError::TooLarge(text.trim().into())
}

/// Writes a decimal number out in full. `None` if it is not whole, or if its commas might be a decimal mark.
fn decimal_digits(text: &str) -> Option<String> {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    if whole.is_empty() || whole.split(',').skip(1).any(|group| group.len() != 3) {
        return None;
    }
    // Without an exponent, `1.000` is one to some people and a thousand to others.
    if mantissa == text && mantissa.split_once('.').is_some_and(|(_, after)| after.len() == 3) {
        return None;
    }
    let zeros = usize::from(exponent.parse::<u8>().ok()?).checked_sub(fraction.len())?;
    Some(whole.replace(',', "") + fraction + &"0".repeat(zeros))
}

pub fn username(text: &str) -> Result<String, InputError> {
    match text.trim() {
        "" => Ok("anonymous".into()),
        name if name.chars().count() > MAX_NAME_CHARS => Err(InputError::TooLong(MAX_NAME_CHARS)),
        name if name.contains(char::is_control) => Err(InputError::ControlCharacter),
        name => Ok(name.into()),
    }
}

/// One short line of text, for others to read.
pub fn label(text: &str) -> Result<String, InputError> {
    let reorders_text = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    match text.trim() {
        "" => Err(InputError::Empty),
        text if text.chars().count() > MAX_LABEL_CHARS => Err(InputError::TooLong(MAX_LABEL_CHARS)),
        text if text.contains(|c: char| c.is_control() || reorders_text(c)) => {
            Err(InputError::ControlCharacter)
        }
        text => Ok(text.into()),
    }
}

/// A share of the time, such as `50` or `50%`.
pub fn intensity(text: &str) -> Result<u8, InputError> {
    let text = text.trim().trim_end_matches('%');
    match text.trim().parse().or_else(|_| whole_number::<u32>(text).map(f64::from)) {
        Ok(percent) if (f64::from(*INTENSITY.start())..=f64::from(*INTENSITY.end())).contains(&percent) => {
            Ok(percent.round() as u8)
        }
        _ => Err(InputError::Expected("a percentage from 1 to 100")),
    }
}

pub fn switch(text: &str) -> Result<bool, InputError> {
    match text.trim().to_ascii_lowercase().as_str() {
        "1" | "t" | "true" | "y" | "yes" | "on" => Ok(true),
        "0" | "f" | "false" | "n" | "no" | "off" => Ok(false),
        _ => Err(InputError::Expected("1, 0, true or false")),
    }
}

pub fn bench_duration(text: &str) -> Result<Duration, InputError> {
    match text.trim().parse() {
        Ok(seconds) if seconds > 0.0 && seconds <= MAX_BENCH_SECONDS => Ok(Duration::from_secs_f64(seconds)),
        _ => Err(InputError::Expected("above 0 and at most 3600 seconds")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_number_agree() {
        for text in [
            "1500000000",
            " 1500000000\r\n",
            "+1_500_000_000",
            "1,500,000,000",
            "1 500\u{a0}000 000",
            "1.5e9",
            "15E+8",
            "1500000000.0",
            "0X59682F00",
        ] {
            assert_eq!(whole_number(text), Ok(1_500_000_000u64), "{text:?}");
        }
    }

    #[test]
    fn large_numbers_stay_exact() {
        assert_eq!(whole_number("2.6507984537059635e16"), Ok(26_507_984_537_059_635u128));
        assert_eq!(whole_number(&u128::MAX.to_string()), Ok(u128::MAX));
    }

    #[test]
    fn a_number_outside_its_limits_is_told_them() {
        assert_eq!(["1", "2.5e2"].map(|text| whole_number_within(text, 1..=250u8)), [Ok(1), Ok(250)]);
        for text in ["0", "251", "1e50"] {
            assert_eq!(
                whole_number_within(text, 1..=250u8),
                Err(InputError::OutOfRange("1".into(), "250".into()))
            );
        }
    }

    #[test]
    fn what_is_not_a_whole_number_is_refused() {
        for text in
            ["", "-1", "1.5", "1,5", "1.000", "1e-3", "e9", "0x", "0x+1", "++1", "ten", "1e", "1e999", "٣"]
        {
            assert_eq!(whole_number::<u128>(text), Err(InputError::NotWhole(text.into())));
        }
        assert_eq!(whole_number::<u8>("256"), Err(InputError::TooLarge("256".into())));
        assert_eq!(whole_number::<u128>("1e39"), Err(InputError::TooLarge("1e39".into())));
    }
}
