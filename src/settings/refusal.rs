//! Why a setting is refused, for a terminal and for the page.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// It quotes no secret.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    /// The option's long name.
    pub key: String,
    /// In a person's words, with no flag in them.
    pub why: String,
    /// What a terminal is told in place of the flag and `why`.
    in_terminal: Option<String>,
}

/// A refusal as the page shows it, beside the control for its key if it has one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Problem {
    pub table: Option<String>,
    pub key: Option<String>,
    pub line: Option<usize>,
    /// A whole sentence.
    pub message: String,
}

impl Problem {
    /// One that is about no option.
    pub fn general(message: impl Display) -> Self {
        Self { table: None, key: None, line: None, message: format!("{message:#}") }
    }

    /// The message, after its place in the file. By itself, "It must be a percentage" would say nothing.
    pub fn with_line(&self) -> String {
        let Some(line) = self.line else { return self.message.clone() };
        let key = self.key.as_ref().map(|key| format!(", {key}")).unwrap_or_default();
        format!("Line {line} of settings.toml{key}: {}", self.message)
    }
}

impl Refusal {
    pub fn new(key: &str, why: impl Display) -> Self {
        Self { key: key.into(), why: format!("{why:#}"), in_terminal: None }
    }

    /// For a cure that is best told by naming flags.
    pub fn in_terminal(self, words: impl Display) -> Self {
        Self { in_terminal: Some(words.to_string()), ..self }
    }

    pub fn problem(&self, table: &str) -> Problem {
        let message = sentence(&self.why);
        Problem { table: Some(table.into()), key: Some(self.key.clone()), line: None, message }
    }
}

impl Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.in_terminal {
            Some(words) => formatter.write_str(words),
            None => write!(formatter, "--{}: {}", self.key, self.why),
        }
    }
}

impl std::error::Error for Refusal {}

pub(crate) fn sentence(words: &str) -> String {
    let mut letters = words.trim_end_matches('.').chars();
    let capital = String::from_iter(letters.next().into_iter().flat_map(char::to_uppercase));
    format!("{capital}{}.", letters.as_str())
}
