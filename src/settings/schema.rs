//! Which commands have settings, and what each declares about its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use clap::{Arg, Command};
use serde_json::Value as Json;

use crate::command_line::name_of;
use crate::options::Options;
use crate::{Refusal, Table, TableChanges};

/// One table as the page sees it.
pub type View = BTreeMap<String, Json>;

/// What a command's options do not say for themselves.
pub trait Rules: Sync {
    /// With `NICE`, the option `api-base` reads `NICE_API_BASE`.
    fn variable_prefix(&self) -> Option<&'static str> {
        None
    }

    /// The page is told only that these are set.
    fn secrets(&self) -> &'static [&'static str] {
        &[]
    }

    /// Checks the values that the command parses for itself. Flags may yet add to the table.
    fn check(&self, _table: &Table) -> Result<(), Refusal> {
        Ok(())
    }

    /// Whether a run can start from this table alone.
    fn check_complete(&self, _table: &Table) -> Result<(), Refusal> {
        Ok(())
    }

    /// Adds what follows from a change by the page, which knows no secret, or refuses the change.
    fn change(&self, _table: &Table, _changes: &mut TableChanges) -> Result<(), Refusal> {
        Ok(())
    }

    /// Adds to what the page sees.
    fn describe(&self, _table: &Table, _view: &mut View) {}
}

/// A command that has a table in the file.
pub(crate) struct Section {
    pub name: &'static str,
    pub options: Options,
    pub rules: &'static dyn Rules,
}

impl Section {
    /// Of the shared options, only one that the command declares again has a variable.
    pub fn variable_of(&self, option: &Arg) -> Option<String> {
        let prefix = self.rules.variable_prefix().filter(|_| !option.is_global_set())?;
        Some(format!("{prefix}_{}", name_of(option).to_uppercase().replace('-', "_")))
    }
}

#[derive(Clone)]
pub struct Schema {
    program: Command,
    sections: Arc<[Section]>,
}

impl Schema {
    /// Each of the `tables` names one of the program's commands.
    pub fn new(program: Command, tables: Vec<(&'static str, &'static dyn Rules)>) -> Self {
        let mut program = crate::command_line::lenient(program);
        let mut built = program.clone();
        built.build();
        let mut sections = Vec::new();
        for (name, rules) in tables {
            let command = built.find_subcommand(name).expect("each table is a command").clone();
            let section = Section { name, options: Options::new(command), rules };
            program = program.mut_subcommands(|command| match command.get_name() == name {
                true => command.mut_args(|option| with_variable_in_help(option, &section)),
                false => command,
            });
            sections.push(section);
        }
        Self { program, sections: sections.into() }
    }

    pub fn program(&self) -> &Command {
        &self.program
    }

    pub fn has_table(&self, command: &str) -> bool {
        self.section(command).is_some()
    }

    /// Whether some command reads this variable.
    pub fn is_variable(&self, name: &str) -> bool {
        self.sections.iter().any(|section| {
            section.options.iter().any(|option| section.variable_of(option).is_some_and(|it| it == name))
        })
    }

    pub(crate) fn sections(&self) -> &[Section] {
        &self.sections
    }

    pub(crate) fn section(&self, name: &str) -> Option<&Section> {
        self.sections.iter().find(|section| section.name.eq_ignore_ascii_case(name.trim()))
    }
}

fn with_variable_in_help(option: Arg, section: &Section) -> Arg {
    let Some(variable) = section.variable_of(&option) else { return option };
    let help = option.get_help().map(ToString::to_string).unwrap_or_default();
    option.help(format!("{help} [env: {variable}]").trim_start().to_owned())
}
