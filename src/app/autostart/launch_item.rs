//! The entry of Windows or macOS, which the library keeps: a value in the registry, or a launch agent.

use auto_launch::{AutoLaunch, AutoLaunchBuilder, MacOSLaunchMode, Result, WindowsEnableMode};

use super::NAME;

/// launchd throttles any other kind of job, as it does no app that is double-clicked.
const UNTHROTTLED: &str = "<key>ProcessType</key><string>Interactive</string>";

pub fn is_on(words: &[String]) -> Result<bool> {
    item(words)?.is_enabled()
}

pub fn set(words: &[String], is_wanted: bool) -> Result<()> {
    let item = item(words)?;
    if is_wanted { item.enable() } else { item.disable() }
}

fn item(words: &[String]) -> Result<AutoLaunch> {
    AutoLaunchBuilder::new()
        .set_app_name(NAME)
        .set_app_path(&words[0])
        .set_args(&words[1..])
        .set_windows_enable_mode(WindowsEnableMode::CurrentUser)
        .set_macos_launch_mode(MacOSLaunchMode::LaunchAgent)
        .set_agent_extra_config(UNTHROTTLED)
        .build()
}
