//! The mistakes that people make in TOML, each with its cure.

use toml_edit::Document;

use crate::command_line::foreign_dash_in;

pub const BACKSLASH: &str = r"a backslash in double quotes begins an escape, such as \t for a tab. Put the text in single quotes, as in 'C:\temp\new.log'";
pub const NEEDS_QUOTES: &str = r#"text needs quotes around it, as in name = "text""#;
const CURLY_QUOTES: &str = r#"it has curly quotes. Type straight ones, as in name = "text""#;

/// A line that is sound, after others that are sound too, breaks the TOML only by repeating one of them.
/// That is what comes of pasting an example at the end of the file.
pub fn explain_repeat(text: &str, line_number: usize) -> Option<String> {
    let before = String::from_iter(text.split_inclusive('\n').take(line_number - 1));
    let line = text.lines().nth(line_number - 1)?;
    let alone = Document::parse(line).ok().filter(|_| Document::parse(before.as_str()).is_ok())?;
    let (name, item) = alone.iter().next()?;
    Some(if item.is_table() {
        format!(
            "the heading [{name}] is given twice. Move the lines below this one to the first, and remove it"
        )
    } else {
        format!("the key {name} is given twice. Remove one of its lines")
    })
}

/// For a line at which the TOML is broken. `None` leaves it to the parser's own words.
pub fn explain_line(line: &str) -> Option<String> {
    let outside_text = line.split(['"', '\'', '#']).next().unwrap_or_default();
    if outside_text.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
        return Some("it has a no-break space, as pasted text often does. Type its spaces again".into());
    }
    let line = line.trim();
    if line.starts_with("```") {
        return Some("the ``` around an example is no part of it. Remove this line".into());
    }
    let is_sound_by_itself = Document::parse(line).is_ok();
    if is_sound_by_itself || line.starts_with('[') {
        return None;
    }
    // A line of a list has no key.
    let (key, value) = line.split_once('=').filter(|_| !line.starts_with(['"', '\''])).unwrap_or(("", line));
    if let Some(dash) = foreign_dash_in(key) {
        return Some(format!("the key has {dash} where a plain hyphen (-) belongs"));
    }
    if !key.is_empty() && Document::parse(format!("{key} = 0")).is_err() {
        return None;
    }
    let value = value.trim_start_matches([' ', '\t', '[']);
    if value.contains(['“', '”', '„', '‘', '’']) {
        Some(CURLY_QUOTES.into())
    } else if value.contains('"') && value.contains('\\') {
        Some(BACKSLASH.into())
    } else if value.starts_with(['"', '\'']) {
        None
    } else {
        Some(NEEDS_QUOTES.into())
    }
}

/// Whether a string, as it is written, has an escape that no setting has a use for. It is then a Windows path.
pub fn has_stray_backslash(written: &str) -> bool {
    if !written.starts_with('"') {
        return false;
    }
    let mut letters = written.chars();
    while letters.any(|letter| letter == '\\') {
        if letters.next().is_some_and(|escaped| "befnrtx".contains(escaped)) {
            return true;
        }
    }
    false
}
