//! Tokens and passwords. The type has no `Debug` or `Display`, so one cannot be printed by mistake.

use std::str::FromStr;

use lendwatt_input::InputError;
use quantus_miner_api::MAX_AUTH_TOKEN_LEN;

const MAX_QUOTED_CHARS: usize = 200;
/// A shorter secret is in many words by chance, and hiding it there would only give it away.
const SHORTEST_DISTINCT: usize = 6;
/// What pools tell everyone to send.
pub(super) const NO_PASSWORD: &str = "x";

/// Never empty, and free of control characters.
#[derive(Clone, PartialEq)]
pub struct Secret(String);

impl Secret {
    /// The password that pools tell everyone to send.
    pub fn public() -> Self {
        Self(NO_PASSWORD.into())
    }

    pub fn is_public(&self) -> bool {
        self.0 == NO_PASSWORD
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl FromStr for Secret {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        match text.trim() {
            "" => Err(InputError::Empty),
            text if text.len() > MAX_AUTH_TOKEN_LEN => Err(InputError::TooLong(MAX_AUTH_TOKEN_LEN)),
            text if text.contains(char::is_control) => Err(InputError::Expected("one line of text")),
            text => Ok(Self(text.into())),
        }
    }
}

/// Makes a server's words fit to print. They may echo the secret that it was sent, in either case.
pub(super) fn scrubbed(text: &str, secret: Option<&Secret>) -> String {
    let mut text = text.replace(char::is_control, "");
    if let Some(Secret(secret)) = secret.filter(|secret| !secret.0.eq_ignore_ascii_case(NO_PASSWORD)) {
        let folded = text.to_ascii_lowercase();
        for (start, found) in folded.rmatch_indices(&secret.to_ascii_lowercase()) {
            let end = start + found.len();
            let is_in_word = folded[..start].ends_with(char::is_alphanumeric)
                || folded[end..].starts_with(char::is_alphanumeric);
            if found.len() >= SHORTEST_DISTINCT || !is_in_word {
                text.replace_range(start..end, "[hidden]");
            }
        }
    }
    // Cut last, or the start of a secret could survive.
    text.chars().take(MAX_QUOTED_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_loses_the_secret_and_control_characters() {
        let secret = "Sésame".parse().ok();
        assert_eq!(scrubbed("\x1b[2JSé\nsame, séSAME!", secret.as_ref()), "[2J[hidden], [hidden]!");
        assert!(scrubbed(&("é".repeat(197) + "Sésame"), secret.as_ref()).ends_with("é[hi"));
    }

    #[test]
    fn a_short_password_garbles_no_word() {
        assert_eq!(scrubbed("Max 2 x", "x".parse().ok().as_ref()), "Max 2 x");
        assert_eq!(
            scrubbed("Share refused for 'are'", "are".parse().ok().as_ref()),
            "Share refused for '[hidden]'"
        );
    }

    proptest::proptest! {
        #[test]
        fn no_secret_survives_in_any_text(before in "(?s).{0,250}", secret in "[A-C0-9é]{6,20}", after in "(?s).*") {
            let quoted = scrubbed(&format!("{before}{secret}{after}"), secret.parse().ok().as_ref());
            assert!(!quoted.contains(&secret) && !quoted.contains(char::is_control), "{quoted:?}");
            assert!(quoted.chars().count() <= MAX_QUOTED_CHARS);
        }
    }
}
