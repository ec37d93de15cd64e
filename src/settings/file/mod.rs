//! `settings.toml`. Each table is a command, and its keys are that command's long options. So the file is read by
//! turning it into arguments, and nothing here knows any option.

mod arguments;

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::Command;
use serde_json::Value as Json;
use toml_edit::{Document, DocumentMut, Item, Table, Value};

pub use arguments::{CREDENTIALS, SOURCE, given};

const TABLES: [&str; 3] = ["nice", "quantus", "serve"];
const MAX_BYTES: u64 = 64 << 10;

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("{0} cannot be read: {1}")]
    Unreadable(PathBuf, io::Error),
    #[error("{0} cannot be written: {1}")]
    Unwritable(PathBuf, io::Error),
    /// It quotes no line, which might hold a password.
    #[error("{path}, line {line}: {why}")]
    Line { path: PathBuf, line: usize, why: String },
    /// Of a change, which has no line yet.
    #[error("{0}")]
    Refused(String),
}

/// Each option's values, by its long name.
pub type Values = BTreeMap<String, Vec<String>>;

/// A file whose every line has been checked.
pub struct Settings {
    path: PathBuf,
    text: String,
    pub tables: BTreeMap<String, Values>,
}

impl Settings {
    /// A file that does not exist is empty.
    pub fn read(path: &Path, program: &Command) -> Result<Self, SettingsError> {
        let text = match read_text(path, MAX_BYTES) {
            Err(why) if matches!(why.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                String::new()
            }
            text => text.map_err(|why| SettingsError::Unreadable(path.into(), why))?,
        };
        Self::parse(path, text, program)
    }

    fn parse(path: &Path, text: String, program: &Command) -> Result<Self, SettingsError> {
        let at = |span: Option<Range<usize>>, why: String| {
            let before = &text.as_bytes()[..span.map_or(0, |span| span.start)];
            SettingsError::Line {
                path: path.into(),
                line: 1 + before.iter().filter(|&&byte| byte == b'\n').count(),
                why,
            }
        };
        let document = Document::parse(text.as_str())
            .map_err(|why| at(why.span(), why.message().trim().replace('\n', "; ")))?;
        let mut tables = BTreeMap::<String, Values>::new();
        for (name, item) in document.iter() {
            let table = item.as_table_like().filter(|_| TABLES.contains(&&*tidy(name))).ok_or_else(|| {
                at(
                    document.key(name).and_then(|key| key.span()),
                    format!("{name} is not [nice], [quantus] or [serve], nor under one of them"),
                )
            })?;
            let (options, values) =
                (arguments::Options::of(program, &tidy(name)), tables.entry(tidy(name)).or_default());
            for (key, item) in table.iter() {
                let here = |why| at(table.key(key).and_then(|key| key.span()), why);
                let texts = texts_of(item, &text).ok_or_else(|| {
                    here(format!("{key} must be text, a number, true, false or a list of those"))
                })?;
                options.check(&tidy(key), &texts).map_err(|why| here(why.to_string()))?;
                if values.insert(tidy(key), texts).is_some() {
                    return Err(here(format!("{key} is given twice")));
                }
            }
        }
        Ok(Self { path: path.into(), text, tables })
    }

    /// Sets these keys in each table, and removes those that are null. Comments stay. Nothing is written unless all is right.
    pub fn change(
        &self,
        changes: &BTreeMap<String, BTreeMap<String, Json>>,
        program: &Command,
    ) -> Result<(), SettingsError> {
        let mut document: DocumentMut = self.text.parse().expect("it has been parsed before");
        for (name, changes) in changes {
            let name =
                document.iter().map(|(it, _)| it).find(|it| tidy(it) == *name).unwrap_or(name).to_owned();
            let Some(table) =
                document.entry(&name).or_insert_with(|| Table::new().into()).as_table_like_mut()
            else {
                continue;
            };
            let mut orphans = String::new();
            for (key, json) in changes {
                let key =
                    table.iter().map(|(it, _)| it).find(|it| tidy(it) == *key).unwrap_or(key).to_owned();
                match (table.get_mut(&key).and_then(Item::as_value_mut), value_of(json)) {
                    (Some(old), Some(mut new)) => {
                        *new.decor_mut() = old.decor().clone();
                        *old = new;
                    }
                    (None, Some(new)) => _ = table.insert(&key, new.into()),
                    (old, None) => {
                        let after = old.and_then(|old| Some(old.decor().suffix()?.as_str()?.to_owned()));
                        let before = table.key(&key).and_then(|key| key.leaf_decor().prefix()?.as_str());
                        let lines =
                            before.into_iter().chain(after.as_deref()).flat_map(str::lines).map(str::trim);
                        orphans.extend(lines.filter(|line| !line.is_empty()).flat_map(|line| ["\n", line]));
                        table.remove(&key);
                    }
                }
            }
            // The comments of a key that has gone move up, to just below the table's heading.
            if let Some(table) = document[&name].as_table_mut().filter(|_| !orphans.is_empty()) {
                let suffix = table.decor().suffix().and_then(|it| it.as_str()).unwrap_or_default().to_owned();
                table.decor_mut().set_suffix(suffix + &orphans);
            }
        }
        let mut text = document.to_string().replace("\r\n", "\n");
        if self.text.contains("\r\n") {
            text = text.replace('\n', "\r\n");
        }
        if text.len() as u64 > MAX_BYTES {
            return Err(SettingsError::Refused(format!("the settings may have at most {MAX_BYTES} bytes")));
        }
        match Self::parse(&self.path, text, program) {
            Ok(Self { path, text, .. }) => {
                crate::private_file::write(&path, &text).map_err(|why| SettingsError::Unwritable(path, why))
            }
            Err(SettingsError::Line { why, .. }) => Err(SettingsError::Refused(why)),
            Err(other) => Err(other),
        }
    }
}

/// As UTF-8, or as the UTF-16 that Notepad and PowerShell can save.
pub fn read_text(path: &Path, max_bytes: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(max_bytes + 1).read_to_end(&mut bytes)?;
    match encoding_rs::UTF_8.decode(&bytes) {
        _ if bytes.len() as u64 > max_bytes => {
            Err(io::Error::other(format!("it has over {max_bytes} bytes")))
        }
        (_, _, true) => Err(io::Error::other("it is not valid UTF-8 or UTF-16. Save it as UTF-8")),
        (text, ..) => Ok(text.into_owned()),
    }
}

fn tidy(name: &str) -> String {
    name.trim().to_lowercase().replace('_', "-")
}

fn texts_of(item: &Item, file: &str) -> Option<Vec<String>> {
    let text = |value: &Value| match value {
        Value::String(text) => Some(text.value().clone()),
        // As it was typed, so that no number is rounded.
        Value::Integer(_) | Value::Float(_) | Value::Boolean(_) => Some(file[value.span()?].into()),
        _ => None,
    };
    match item.as_value()? {
        Value::Array(values) => values.iter().map(text).collect(),
        value => Some(vec![text(value)?]),
    }
}

fn value_of(json: &Json) -> Option<Value> {
    match json {
        Json::String(text) => Some(text.into()),
        Json::Bool(flag) => Some((*flag).into()),
        Json::Number(number) => number.to_string().parse().ok(),
        Json::Array(values) => Some(values.iter().filter_map(value_of).collect()),
        Json::Null | Json::Object(_) => None,
    }
}
