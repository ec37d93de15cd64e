//! What a brief command prints when it is done.

use std::io::{Write, stdout};

use anyhow::Result;
use serde::Serialize;

/// The report with `--json`, and otherwise the text.
pub fn print_report(report: &impl Serialize, text: &str) -> Result<()> {
    crate::output::flush();
    let text = if crate::is_json() { &serde_json::to_string(report)? } else { text };
    Ok(writeln!(stdout(), "{text}")?)
}

pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(comfy_table::presets::NOTHING).set_header(header).add_rows(rows);
    table.trim_fmt()
}
