//! From the file's text to checked tables.

use std::collections::{BTreeMap, BTreeSet};

use toml_edit::{Document, Item, Key};

use super::error::Mistake;
use super::mistakes::{BACKSLASH, NEEDS_QUOTES, explain_line, explain_repeat, has_stray_backslash};
use crate::command_line::name_of;
use crate::schema::Section;
use crate::{Refusal, Schema, Table, Value};

pub const WRONG_KIND: &str = "it must be text, a number, true, false or a list of those";

/// A mistake comes with the number of its line.
pub fn tables(text: &str, schema: &Schema) -> Result<BTreeMap<&'static str, Table>, (usize, Mistake)> {
    let line_at = |offset: usize| 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    let line_of = |key: Option<&Key>| line_at(key.and_then(Key::span).unwrap_or_default().start);

    let document = Document::parse(text).map_err(|error| {
        let line = line_at(error.span().unwrap_or_default().start);
        let why = explain_repeat(text, line).or_else(|| text.lines().nth(line - 1).and_then(explain_line));
        (line, Mistake::Form(why.unwrap_or_else(|| error.message().trim().replace('\n', "; "))))
    })?;

    let mut tables = BTreeMap::<_, Table>::new();
    let mut seen = BTreeSet::new();
    for (name, item) in document.iter() {
        let (Some(section), Some(entries)) = (schema.section(name), item.as_table_like()) else {
            let mistake = if item.is_table_like() { not_a_table } else { under_no_table };
            return Err((line_of(document.key(name)), mistake(name, schema)));
        };
        for (written, item) in entries.iter() {
            let line = line_of(entries.key(written));
            let (key, value) = entry(section, written, item, text).map_err(|mistake| (line, mistake))?;
            if !seen.insert((section.name, key)) {
                return Err((line, Mistake::Form(format!("{key} is given twice"))));
            }
            tables.entry(section.name).or_default().insert(key, value);
        }
    }
    Ok(tables)
}

pub fn not_a_table(name: &str, schema: &Schema) -> Mistake {
    Mistake::Form(format!("the heading [{name}] is not one of {}", headings(schema)))
}

fn under_no_table(key: &str, schema: &Schema) -> Mistake {
    Mistake::Form(format!("the key {key} needs a heading above it, one of {}", headings(schema)))
}

fn headings(schema: &Schema) -> String {
    Vec::from_iter(schema.sections().iter().map(|section| format!("[{}]", section.name))).join(", ")
}

/// The option's long name, and its checked value.
fn entry<'a>(section: &'a Section, key: &str, item: &Item, file: &str) -> Result<(&'a str, Value), Mistake> {
    let option = section.options.find(key).map_err(Mistake::form)?;
    let key = name_of(option);
    let checked = || {
        let value = value_of(item, file).map_err(|why| Refusal::new(key, why))?;
        let value = section.options.checked(option, value)?;
        let mut alone = Table::default();
        alone.insert(key, value.clone());
        section.rules.check(&alone)?;
        Ok((key, value))
    };
    checked().map_err(|refusal| Mistake::Value { table: section.name, refusal })
}

fn value_of(item: &Item, file: &str) -> Result<Value, &'static str> {
    match item.as_value().ok_or(WRONG_KIND)? {
        toml_edit::Value::Array(values) => {
            values.iter().map(|value| text_of(value, file)).collect::<Result<_, _>>().map(Value::List)
        }
        value => text_of(value, file).map(Value::One),
    }
}

fn text_of(value: &toml_edit::Value, file: &str) -> Result<String, &'static str> {
    use toml_edit::Value::{Array, Boolean, Datetime, Float, InlineTable, Integer, String};

    let written = &file[value.span().unwrap_or_default()];
    match value {
        String(_) if has_stray_backslash(written) => Err(BACKSLASH),
        String(text) if text.value().trim().contains(char::is_control) => Err("it has a control character"),
        String(text) => Ok(text.value().trim().into()),
        // As it was written, so that no number is rounded.
        Integer(_) | Float(_) | Boolean(_) => Ok(written.into()),
        Datetime(_) => Err(NEEDS_QUOTES),
        Array(_) | InlineTable(_) => Err(WRONG_KIND),
    }
}
