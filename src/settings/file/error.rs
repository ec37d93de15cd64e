//! Why the file cannot be read or changed.

use std::fmt::{self, Display};
use std::io;
use std::path::PathBuf;

use crate::refusal::sentence;
use crate::{Problem, Refusal};

/// It quotes no line, which might hold a password.
#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("{0} cannot be read: {1}")]
    Unreadable(PathBuf, io::Error),
    #[error("{0} cannot be written: {1}")]
    Unwritable(PathBuf, io::Error),
    #[error("{0} is read-only, so it has been left as it is")]
    ReadOnly(PathBuf),
    #[error("{path}, line {line}: {mistake}")]
    Line { path: PathBuf, line: usize, mistake: Box<Mistake> },
    /// Of a change, which has no line yet.
    #[error("{0}")]
    Refused(Mistake),
}

#[derive(Debug)]
pub enum Mistake {
    /// One that is about no option.
    Form(String),
    Value {
        table: &'static str,
        refusal: Refusal,
    },
}

impl Mistake {
    pub(super) fn form(why: impl Display) -> Self {
        Self::Form(why.to_string())
    }

    fn problem(&self) -> Problem {
        match self {
            Self::Form(why) => Problem::general(sentence(why)),
            Self::Value { table, refusal } => refusal.problem(table),
        }
    }
}

impl Display for Mistake {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Form(why) => formatter.write_str(why),
            Self::Value { refusal, .. } => write!(formatter, "{}: {}", refusal.key, refusal.why),
        }
    }
}

impl SettingsError {
    pub fn problem(&self) -> Problem {
        match self {
            Self::Line { line, mistake, .. } => Problem { line: Some(*line), ..mistake.problem() },
            Self::Refused(mistake) => mistake.problem(),
            Self::Unreadable(..) | Self::Unwritable(..) | Self::ReadOnly(_) => {
                Problem::general(format!("{self}."))
            }
        }
    }
}
