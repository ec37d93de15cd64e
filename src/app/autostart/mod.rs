//! Starting the app at login, for this user alone.

mod stored;
#[cfg_attr(any(windows, target_os = "macos"), path = "launch_item.rs")]
#[cfg_attr(not(any(windows, target_os = "macos")), path = "desktop_entry.rs")]
mod system;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use lendwatt_console::print_report;
use lendwatt_settings::Shared;

use stored::SYNTAX;

const NAME: &str = "Lendwatt";
const AT_LOGIN: &str = "--at-login";
/// It starts the app with no console.
const WINDOWS_LAUNCHER: &str = "Lendwatt App.exe";
/// macOS runs a downloaded app from a folder inside this one, until its user has moved it.
const TRANSLOCATED: &str = "AppTranslocation";

/// What has the system start this program, with this data folder.
pub(crate) struct Entry {
    /// The command, each word quoted as the system wants.
    words: Vec<String>,
}

impl Entry {
    pub fn new(shared: &Shared) -> Result<Self> {
        let mut words = starting_words()?;
        words.push(AT_LOGIN.into());
        for (flag, path) in [("--data", &shared.data), ("--config", &shared.config)] {
            if let Some(path) = path {
                words.extend([flag.into(), quoted(&std::path::absolute(path)?)]);
            }
        }
        Ok(Self { words })
    }

    pub fn is_on(&self) -> Result<bool> {
        system::is_on(&self.words).context("starting at login could not be looked up")
    }

    pub fn set(&self, is_wanted: bool) -> Result<()> {
        if is_wanted {
            check_program_stays()?;
        }
        system::set(&self.words, is_wanted).context("starting at login could not be changed")
    }
}

/// `lendwatt autostart`.
pub fn run(wanted: Option<bool>, shared: &Shared) -> Result<()> {
    let entry = Entry::new(shared)?;
    if let Some(wanted) = wanted {
        entry.set(wanted)?;
    }
    let is_on = entry.is_on()?;
    let words = if is_on {
        "on. The app starts when you log in, and goes on with what you left running"
    } else {
        "off"
    };
    print_report(&serde_json::json!({ "autostart": is_on }), &format!("Starting at login is {words}."))
}

/// If the entry is for this data folder, has it start this program, which may have been unpacked somewhere new.
pub(crate) fn follow_program(shared: &Shared) {
    let Ok(entry) = stored::read() else { return };
    let follow = || {
        if is_for_data_folder(&entry, shared)?
            && let Some(new_entry) = SYNTAX.with_start(&entry, &starting_words()?)
            && new_entry != entry
        {
            check_program_stays()?;
            stored::write(&new_entry)?;
            tracing::info!("Starting at login now starts this program.");
        }
        anyhow::Ok(())
    };
    if let Err(why) = follow() {
        tracing::warn!("Starting at login may still start another copy of this program: {why:#}.");
    }
}

fn is_for_data_folder(entry: &str, shared: &Shared) -> Result<bool> {
    let option = SYNTAX.join(&["--data".into(), quoted(&std::path::absolute(shared.data_folder()?)?)]);
    Ok(entry.contains(&option) || shared.data.is_none() && !entry.contains("--data"))
}

/// The program, and the command if it needs one.
fn starting_words() -> Result<Vec<String>> {
    let program = std::env::current_exe()?;
    let launcher = program.with_file_name(WINDOWS_LAUNCHER);
    Ok(if cfg!(windows) && launcher.exists() {
        vec![quoted(&launcher)]
    } else {
        vec![quoted(&program), "app".into()]
    })
}

fn check_program_stays() -> Result<()> {
    ensure!(
        !std::env::current_exe()?.iter().any(|folder| folder == TRANSLOCATED),
        "macOS runs Lendwatt from a place that is gone after a restart. Quit it, drag it to Applications in the \
         Finder, and start it from there"
    );
    Ok(())
}

/// Each word is written as it is: into a command line, a property list or a desktop entry.
fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) {
        // A last backslash would escape the quote.
        format!("\"{text}{}\"", if text.ends_with('\\') { "\\" } else { "" })
    } else if cfg!(target_os = "macos") {
        text.replace('&', "&amp;").replace('<', "&lt;")
    } else {
        let escape = |c| match c {
            '\\' => r"\\\\".into(),
            '"' | '`' | '$' => format!(r"\\{c}"),
            '%' => "%%".into(),
            '\n' => r"\n".into(),
            _ => c.to_string(),
        };
        format!("\"{}\"", String::from_iter(text.chars().map(escape)))
    }
}
