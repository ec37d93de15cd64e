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
    ComposingNormalizerBorrowed::new_nfc().normalize(&text.replace(is_unseen, "")).into()
}

/// It reorders or breaks the text around it, or makes two names that look the same differ. The joiners are not
/// among these, since some scripts and emoji need them.
fn is_unseen(character: char) -> bool {
    matches!(
        character,
        '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}'
    )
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
        assert_eq!(read("\u{200f}").unwrap(), "anonymous");
        assert_eq!(read("👩\u{200d}🔬").unwrap(), "👩\u{200d}🔬");
        assert_eq!(
            (read("a\u{9b}2J"), plain("a\u{1b}[2J")),
            (Err(InputError::ControlCharacter), "a [2J".into())
        );
    }
}
