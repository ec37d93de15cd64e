//! The desktop's notifications.

use std::io::{IsTerminal, stderr};
use std::sync::mpsc;
use std::time::Duration;

use lendwatt_terminal::alerts::Alert;
use notify_rust::{Notification, Timeout};

/// A desktop may start its notification service only when it is first called, or hang.
const TIME_TO_SHOW: Duration = Duration::from_secs(5);
/// As in `packaging/macos/Info.plist`.
#[cfg(target_os = "macos")]
const BUNDLE_IDENTIFIER: &str = "local.lendwatt.app";

pub fn tell(alert: &Alert) {
    let title = match alert {
        Alert::Found(_) => "Lendwatt has made a find",
        Alert::Stopped(_) => "Lendwatt has stopped working",
    };
    show(title, alert.text());
}

/// On Windows, the launcher shows the error.
pub fn tell_of_failed_start(error: &anyhow::Error) {
    if !cfg!(windows) {
        tell_without_terminal("Lendwatt could not start", &format!("{error:#}"));
    }
}

/// For a line of the log that a user who has double-clicked would never see. The program may end right after it.
pub fn tell_without_terminal(title: &'static str, text: &str) {
    if !stderr().is_terminal() {
        let _ = show(title, text).recv_timeout(TIME_TO_SHOW);
    }
}

/// It returns at once. The channel closes when the desktop has answered.
fn show(title: &'static str, text: &str) -> mpsc::Receiver<()> {
    let text = as_plain_text(text);
    let (is_showing, has_shown) = mpsc::channel();
    std::thread::spawn(move || {
        // With none named, the library would have macOS ask the user to pick a program. Only the first call counts.
        #[cfg(target_os = "macos")]
        let _ = notify_rust::set_application(BUNDLE_IDENTIFIER);
        // Its reader may be away for hours.
        let shown =
            Notification::new().appname("Lendwatt").summary(title).body(&text).timeout(Timeout::Never).show();
        drop(is_showing);
        match shown {
            // GNOME may withdraw a notification when its sender leaves the bus.
            #[cfg(target_os = "linux")]
            Ok(notification) => notification.on_close(|| {}),
            #[cfg(not(target_os = "linux"))]
            Ok(_) => {}
            Err(why) => tracing::warn!("A notification could not be shown: {why}."),
        }
    });
    has_shown
}

/// Linux's desktops read a notification as markup, and a server's words may be in it.
fn as_plain_text(text: &str) -> String {
    if cfg!(target_os = "linux") {
        text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
    } else {
        text.into()
    }
}
