//! Between a table of settings and a command's arguments.

use std::ffi::OsString;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};
use lendwatt_input::{InputError, switch};

use super::Settings;

/// The group of the options that name a server. One on the command line takes the place of all in the file.
pub const SOURCE: &str = "source";
/// The group of the options that are for those servers alone, and must not reach another.
pub const CREDENTIALS: &str = "credentials";
const NOT_SETTINGS: [&str; 3] = ["config", "help", "version"];

#[derive(Debug, thiserror::Error)]
pub enum BadSetting {
    #[error("{key} is not an option of `lendwatt {command}`, whose --help lists them")]
    Unknown { command: String, key: String },
    #[error("{0}: {1}")]
    Switch(String, InputError),
    #[error("{}", reason_of(.0))]
    Value(clap::Error),
}

/// Without clap's heading and its advice.
fn reason_of(error: &clap::Error) -> String {
    let text = error.to_string();
    let reason = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    Vec::from_iter(reason.split_whitespace()).join(" ")
}

/// One command's, with those that all commands share.
pub struct Options(Command);

impl Options {
    pub fn of(program: &Command, command: &str) -> Self {
        // A bad variable is no fault of the file's.
        let mut program =
            program.clone().mut_subcommand(command, |it| it.mut_args(|option| option.env(None)));
        program.build();
        Self(program.find_subcommand(command).expect("each table is a command").clone())
    }

    fn find(&self, key: &str) -> Option<&Arg> {
        self.0
            .get_arguments()
            .find(|option| name_of(option) == key && !NOT_SETTINGS.contains(&key) && !option.is_hide_set())
    }

    pub fn check(&self, key: &str, values: &[String]) -> Result<(), BadSetting> {
        let option = self
            .find(key)
            .ok_or_else(|| BadSetting::Unknown { command: self.0.get_name().into(), key: key.into() })?;
        let words: Vec<_> = values.iter().map(|value| word(option, value)).collect::<Result<_, _>>()?;
        let words = [self.0.get_name().to_owned()].into_iter().chain(words.into_iter().flatten());
        self.0.clone().try_get_matches_from(words).map(drop).map_err(BadSetting::Value)
    }

    fn is_in(&self, option: &Arg, group: &str) -> bool {
        self.0.get_groups().any(|it| it.get_id() == group && it.get_args().any(|id| id == option.get_id()))
    }
}

fn name_of(option: &Arg) -> &str {
    option.get_long().unwrap_or(option.get_id().as_str())
}

/// An empty value is as good as none.
fn word(option: &Arg, value: &str) -> Result<Option<String>, BadSetting> {
    let (name, value) = (name_of(option), value.trim());
    Ok(match value {
        "" => None,
        _ if option.is_positional() => Some(value.into()),
        _ if option.get_action().takes_values() => Some(format!("--{name}={value}")),
        _ => switch(value).map_err(|why| BadSetting::Switch(name.into(), why))?.then(|| format!("--{name}")),
    })
}

impl Settings {
    /// What the file adds to a command that has these arguments and variables.
    pub fn arguments(&self, program: &Command, command: &str, matches: &ArgMatches) -> Vec<String> {
        let Some(values) = self.tables.get(command) else { return Vec::new() };
        let options = Options::of(program, command);
        let is_set = |option: &&Arg| {
            let id = option.get_id().as_str();
            matches.try_contains_id(id).is_ok() && matches.value_source(id) > Some(ValueSource::DefaultValue)
        };
        let set = Vec::from_iter(options.0.get_arguments().filter(is_set));
        let is_replaced = |option: &Arg| {
            let is_of_a_source = options.is_in(option, SOURCE) || options.is_in(option, CREDENTIALS);
            set.iter().any(|&other| {
                other == option
                    || is_of_a_source && options.is_in(other, SOURCE)
                    || options.0.get_arg_conflicts_with(other).contains(&option)
            })
        };
        // The lists are dealt out side by side, so that the second user follows the second pool.
        let mut words = Vec::new();
        for place in 0..values.values().map(Vec::len).max().unwrap_or(0) {
            for option in options.0.get_arguments().filter(|option| !is_replaced(option)) {
                let value = values.get(name_of(option)).and_then(|values| values.get(place));
                words.extend(value.and_then(|value| word(option, value).ok().flatten()));
            }
        }
        words
    }
}

/// The shared options that were on the command line, as they can be given to another process.
pub fn given(program: &Command, matches: &ArgMatches, except: &[&str]) -> Vec<OsString> {
    let mut words = Vec::new();
    for option in program.get_arguments().filter(|option| !except.contains(&name_of(option))) {
        let id = option.get_id().as_str();
        if matches.try_contains_id(id).is_ok() && matches.value_source(id) == Some(ValueSource::CommandLine) {
            for value in matches.get_raw(id).into_iter().flatten() {
                words.push(format!("--{}", name_of(option)).into());
                words.extend(option.get_action().takes_values().then(|| value.into()));
            }
        }
    }
    words
}
