//! One command's options, by the names that a file may give them, and their values as their own types.

use std::error::Error;

use clap::error::{ContextKind, ContextValue};
use clap::{Arg, ArgAction, ArgMatches, Command};
use lendwatt_input::switch;
use serde_json::{Value as Json, json};

use crate::command_line::{foreign_dash_in, is_switch, name_of};
use crate::{Refusal, Table, Value};

/// These say where the file is, so it cannot hold them.
const PLACES: [&str; 2] = ["data", "config"];
const NOT_SETTINGS: [&str; 2] = ["help", "version"];

#[derive(Debug, thiserror::Error)]
pub enum BadKey {
    #[error("{key} is not an option of `lendwatt {command}`")]
    Unknown { command: String, key: String },
    #[error("{0} cannot be set in this file, which is found by it. Give it on the command line")]
    Place(String),
    #[error("{key} has {dash} where a plain hyphen (-) belongs")]
    Dash { key: String, dash: &'static str },
}

/// With those that all commands share.
pub struct Options(Command);

impl Options {
    /// The command must have been built, which gives it the shared options.
    pub fn new(command: Command) -> Self {
        Self(command)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arg> {
        self.0.get_arguments().filter(|option| !NOT_SETTINGS.contains(&name_of(option)))
    }

    /// By any of its names, in any case.
    pub fn find(&self, key: &str) -> Result<&Arg, BadKey> {
        let name = key.trim().trim_start_matches('-').to_lowercase().replace('_', "-");
        let answers_to_name = |option: &&Arg| {
            name_of(option) == name
                || option.get_all_aliases().is_some_and(|aliases| aliases.contains(&name.as_str()))
                || option.get_short().is_some_and(|letter| letter.to_string() == name)
        };
        if PLACES.contains(&name.as_str()) {
            return Err(BadKey::Place(name));
        }
        if let Some(dash) = foreign_dash_in(key) {
            return Err(BadKey::Dash { key: key.into(), dash });
        }
        let option = self.iter().filter(|option| !option.is_hide_set()).find(answers_to_name);
        option.ok_or_else(|| BadKey::Unknown { command: self.0.get_name().into(), key: key.into() })
    }

    /// The value in the form that a [`Table`] keeps, if the option's parser takes it.
    pub fn checked(&self, option: &Arg, value: Value) -> Result<Value, Refusal> {
        let key = name_of(option);
        if value.filled().count() > 1 && !takes_several(option) {
            return Err(Refusal::new(key, "it takes one value, and not a list"));
        }
        let value = match value.filled().next() {
            Some(text) if is_switch(option) => {
                Value::One(switch(text).map_err(|why| Refusal::new(key, why))?.to_string())
            }
            _ => value.clone(),
        };
        let mut alone = Table::default();
        alone.insert(key, value.clone());
        self.typed(&alone).map_err(|error| Refusal::new(key, reason_of(&error)))?;
        Ok(value)
    }

    /// These values and no others, each from its option's parser.
    pub fn typed(&self, table: &Table) -> Result<ArgMatches, clap::Error> {
        // Clap runs a parser only on a flag, a variable or a default. So they are the defaults of a bare command.
        let with_values = self.0.clone().mut_args(|option| {
            let texts = Vec::from_iter(table.get(name_of(&option)).into_iter().flat_map(Value::filled));
            option.default_values(texts.into_iter().map(String::from))
        });
        with_values.try_get_matches_from([self.0.get_name()])
    }
}

fn takes_several(option: &Arg) -> bool {
    matches!(option.get_action(), ArgAction::Append) && !is_switch(option)
}

/// Without the flag and the value, which clap's own words have.
fn reason_of(error: &clap::Error) -> String {
    match (error.source(), error.get(ContextKind::ValidValue)) {
        (Some(cause), _) => cause.to_string(),
        (None, Some(ContextValue::Strings(choices))) => format!("it must be one of {}", choices.join(", ")),
        (None, _) => error.kind().to_string(),
    }
}

/// A value as it was understood, so that a page has nothing to parse. Wide numbers stay text.
pub fn understood(option: &Arg, value: &Value, typed: &ArgMatches) -> Json {
    fn read<T: Clone + Send + Sync + Into<Json> + 'static>(option: &Arg, typed: &ArgMatches) -> Option<Json> {
        typed.try_get_one::<T>(option.get_id().as_str()).ok()?.cloned().map(Into::into)
    }

    if takes_several(option) {
        return json!(value.texts());
    }
    let readers = [read::<bool>, read::<u8>, read::<u16>, read::<u32>, read::<usize>, read::<f64>];
    if let Some(json) = readers.iter().find_map(|read| read(option, typed)) {
        return json;
    }
    let text = value.filled().next().unwrap_or_default();
    let choices = option.get_possible_values();
    json!(choices.iter().find(|choice| choice.matches(text, true)).map_or(text, |choice| choice.get_name()))
}
