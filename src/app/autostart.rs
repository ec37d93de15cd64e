//! Starting the app at login, for this user alone.

use std::path::Path;

use anyhow::{Context, Result};
use auto_launch::{AutoLaunch, AutoLaunchBuilder, MacOSLaunchMode, WindowsEnableMode};
use lendwatt_console::print_report;
use lendwatt_settings::Shared;

/// It starts the app with no console.
const WINDOWS_LAUNCHER: &str = "Lendwatt App.exe";

/// `lendwatt autostart`.
pub fn run(wanted: Option<bool>, shared: &Shared) -> Result<()> {
    let entry = entry(shared)?;
    wanted.into_iter().try_for_each(|wanted| set(&entry, wanted))?;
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

pub(crate) fn entry(shared: &Shared) -> Result<AutoLaunch> {
    let program = std::env::current_exe()?;
    let launcher = Some(program.with_file_name(WINDOWS_LAUNCHER)).filter(|it| cfg!(windows) && it.exists());
    let mut words = Vec::from_iter(launcher.is_none().then(|| "app".to_owned()));
    words.push("--at-login".into());
    for (flag, path) in [("--data", &shared.data), ("--config", &shared.config)] {
        if let Some(path) = path {
            words.extend([flag.into(), quoted(&std::path::absolute(path)?)]);
        }
    }
    Ok(AutoLaunchBuilder::new()
        .set_app_name("Lendwatt")
        .set_app_path(&quoted(&launcher.unwrap_or(program)))
        .set_args(&words)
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
