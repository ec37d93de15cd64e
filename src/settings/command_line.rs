//! The command line, as people type and paste it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser, ValueParser};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};
use lendwatt_input::switch;

/// Web pages and word processors put these in place of hyphens.
const FOREIGN_DASHES: [(char, &str); 6] = [
    ('\u{2010}', "a typographic hyphen (\u{2010})"),
    ('\u{2011}', "a non-breaking hyphen (\u{2011})"),
    ('\u{2012}', "a figure dash (\u{2012})"),
    ('\u{2013}', "an en dash (\u{2013})"),
    ('\u{2014}', "an em dash (\u{2014})"),
    ('\u{2212}', "a minus sign (\u{2212})"),
];

/// The first word is the program's name.
pub fn parse(program: &Command, words: Vec<OsString>) -> Result<ArgMatches, clap::Error> {
    let words = with_switches_joined(program, words);
    program.clone().try_get_matches_from(&words).map_err(|error| {
        let pasted = words.iter().filter_map(|word| word.to_str()).find_map(explain_dash);
        match pasted {
            Some(why) if error.use_stderr() => clap::Error::raw(ErrorKind::UnknownArgument, why),
            _ => error,
        }
    })
}

/// A repeated option takes its last value, and a path may begin with `~` where no shell has seen it.
pub(crate) fn lenient(command: Command) -> Command {
    let with_home = |option: Arg| {
        let is_path = option.get_value_parser().type_id() == ValueParser::path_buf().type_id();
        if is_path { option.value_parser(PathBufValueParser::new().map(from_home)) } else { option }
    };
    command.args_override_self(true).mut_args(with_home).mut_subcommands(lenient)
}

/// The path, with the home folder in place of a leading `~`.
pub fn from_home(path: impl AsRef<Path>) -> PathBuf {
    match (path.as_ref().strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.as_ref().into(),
    }
}

/// Makes `--tls off` into `--tls=off`. Such a switch cannot take just any next word, which may be a mode.
fn with_switches_joined(program: &Command, words: Vec<OsString>) -> Vec<OsString> {
    let mut command = program;
    let mut joined = Vec::new();
    let mut words = words.into_iter().peekable();
    while let Some(mut word) = words.next() {
        command = command.find_subcommand(&word).unwrap_or(command);
        let is_named = |option: &Arg| {
            let short = option.get_short().map(|letter| format!("-{letter}"));
            let aliases = option.get_all_aliases().unwrap_or_default();
            let longs = option.get_long().into_iter().chain(aliases).map(|name| format!("--{name}"));
            longs.chain(short).any(|flag| word == *flag)
        };
        let may_have_value = command.get_arguments().any(|it| it.is_require_equals_set() && is_named(it));
        let is_its_value = |next: &OsString| next.to_str().is_some_and(|text| switch(text).is_ok());
        if let Some(value) = words.next_if(|next| may_have_value && is_its_value(next)) {
            word.push("=");
            word.push(value);
        }
        joined.push(word);
    }
    joined
}

/// It quotes no part of the word, which may hold a secret.
fn explain_dash(word: &str) -> Option<String> {
    let is_dash = |letter: char| letter == '-' || FOREIGN_DASHES.iter().any(|&(dash, _)| dash == letter);
    let flag = word.split('=').next().filter(|flag| flag.starts_with(is_dash))?;
    let dash = foreign_dash_in(flag)?;
    Some(format!(
        "an option has {dash}, as pasted text often does. Type it again with plain hyphens, like -o or --url\n"
    ))
}

pub(crate) fn foreign_dash_in(text: &str) -> Option<&'static str> {
    FOREIGN_DASHES.iter().find(|&&(dash, _)| text.contains(dash)).map(|&(_, name)| name)
}

pub(crate) fn name_of(option: &Arg) -> &str {
    option.get_long().unwrap_or(option.get_id().as_str())
}

pub(crate) fn is_switch(option: &Arg) -> bool {
    option.get_value_parser().type_id() == ValueParser::bool().type_id()
}

pub(crate) fn is_typed(option: &Arg, matches: &ArgMatches) -> bool {
    let id = option.get_id().as_str();
    matches.try_contains_id(id).is_ok() && matches.value_source(id) == Some(ValueSource::CommandLine)
}

/// The shared options that were on the command line, as they can be given to another process.
pub fn given(program: &Command, matches: &ArgMatches, except: &[&str]) -> Vec<OsString> {
    let mut words = Vec::new();
    for option in program.get_arguments() {
        if except.contains(&name_of(option)) || !is_typed(option, matches) {
            continue;
        }
        for value in matches.get_raw(option.get_id().as_str()).into_iter().flatten() {
            words.push(format!("--{}", name_of(option)).into());
            if option.get_action().takes_values() {
                words.push(value.into());
            }
        }
    }
    words
}
