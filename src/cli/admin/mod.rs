//! `admin`: an organiser's commands for the coordinator of this data folder.

mod export;
mod parts;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lendwatt_console::figures::{amount, counted, long_time};
use lendwatt_console::output::plain_line;
use lendwatt_console::print_report;
use lendwatt_nice::progress::BaseProgress;
use lendwatt_server::{Store, now, read_name};
use lendwatt_settings::Shared;
use serde_json::json;

use export::Export;

#[derive(clap::Subcommand)]
pub enum Task {
    /// Say how far each base has come
    Progress,
    /// Print a table as CSV, or with --json as an array
    Export {
        #[arg(value_enum, ignore_case = true, default_value_t = Export::Results)]
        what: Export,
        /// The folder for the parts
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Copy the database to a new file
    Backup { file: PathBuf },
    /// Put a backup in the database's place, and keep what was there. The server must be stopped
    Restore { file: PathBuf },
    /// Give this name no more work, hide it, and search its unconfirmed fields again
    Ban {
        #[arg(value_parser = read_name)]
        name: String,
    },
    /// Lift a ban, and take in the results that came meanwhile
    Unban {
        #[arg(value_parser = read_name)]
        name: String,
    },
    /// Hand out every claimed field again, without waiting for its claim to run out
    Release,
}

pub fn run(task: Task, shared: &Shared) -> Result<()> {
    let data = shared.data_folder()?;
    match task {
        Task::Progress => {
            let bases = Store::read(&data, |store| store.progress(now()))?;
            let text = Vec::from_iter(bases.iter().map(describe)).join("\n");
            print_report(&bases, if bases.is_empty() { "No base has been begun." } else { text.trim_end() })
        }
        Task::Export { what, out } => {
            Store::read(&data, |store| export::run(store, what, out.as_deref(), shared.json))
        }
        Task::Backup { file } => {
            lendwatt_server::backup(&data, &file)?;
            let file = file.display().to_string();
            print_report(&json!({ "file": file }), &format!("The database is copied to {file}."))
        }
        Task::Restore { file } => restore(&data, &file),
        Task::Ban { name } => ban(&data, &name),
        Task::Unban { name } => unban(&data, &name),
        Task::Release => {
            let fields = Store::change(&data, |store| store.release(now()))?;
            print_report(
                &json!({ "released": fields }),
                &format!("Released {}.", counted(fields as u64, "field")),
            )
        }
    }
}

fn restore(data: &Path, file: &Path) -> Result<()> {
    let kept = lendwatt_server::restore(data, file)?.map(|kept| kept.display().to_string());
    let mut text = format!("The database is restored from {}.", file.display());
    if let Some(kept) = &kept {
        text += &format!(" The one that it replaces is kept as {kept}.");
    }
    print_report(&json!({ "restored": file.display().to_string(), "kept": kept }), &text)
}

fn ban(data: &Path, name: &str) -> Result<()> {
    let checks = Store::change(data, |store| store.ban(name, now()))?;
    let more = match checks {
        Some(checks) => format!("{} will be searched again", counted(checks.into(), "field")),
        None => "No result has that exact name so far".into(),
    };
    print_report(
        &json!({ "banned": name, "checks": checks.unwrap_or(0) }),
        &format!("{name} is banned. {more}."),
    )
}

fn unban(data: &Path, name: &str) -> Result<()> {
    let withheld = Store::change(data, |store| store.unban(name, now()))?
        .with_context(|| format!("{name} is not banned. Give the name exactly as it was banned"))?;
    let mut text = format!("{name} is no longer banned.");
    if withheld > 0 {
        text += &format!(" {} that came meanwhile will count.", counted(withheld.into(), "result"));
    }
    print_report(&json!({ "unbanned": name, "results": withheld }), &text)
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
