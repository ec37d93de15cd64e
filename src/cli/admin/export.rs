//! `admin export`: the server's tables, as CSV or JSON.

use std::io::{BufWriter, Write, stdout};
use std::path::Path;

use anyhow::Result;
use lendwatt_console::refusal;
use lendwatt_nice::progress::CreditedFind;
use lendwatt_server::{FieldRecord, MidoutTally, Store, StoredResult, WitnessTally};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Export {
    /// Each field that is searched, once, with its result and who confirmed it
    Results,
    /// All that members have sent, with second searches and void results
    Submissions,
    /// The near misses and nice numbers
    Finds,
    /// Files in --out, for `base report`, `base verify` and the checker
    Parts,
}

const FIND_COLUMNS: [&str; 6] = ["mode", "base", "number", "num_uniques", "username", "found_at"];
const RESULT_COLUMNS: [&str; 18] = [
    "id",
    "mode",
    "base",
    "start",
    "size",
    "standing",
    "username",
    "client_version",
    "submitted_at",
    "numbers",
    "bins",
    "witnesses",
    "checksum",
    "witness_definition",
    "coordinate",
    "shape",
    "survivors",
    "checked",
];
const FIELD_COLUMNS: [&str; 2] = ["confirmed_by", "searched_by_server"];

/// Takes one row.
type Visit<'a, T> = &'a mut dyn FnMut(T) -> Result<()>;

pub fn run(store: &Store, what: Export, out: Option<&Path>, is_json: bool) -> Result<()> {
    if out.is_some() && !matches!(what, Export::Parts) {
        return Err(refusal("--out is for `admin export parts`. A table is printed"));
    }
    match what {
        Export::Parts => {
            super::parts::write(store, out.ok_or_else(|| refusal("give the parts a folder with --out"))?)
        }
        Export::Results => {
            let columns = [&RESULT_COLUMNS[..], &FIELD_COLUMNS].concat();
            print_table(|visit| store.for_each_field(visit), &columns, field_cells, is_json)
        }
        Export::Submissions => {
            print_table(|visit| store.for_each_submission(visit), &RESULT_COLUMNS, result_cells, is_json)
        }
        Export::Finds => print_table(
            |visit| store.finds()?.into_iter().try_for_each(visit),
            &FIND_COLUMNS,
            find_cells,
            is_json,
        ),
    }
}

fn print_table<T: serde::Serialize>(
    for_each_row: impl FnOnce(Visit<T>) -> Result<()>,
    columns: &[&str],
    cells: fn(T) -> Vec<String>,
    is_json: bool,
) -> Result<()> {
    let mut output = BufWriter::new(stdout());
    if is_json {
        write!(output, "[")?;
        let mut separator = "";
        for_each_row(&mut |row| {
            write!(output, "{separator}{}", serde_json::to_string(&row)?)?;
            separator = ",\n";
            Ok(())
        })?;
        writeln!(output, "]")?;
        return Ok(output.flush()?);
    }
    let mut output = csv::Writer::from_writer(output);
    output.write_record(columns)?;
    for_each_row(&mut |row| Ok(output.write_record(cells(row))?))?;
    Ok(output.flush()?)
}

fn find_cells(
    CreditedFind { mode, base, number, num_uniques, username, found_at }: CreditedFind,
) -> Vec<String> {
    vec![
        mode.name().into(),
        base.to_string(),
        number,
        num_uniques.to_string(),
        as_text(&username),
        time(found_at),
    ]
}

fn result_cells(stored: StoredResult) -> Vec<String> {
    let StoredResult { id, username, client_version, submitted_at, mode, standing, result, tally, midout } =
        stored;
    let mut cells = vec![
        id.map(|id| id.to_string()).unwrap_or_default(),
        mode.name().into(),
        result.field.base.to_string(),
        result.field.start,
        result.field.size,
        standing,
        as_text(&username),
        as_text(&client_version),
        submitted_at.map(time).unwrap_or_default(),
        Vec::from_iter(result.numbers.into_iter().map(|find| find.number)).join(" "),
        Vec::from_iter(result.bins.iter().map(u64::to_string)).join(" "),
    ];
    let witness_cells = |WitnessTally { witnesses, checksum, witness_definition }| {
        [witnesses.to_string(), checksum.to_string(), witness_definition.to_string()]
    };
    cells.extend(tally.map(witness_cells).unwrap_or_default());
    cells.push(result.field.coordinate.unwrap_or_default());
    let midout_cells = |MidoutTally { shape, survivors, checked }| {
        [as_text(&shape.to_string()), survivors.to_string(), checked.to_string()]
    };
    cells.extend(midout.map(midout_cells).unwrap_or_default());
    cells
}

fn field_cells(FieldRecord { result, confirmed_by, searched_by_server }: FieldRecord) -> Vec<String> {
    let mut cells = result_cells(result);
    cells.extend([as_text(&confirmed_by.join("; ")), searched_by_server.to_string()]);
    cells
}

/// A spreadsheet would take `=1+1` for a formula, and `007` for a number.
fn as_text(text: &str) -> String {
    if text.is_empty() || text.starts_with(char::is_alphabetic) { text.into() } else { format!("'{text}") }
}

fn time(unix_seconds: i64) -> String {
    jiff::Timestamp::from_second(unix_seconds).map(|time| time.to_string()).unwrap_or_default()
}
