//! `admin`: an organiser's commands for the coordinator of this data folder.

use std::io::{BufWriter, Write, stdout};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use lendwatt_console::figures::{amount, counted, long_time};
use lendwatt_console::output::plain_line;
use lendwatt_console::print_report;
use lendwatt_input::username;
use lendwatt_nice::progress::{BaseProgress, CreditedFind};
use lendwatt_server::{Store, StoredResult, now};
use lendwatt_settings::Shared;
use serde_json::json;

#[derive(clap::Subcommand)]
pub enum Task {
    /// Say how far each base has come
    Progress,
    /// Print every result or every find, as CSV, or with --json as an array
    Export {
        #[arg(value_enum, ignore_case = true, default_value_t = Export::Results)]
        what: Export,
    },
    /// Copy the database to a new file
    Backup { file: PathBuf },
    /// Refuse results under this name, hide it from the leaderboard, and search its unconfirmed fields again
    Ban {
        #[arg(value_parser = username)]
        name: String,
    },
    /// Take results under this name again
    Unban {
        #[arg(value_parser = username)]
        name: String,
    },
    /// Hand out every claimed field again, without waiting for its claim to run out
    Release,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Export {
    Results,
    Finds,
}

pub fn run(task: Task, shared: &Shared) -> Result<()> {
    let data = shared.data_folder()?;
    let store = || Store::open_existing(&data);
    match task {
        Task::Progress => {
            let bases = store()?.progress(now())?;
            let text = Vec::from_iter(bases.iter().map(describe)).join("\n");
            print_report(&bases, if bases.is_empty() { "No base has been begun." } else { text.trim_end() })
        }
        Task::Export { what: Export::Finds } => {
            export(store()?.finds()?.into_iter().map(Ok), FIND_COLUMNS, find_cells, shared)
        }
        Task::Export { what: Export::Results } => {
            export(all_results(&store()?), RESULT_COLUMNS, result_cells, shared)
        }
        Task::Backup { file } => {
            lendwatt_server::backup(&data, &file)?;
            print_report(
                &json!({ "file": file.display().to_string() }),
                &format!("The database is copied to {}.", file.display()),
            )
        }
        Task::Ban { name } => {
            let checks = store()?.ban(&name)?;
            let more = checks.map_or("No result has that exact name so far".into(), |it| {
                format!("{} will be searched again", counted(it as u64, "field"))
            });
            print_report(
                &json!({ "banned": name, "checks": checks.unwrap_or(0) }),
                &format!("{name} is banned. {more}."),
            )
        }
        Task::Unban { name } => {
            ensure!(store()?.unban(&name)?, "{name} is not banned. Give the name exactly as it was banned");
            print_report(&json!({ "unbanned": name }), &format!("{name} is no longer banned."))
        }
        Task::Release => {
            let fields = store()?.release(now())?;
            print_report(
                &json!({ "released": fields }),
                &format!("Released {}.", counted(fields as u64, "field")),
            )
        }
    }
}

fn describe(it: &BaseProgress) -> String {
    let number = |text: &str| text.parse::<f64>().unwrap_or_default();
    let share = |part: &str| {
        format!(
            "{} ({:.2}%)",
            amount(number(part), "numbers"),
            (1e4 * number(part) / number(&it.size)).floor() / 100.0
        )
    };
    let left = long_time(it.seconds_left).map(|time| format!(", {time} left")).unwrap_or_default();
    let state = if it.finished {
        "finished"
    } else if it.searched == it.size {
        "being checked"
    } else {
        "under way"
    };
    let mut lines = vec![
        format!("Base {}, {}: {state}", it.base, it.mode.name()),
        format!("  Searched   {}", share(&it.searched)),
        format!("  Confirmed  {}", share(&it.confirmed)),
    ];
    lines.extend(
        (it.rate > 0.0 && !it.finished)
            .then(|| format!("  Rate       {}{left}", amount(it.rate, "numbers/s"))),
    );
    lines.extend((!it.active.is_empty()).then(|| format!("  Active     {}", it.active.join(", "))));
    lines.extend(it.best.first().map(|best| {
        format!("  Best       {} with {} digits, by {}", best.number, best.num_uniques, best.username)
    }));
    lines.iter().map(|line| plain_line(line)).collect()
}

/// A page at a time, since there may be millions.
fn all_results(store: &Store) -> impl Iterator<Item = Result<StoredResult>> {
    let (mut page, mut last) = (Vec::new().into_iter(), 0);
    std::iter::from_fn(move || {
        if page.len() == 0 {
            page = match store.results_after(last, true) {
                Ok(results) => results.into_iter(),
                Err(why) => return Some(Err(why)),
            };
        }
        page.next().inspect(|result: &StoredResult| last = result.id).map(Ok)
    })
}

fn export<T: serde::Serialize, const N: usize>(
    rows: impl Iterator<Item = Result<T>>,
    columns: [&str; N],
    cells: fn(T) -> [String; N],
    shared: &Shared,
) -> Result<()> {
    let mut output = BufWriter::new(stdout());
    if shared.json {
        write!(output, "[")?;
        for (index, row) in rows.enumerate() {
            write!(output, "{}{}", if index == 0 { "" } else { ",\n" }, serde_json::to_string(&row?)?)?;
        }
        writeln!(output, "]")?;
        return Ok(output.flush()?);
    }
    let mut output = csv::Writer::from_writer(output);
    output.write_record(columns)?;
    for row in rows {
        output.write_record(cells(row?))?;
    }
    Ok(output.flush()?)
}

const FIND_COLUMNS: [&str; 6] = ["mode", "base", "number", "num_uniques", "username", "found_at"];
const RESULT_COLUMNS: [&str; 11] = [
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
];

fn find_cells(
    CreditedFind { mode, base, number, num_uniques, username, found_at }: CreditedFind,
) -> [String; 6] {
    [
        mode.name().into(),
        base.to_string(),
        number,
        num_uniques.to_string(),
        as_text(&username),
        time(found_at),
    ]
}

fn result_cells(
    StoredResult { id, username, client_version, submitted_at, mode, standing, result }: StoredResult,
) -> [String; 11] {
    let numbers = Vec::from_iter(result.numbers.into_iter().map(|find| find.number)).join(" ");
    let bins = Vec::from_iter(result.bins.iter().map(u64::to_string)).join(" ");
    let (field, [name, version]) = (result.field, [username, client_version].map(|it| as_text(&it)));
    [
        id.to_string(),
        mode.name().into(),
        field.base.to_string(),
        field.start,
        field.size,
        standing,
        name,
        version,
        time(submitted_at),
        numbers,
        bins,
    ]
}

/// A spreadsheet would take `=1+1` for a formula, and `007` for a number.
fn as_text(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    if text.starts_with(char::is_alphabetic) { text } else { format!("'{text}") }
}

fn time(unix_seconds: i64) -> String {
    jiff::Timestamp::from_second(unix_seconds).map(|time| time.to_string()).unwrap_or_default()
}
