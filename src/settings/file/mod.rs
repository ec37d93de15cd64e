//! `settings.toml`. Each table is a command, and its keys are that command's options.

mod edit;
mod error;
mod mistakes;
mod parse;

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::Value as Json;

use crate::command_line::name_of;
use crate::options::understood;
use crate::schema::Section;
use crate::{Refusal, Schema, Table, View, private_file, text_file};
pub use error::SettingsError;

const MAX_BYTES: u64 = 64 << 10;

/// New values by their keys. Null removes a key.
pub type TableChanges = BTreeMap<String, Json>;
/// By the names of their tables.
pub type Changes = BTreeMap<String, TableChanges>;

/// A file whose every line has been checked.
#[derive(Clone)]
pub struct Settings {
    path: PathBuf,
    text: String,
    schema: Schema,
    tables: BTreeMap<&'static str, Table>,
}

impl Settings {
    pub fn read(path: &Path, schema: &Schema) -> Result<Self, SettingsError> {
        Self::parse(path, Self::read_text(path)?, schema)
    }

    /// A file that does not exist is empty.
    pub fn read_text(path: &Path) -> Result<String, SettingsError> {
        match text_file::read(path, MAX_BYTES) {
            Err(why) if matches!(why.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok("".into()),
            text => text.map_err(|why| SettingsError::Unreadable(path.into(), why)),
        }
    }

    /// The `path` is for errors, and for saving.
    pub fn parse(path: &Path, text: String, schema: &Schema) -> Result<Self, SettingsError> {
        let tables = parse::tables(&text, schema).map_err(|(line, mistake)| SettingsError::Line {
            path: path.into(),
            line,
            mistake: mistake.into(),
        })?;
        Ok(Self { path: path.into(), text, schema: schema.clone(), tables })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Empty if the file has none of that name.
    pub fn table(&self, name: &str) -> &Table {
        static EMPTY: LazyLock<Table> = LazyLock::new(Table::default);
        self.tables.get(name).unwrap_or(&EMPTY)
    }

    /// `None` if the key is not set. `T` must be the type of its option.
    pub fn get<T: Clone + Send + Sync + 'static>(&self, table: &str, key: &str) -> Option<T> {
        let options = &self.schema.section(table)?.options;
        let id = options.find(key).ok()?.get_id().as_str();
        options.typed(self.table(table)).ok()?.remove_one(id)
    }

    /// Some of a command's options, as the file alone gives them.
    pub fn options<T: clap::FromArgMatches>(&self, table: &str) -> Option<T> {
        T::from_arg_matches(&self.schema.section(table)?.options.typed(self.table(table)).ok()?).ok()
    }

    /// Whether that command can run with no flags.
    pub fn check_complete(&self, table: &str) -> Result<(), Refusal> {
        self.schema.section(table).map_or(Ok(()), |section| section.rules.check_complete(self.table(table)))
    }

    /// Every table, for the page. A secret that is set is just `true`.
    pub fn view(&self) -> BTreeMap<&'static str, View> {
        self.schema.sections().iter().map(|section| (section.name, self.view_of(section))).collect()
    }

    fn view_of(&self, section: &Section) -> View {
        let table = self.table(section.name);
        let typed = section.options.typed(table).expect("each value has been checked");
        let mut view = View::new();
        for option in section.options.iter() {
            let key = name_of(option);
            let Some(value) = table.get(key) else { continue };
            let is_secret = section.rules.secrets().contains(&key);
            view.insert(key.into(), if is_secret { true.into() } else { understood(option, value, &typed) });
        }
        section.rules.describe(table, &mut view);
        view
    }

    /// These settings with the changes, checked and not yet saved. Comments stay.
    pub fn changed(&self, changes: &Changes) -> Result<Self, SettingsError> {
        let text = edit::changed_text(self, changes).map_err(SettingsError::Refused)?;
        let tables = parse::tables(&text, &self.schema).map_err(|(_, it)| SettingsError::Refused(it))?;
        Ok(Self { text, tables, ..self.clone() })
    }

    pub fn save(&self) -> Result<(), SettingsError> {
        // The new file takes the old one's place, for which only the folder's permission is asked.
        let is_read_only = fs::metadata(&self.path).is_ok_and(|it| it.permissions().readonly());
        let opened = fs::File::options().write(true).open(&self.path).map(drop);
        if is_read_only || opened.is_err_and(|why| why.kind() == ErrorKind::PermissionDenied) {
            return Err(SettingsError::ReadOnly(self.path.clone()));
        }
        private_file::write(&self.path, &self.text)
            .map_err(|why| SettingsError::Unwritable(self.path.clone(), why))
    }
}
