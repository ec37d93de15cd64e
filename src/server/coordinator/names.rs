//! Members' names, and the other words that a client sends, in the one form in which they are kept and shown.

use icu_normalizer::ComposingNormalizerBorrowed;
use lendwatt_input::{InputError, username};

/// Credited with what the spare thread finds.
pub const SERVER: &str = "the server";
/// Stands in for a banned name wherever the public would see it.
pub const HIDDEN: &str = "a banned member";
/// For someone who has claimed a field, and has yet to say who they are.
pub const NEWCOMER: &str = "a newcomer";

/// A name as it is typed or sent.
pub fn read(text: &str) -> Result<String, InputError> {
    username(&normal_form(text))
}

/// For text that cannot be refused, such as a name from an older format.
pub fn plain(text: &str) -> String {
    normal_form(text).replace(char::is_control, " ").trim().into()
}

fn normal_form(text: &str) -> String {
    let mut seen = String::new();
    for character in text.chars().filter(|&character| !is_unseen(character)) {
        let has_no_effect = is_modifier(character) && seen.chars().next_back().is_none_or(takes_no_modifier);
        if !has_no_effect {
            seen.push(character);
        }
    }
    ComposingNormalizerBorrowed::new_nfc().normalize(&seen).into()
}

/// It reorders or breaks the text around it, or makes two names that look the same differ.
fn is_unseen(character: char) -> bool {
    matches!(
        character,
        '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}'
            | '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{3164}' | '\u{ffa0}'
    )
}

/// A joiner, a variation selector or a tag. It is unseen itself, but some scripts and emoji need it.
fn is_modifier(character: char) -> bool {
    matches!(character, '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0000}'..='\u{e01ef}')
}

/// A space, or a Latin, Greek or Cyrillic letter or accent.
fn takes_no_modifier(character: char) -> bool {
    character.is_whitespace()
        || character.is_ascii_alphabetic()
        || matches!(character, '\u{c0}'..='\u{52f}' | '\u{1e00}'..='\u{1fff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_look_the_same_are_one_name() {
        for typed in ["Zoë", " Zoe\u{308}\n", "\u{202e}Zoe\u{200e}\u{308}\u{2069}", "\u{feff} Zo\u{200b}ë"]
        {
            assert_eq!([read(typed).unwrap(), plain(typed)], ["Zoë", "Zoë"]);
        }
        for typed in ["Z\u{200d}oë", "\u{200c}Zoe\u{308}\u{fe0f}", "Zoë\u{e0041} \u{200d}", "Zoë\u{3164}"]
        {
            assert_eq!(read(typed).unwrap(), "Zoë");
        }
        assert_eq!(read("\u{200f}").unwrap(), "anonymous");
        for name in ["👩\u{200d}🔬", "Zoë ❤\u{fe0f}", "1\u{fe0f}\u{20e3}", "علی\u{200c}رضا"] {
            assert_eq!(read(name).unwrap(), name);
        }
        assert_eq!(
            (read("a\u{9b}2J"), plain("a\u{1b}[2J")),
            (Err(InputError::ControlCharacter), "a [2J".into())
        );
    }
}
