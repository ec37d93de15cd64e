//! Each operating system is asked in its own way, through the same few items. An answer of `None` means that it does
//! not tell. Any of them may hang, so each is asked through a `Sensor`.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(not(target_os = "linux"))]
mod portable;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(target_os = "macos")]
pub use macos::*;
#[cfg(not(target_os = "linux"))]
pub use portable::*;
#[cfg(windows)]
pub use windows::*;

/// A desktop Mac has a record of a battery, which is `Empty` for ever. So only `Discharging` counts.
#[cfg(unix)]
fn is_discharging() -> Option<bool> {
    let batteries = starship_battery::Manager::new().and_then(|manager| manager.batteries()).ok()?;
    Some(batteries.flatten().any(|battery| battery.state() == starship_battery::State::Discharging))
}

const APP_NAME: &str = "Lendwatt";
/// Why the computer is kept awake, for the system's list of such programs.
const AWAKE_REASON: &str = "Searching";
