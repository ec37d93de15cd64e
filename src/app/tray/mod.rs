//! The tray icon, which shows the state, the rate and the counts.

#[cfg(not(target_os = "linux"))]
mod event_loop;
mod picture;
#[cfg(target_os = "macos")]
mod reopen;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use lendwatt_client::{Order, Phase, RunState};
use lendwatt_control::Request;
use lendwatt_control::commands::not_in_effect;
use lendwatt_control::timed_pause::PauseLength;
use tokio::sync::watch;
use tray_icon::menu::{Menu, MenuEvent, MenuItem, PredefinedMenuItem};
use tray_icon::{MouseButton, TrayIcon, TrayIconBuilder, TrayIconEvent};

use crate::status::Status;
use picture::Look;

const INTERVAL: Duration = Duration::from_millis(500);
/// Windows cuts a tooltip at 127.
const MAX_CHARS: usize = 100;
const NO_FIGURES: &str = "Nothing done yet";

#[derive(Clone, Copy)]
pub enum Choice {
    Ask(Request),
    Open,
}

const CHOICES: [(&str, Choice); 6] = [
    ("Pause", Choice::Ask(Request::Order(Order::Pause))),
    ("Pause for 1 hour", Choice::Ask(Request::Pause(PauseLength::HOUR))),
    ("Pause until tomorrow", Choice::Ask(Request::Pause(PauseLength::UntilTomorrow))),
    ("Resume", Choice::Ask(Request::Order(Order::Resume))),
    ("Open", Choice::Open),
    ("Quit", Choice::Ask(Request::Order(Order::Leave))),
];

/// Returns when the app has ended, or at once if there is no tray to be had.
pub fn show(
    status: watch::Receiver<Status>,
    on_choice: impl Fn(Choice) + Send + Sync + 'static,
) -> Result<()> {
    let on_choice = Arc::new(on_choice);
    let on_menu = on_choice.clone();
    MenuEvent::set_event_handler(Some(Arc::new(move |event: MenuEvent| {
        if let Some(&(_, choice)) = CHOICES.iter().find(|(name, _)| event.id == *name) {
            on_menu(choice);
        }
    })));
    // With no handler, these would be queued for ever. On Windows and macOS a left click opens the menu.
    let on_click = on_choice.clone();
    TrayIconEvent::set_event_handler(Some(move |event| {
        if cfg!(target_os = "linux")
            && matches!(event, TrayIconEvent::Click { button: MouseButton::Left, .. })
        {
            on_click(Choice::Open);
        }
    }));
    #[cfg(target_os = "macos")]
    reopen::set_action(move || on_choice(Choice::Open));
    cfg_select! {
        target_os = "linux" => {
            let mut tray = Tray::new(status)?;
            while tray.refresh() {
                std::thread::sleep(INTERVAL);
            }
            Ok(())
        }
        _ => { event_loop::run(status) }
    }
}

/// All that is drawn.
#[derive(PartialEq)]
struct Face {
    look: Look,
    heading: String,
    /// What has been done.
    figures: String,
    run: RunState,
    is_pause_timed: bool,
}

impl Face {
    fn of(Status { work, app }: &Status) -> Self {
        let is_working = work.rate > 0.0;
        let trouble = app.error.clone().or_else(|| app.settings_problems.first().map(not_in_effect));
        let message = trouble.unwrap_or_else(|| work.message.clone());
        let (heading, figures) = match app.figures.split_first() {
            Some((rate, figures)) if is_working => (format!("{rate}. {message}"), figures),
            _ => (message, &app.figures[..]),
        };
        let look = match work.phase {
            Phase::Idle | Phase::Stopped => Look::Idle,
            _ if is_working => Look::Working,
            _ => Look::Paused,
        };
        Self {
            look,
            heading: shortened(heading),
            figures: figures.join(" | "),
            run: app.run,
            is_pause_timed: app.paused_until.is_some(),
        }
    }
}

/// Cut after a whole word, if it has one that fits.
fn shortened(text: String) -> String {
    if text.chars().count() <= MAX_CHARS {
        return text;
    }
    let start = String::from_iter(text.chars().take(MAX_CHARS - 1));
    format!("{}…", start.rsplit_once(' ').map_or(start.as_str(), |(words, _)| words))
}

struct Tray {
    status: watch::Receiver<Status>,
    icon: TrayIcon,
    heading: MenuItem,
    figures: MenuItem,
    pause: MenuItem,
    timed_pauses: [MenuItem; 2],
    resume: MenuItem,
    drawn: Option<Face>,
}

impl Tray {
    fn new(status: watch::Receiver<Status>) -> Result<Self> {
        let heading = MenuItem::new("Lendwatt", false, None);
        let figures = MenuItem::new(NO_FIGURES, false, None);
        let [pause, for_an_hour, until_tomorrow, resume, open, quit] =
            CHOICES.map(|(name, _)| MenuItem::with_id(name, name, true, None));
        let menu = Menu::with_items(&[
            &heading,
            &figures,
            &PredefinedMenuItem::separator(),
            &pause,
            &for_an_hour,
            &until_tomorrow,
            &resume,
            &open,
            &PredefinedMenuItem::separator(),
            &quit,
        ])?;
        let icon = TrayIconBuilder::new()
            .with_id("lendwatt")
            .with_menu(Box::new(menu))
            .with_icon(picture::icon(Look::Idle))
            .build()?;
        let timed_pauses = [for_an_hour, until_tomorrow];
        Ok(Self { status, icon, heading, figures, pause, timed_pauses, resume, drawn: None })
    }

    /// Returns whether the app is still running.
    fn refresh(&mut self) -> bool {
        let face = Face::of(&self.status.borrow());
        if self.drawn.as_ref().is_none_or(|drawn| drawn.look != face.look) {
            let _ = self.icon.set_icon(Some(picture::icon(face.look)));
        }
        if self.drawn.as_ref() != Some(&face) {
            // In a menu, one ampersand would underline a letter. Some trays read a tooltip as markup.
            self.heading.set_text(face.heading.replace('&', "&&"));
            self.figures.set_text(if face.figures.is_empty() { NO_FIGURES } else { &face.figures });
            let _ =
                self.icon.set_tooltip(Some(format!("Lendwatt: {}", face.heading.replace(['<', '>'], " "))));
            self.pause.set_enabled(face.run.is_working() || face.is_pause_timed);
            for item in &self.timed_pauses {
                item.set_enabled(!face.run.has_ended());
            }
            self.resume.set_enabled(face.run.is_paused());
        }
        self.drawn = Some(face);
        self.status.has_changed().is_ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_heading_ends_with_a_whole_word() {
        let fits = "é".repeat(MAX_CHARS);
        assert_eq!(shortened(fits.clone()), fits);
        assert_eq!(shortened(format!("Paused for {fits}")), "Paused for…");
        assert_eq!(shortened(fits.repeat(2)).chars().count(), MAX_CHARS);
    }
}
