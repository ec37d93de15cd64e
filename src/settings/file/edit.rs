//! Changes to the file's text, which keep its comments, its spellings and its line ends.

use serde_json::Value as Json;
use toml_edit::{DocumentMut, Item, TableLike, Value};

use super::error::Mistake;
use super::parse::{WRONG_KIND, not_a_table};
use super::{Changes, MAX_BYTES, Settings, TableChanges};
use crate::Refusal;
use crate::command_line::name_of;
use crate::schema::Section;

pub fn changed_text(settings: &Settings, changes: &Changes) -> Result<String, Mistake> {
    let mut document: DocumentMut = settings.text.parse().expect("it has been parsed before");
    for (name, changes) in changes {
        let section = settings.schema.section(name).ok_or_else(|| not_a_table(name, &settings.schema))?;
        let mut changes = by_long_names(section, changes)?;
        let completed = section.rules.change(settings.table(section.name), &mut changes);
        completed.map_err(|refusal| Mistake::Value { table: section.name, refusal })?;
        change_table(&mut document, section, &changes);
    }

    let mut text = document.to_string().replace("\r\n", "\n");
    if settings.text.contains("\r\n") {
        text = text.replace('\n', "\r\n");
    }
    if text.len() as u64 > MAX_BYTES {
        return Err(Mistake::Form(format!("the settings may have at most {MAX_BYTES} bytes")));
    }
    Ok(text)
}

fn by_long_names(section: &Section, changes: &TableChanges) -> Result<TableChanges, Mistake> {
    let mut renamed = TableChanges::new();
    for (key, json) in changes {
        let key = name_of(section.options.find(key).map_err(Mistake::form)?);
        if json.is_object() {
            let refusal = Refusal::new(key, WRONG_KIND);
            return Err(Mistake::Value { table: section.name, refusal });
        }
        renamed.insert(key.into(), json.clone());
    }
    Ok(renamed)
}

fn change_table(document: &mut DocumentMut, section: &Section, changes: &TableChanges) {
    let is_its_heading = |heading: &&str| heading.trim().eq_ignore_ascii_case(section.name);
    let heading = document.iter().map(|(it, _)| it).find(is_its_heading).unwrap_or(section.name).to_owned();
    let item = document.entry(&heading).or_insert_with(toml_edit::table);
    let table = item.as_table_like_mut().expect("it has been checked");

    let mut comments = Vec::new();
    for (key, json) in changes {
        let is_its_name = |written: &&str| section.options.find(written).is_ok_and(|it| name_of(it) == key);
        let written = table.iter().map(|(it, _)| it).find(is_its_name).unwrap_or(key).to_owned();
        match value_of(json) {
            Some(value) => set(table, &written, value),
            None => comments.extend(remove(table, &written)),
        }
    }
    // The comments of a key that has gone move up, to just below the table's heading.
    if let Some(table) = item.as_table_mut() {
        let mut suffix = table.decor().suffix().and_then(|it| it.as_str()).unwrap_or_default().to_owned();
        suffix.extend(comments.iter().flat_map(|comment| ["\n", comment]));
        table.decor_mut().set_suffix(suffix);
    }
}

fn set(table: &mut dyn TableLike, key: &str, mut value: Value) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => {
            table.insert(key, value.into());
        }
    }
}

/// Gives the comments that stood above the key and after its value.
fn remove(table: &mut dyn TableLike, key: &str) -> Vec<String> {
    let above = table.key(key).and_then(|key| key.leaf_decor().prefix()?.as_str());
    let after = table.get(key).and_then(|item| item.as_value()?.decor().suffix()?.as_str());
    let lines = above.into_iter().chain(after).flat_map(str::lines).map(str::trim);
    let comments = lines.filter(|line| !line.is_empty()).map(String::from).collect();
    table.remove(key);
    comments
}

fn value_of(json: &Json) -> Option<Value> {
    match json {
        Json::String(text) => Some(text.trim().into()),
        Json::Bool(is_on) => Some((*is_on).into()),
        Json::Number(number) => {
            let text = number.to_string();
            Some(text.parse().unwrap_or_else(|_| text.into()))
        }
        // A gap keeps its place, since lists go side by side.
        Json::Array(values) => Some(values.iter().map(|it| value_of(it).unwrap_or("".into())).collect()),
        Json::Null | Json::Object(_) => None,
    }
}
