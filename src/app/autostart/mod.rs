//! Starting the app at login, for this user alone.

mod stored;

use std::path::Path;

use anyhow::{Context, Result};
use auto_launch::{AutoLaunch, AutoLaunchBuilder, MacOSLaunchMode, WindowsEnableMode};
use lendwatt_console::print_report;
use lendwatt_settings::Shared;

use stored::SYNTAX;

const NAME: &str = "Lendwatt";
const AT_LOGIN: &str = "--at-login";
/// It starts the app with no console.
const WINDOWS_LAUNCHER: &str = "Lendwatt App.exe";

/// `lendwatt autostart`.
pub fn run(wanted: Option<bool>, shared: &Shared) -> Result<()> {
    let entry = entry(shared)?;
    if let Some(wanted) = wanted {
        set(&entry, wanted)?;
    }
    let is_on = entry.is_enabled()?;
    let words = if is_on {
        "on. The app starts when you log in, and goes on with what you left running"
    } else {
        "off"
    };
    print_report(&serde_json::json!({ "autostart": is_on }), &format!("Starting at login is {words}."))
}

pub(crate) fn set(entry: &AutoLaunch, is_wanted: bool) -> Result<()> {
    if is_wanted { entry.enable() } else { entry.disable() }.context("starting at login could not be changed")
}

/// If the entry is for this data folder, has it start this program, which may have been unpacked somewhere new.
pub(crate) fn follow_program(shared: &Shared) {
    let Ok(entry) = stored::read() else { return };
    let follow = || {
        if is_for_data_folder(&entry, shared)?
            && let Some(new_entry) = SYNTAX.with_start(&entry, &starting_words()?)
            && new_entry != entry
        {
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

pub(crate) fn entry(shared: &Shared) -> Result<AutoLaunch> {
    let mut words = starting_words()?;
    words.push(AT_LOGIN.into());
    for (flag, path) in [("--data", &shared.data), ("--config", &shared.config)] {
        if let Some(path) = path {
            words.extend([flag.into(), quoted(&std::path::absolute(path)?)]);
        }
    }
    Ok(AutoLaunchBuilder::new()
        .set_app_name(NAME)
        .set_app_path(&words[0])
        .set_args(&words[1..])
        .set_windows_enable_mode(WindowsEnableMode::CurrentUser)
        .set_macos_launch_mode(MacOSLaunchMode::LaunchAgent)
        .build()?)
}

/// The library writes each word as it is: into a command line, a property list or a desktop entry.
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
