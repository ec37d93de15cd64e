//! Whether a program holds off the screen saver. Each tells one of several places, so all are asked.
//!
//! Lendwatt's own lock is on sleep alone, which none of these questions is about.

use super::bus::{Bus, GNOME, KDE, LOGIND, XFCE};
use super::x11::{Display, Session};

const GNOME_IDLE: u32 = 8;
const KDE_SCREEN: u32 = 4;

/// What it holds off, who holds it, why, in what mode, and the holder's user and process.
type LogindLock = (String, String, String, String, u32, u32);

pub fn screen_kept_on_sensor() -> impl FnMut() -> Option<bool> {
    let mut display = Display::default();
    let mut session = Bus::session();
    let mut system = Bus::system();
    move || {
        let by_desktop = session
            .call(&GNOME, "IsInhibited", &GNOME_IDLE)
            .or_else(|| session.call(&KDE, "HasInhibition", &KDE_SCREEN))
            // KDE has this too, but there it is about sleep.
            .or_else(|| session.call(&XFCE, "HasInhibit", &()));
        let locks: Option<Vec<LogindLock>> = system.call(&LOGIND, "ListInhibitors", &());
        let by_logind = locks.map(|locks| locks.iter().any(is_for_screen));
        let by_x11 = display.ask(Session::is_screen_saver_suspended);
        // A system with no desktop has logind too, so that alone does not make a "no".
        [by_desktop, by_x11, by_logind.filter(|&is_held| is_held || is_wayland())].into_iter().flatten().max()
    }
}

fn is_wayland() -> bool {
    std::env::var_os("WAYLAND_DISPLAY").is_some()
}

/// One that holds off shutting down too is a job's, such as a backup under `systemd-inhibit`.
fn is_for_screen((what, _, _, mode, ..): &LogindLock) -> bool {
    let holds_off = |wanted| what.split(':').any(|it| it == wanted);
    mode.starts_with("block") && holds_off("idle") && !holds_off("shutdown")
}
