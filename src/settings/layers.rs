//! A command's three layers of settings. A flag beats a variable, which beats the file.

use clap::{ArgMatches, FromArgMatches};
use lendwatt_input::switch;

use crate::command_line::{is_switch, is_typed, name_of};
use crate::schema::Section;
use crate::{Refusal, Settings, Table, Value};

/// One value on the command line.
#[derive(Clone)]
pub struct Flag {
    /// The option's long name, whichever name was typed.
    pub key: String,
    pub text: String,
}

/// Most options need only [`Self::fill_in`]. The layers themselves are for options that belong together, such as a
/// server and its password.
#[derive(Clone, Default)]
pub struct Layers {
    /// In the order in which they were typed.
    pub flags: Vec<Flag>,
    /// One that a flag overrides has not been checked.
    pub variables: Table,
    pub file: Table,
    /// Of the variables and the file, where nothing overrides them.
    typed: Vec<ArgMatches>,
}

impl Layers {
    /// The `matches` are those of the `command`, which must have a table. `variable` reads the environment.
    pub fn new(
        command: &str,
        matches: &ArgMatches,
        variable: impl Fn(&str) -> Option<String>,
        settings: &Settings,
    ) -> Result<Self, Refusal> {
        let section = settings.schema().section(command).expect("the command has a table");
        let flags = flags_in_order(section, matches);
        let variables = read_variables(section, variable);
        let file = settings.table(command).clone();

        let mut overridden = Vec::from_iter(flags.iter().map(|flag| flag.key.as_str()));
        let variables_in_use = variables.without(&overridden);
        check_variables(section, &variables_in_use)?;
        overridden.extend(variables.keys());
        let file_in_use = file.without(&overridden);

        let typed = [file_in_use, variables_in_use]
            .map(|table| section.options.typed(&table).expect("each value has been checked"));
        Ok(Self { flags, variables, file, typed: typed.into() })
    }

    /// Adds the variables and the file to options that have been read from the command line.
    pub fn fill_in(&self, options: &mut impl FromArgMatches) -> Result<(), clap::Error> {
        self.typed.iter().try_for_each(|layer| options.update_from_arg_matches(layer))
    }
}

fn flags_in_order(section: &Section, matches: &ArgMatches) -> Vec<Flag> {
    let mut flags = Vec::new();
    for option in section.options.iter().filter(|option| is_typed(option, matches)) {
        let id = option.get_id().as_str();
        let places = matches.indices_of(id).into_iter().flatten();
        for (place, text) in places.zip(matches.get_raw(id).into_iter().flatten()) {
            flags.push((place, Flag { key: name_of(option).into(), text: text.to_string_lossy().into() }));
        }
    }
    flags.sort_by_key(|&(place, _)| place);
    flags.into_iter().map(|(_, flag)| flag).collect()
}

fn read_variables(section: &Section, variable: impl Fn(&str) -> Option<String>) -> Table {
    let mut table = Table::default();
    for option in section.options.iter() {
        let Some(text) = section.variable_of(option).and_then(|name| variable(&name)) else { continue };
        // A file of variables that was saved on Windows leaves a byte order mark and carriage returns.
        let text = text.trim_start_matches('\u{feff}').trim();
        // As in upstream's clients, whatever does not mean off means on.
        let text = match is_switch(option) && !text.is_empty() {
            true => (switch(text) != Ok(false)).to_string(),
            false => text.into(),
        };
        table.insert(name_of(option), Value::One(text));
    }
    table
}

fn check_variables(section: &Section, variables: &Table) -> Result<(), Refusal> {
    for option in section.options.iter() {
        let key = name_of(option);
        let (Some(value), Some(name)) = (variables.get(key), section.variable_of(option)) else { continue };
        let mut alone = Table::default();
        alone.insert(key, value.clone());
        let checked =
            section.options.checked(option, value.clone()).and_then(|_| section.rules.check(&alone));
        if let Err(refusal) = checked {
            let words = format!("{name}: {}", refusal.why);
            return Err(refusal.in_terminal(words));
        }
    }
    Ok(())
}
