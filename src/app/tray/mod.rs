//! The tray icon, which shows the state, the rate and the counts.

#[cfg(not(target_os = "linux"))]
mod event_loop;
mod picture;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use lendwatt_client::{Phase, RunState};
use lendwatt_control::commands::not_in_effect;
use tokio::sync::watch;
use tray_icon::menu::{Menu, MenuEvent, MenuItem, PredefinedMenuItem};
use tray_icon::{TrayIcon, TrayIconBuilder};

use crate::status::Status;
use picture::Look;

const INTERVAL: Duration = Duration::from_millis(500);
/// Windows cuts a tooltip at 127.
const MAX_CHARS: usize = 100;
const NO_FIGURES: &str = "Nothing done yet";

#[derive(Clone, Copy)]
pub enum Choice {
    Pause,
    Resume,
    Open,
    Quit,
}

const CHOICES: [(&str, Choice); 4] =
    [("Pause", Choice::Pause), ("Resume", Choice::Resume), ("Open", Choice::Open), ("Quit", Choice::Quit)];

/// Returns when the app has ended, or at once if there is no tray to be had.
pub fn show(
    status: watch::Receiver<Status>,
    on_choice: impl Fn(Choice) + Send + Sync + 'static,
) -> Result<()> {
    MenuEvent::set_event_handler(Some(Arc::new(move |event: MenuEvent| {
        if let Some(&(_, choice)) = CHOICES.iter().find(|(name, _)| event.id == *name) {
            on_choice(choice);
        }
    })));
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
            heading: heading.chars().take(MAX_CHARS).collect(),
            figures: figures.join(" | "),
            run: app.run,
        }
    }
}

struct Tray {
    status: watch::Receiver<Status>,
    icon: TrayIcon,
    heading: MenuItem,
    figures: MenuItem,
    pause: MenuItem,
    resume: MenuItem,
    drawn: Option<Face>,
}

impl Tray {
    fn new(status: watch::Receiver<Status>) -> Result<Self> {
        let heading = MenuItem::new("Lendwatt", false, None);
        let figures = MenuItem::new(NO_FIGURES, false, None);
        let [pause, resume, open, quit] = CHOICES.map(|(name, _)| MenuItem::with_id(name, name, true, None));
        let menu = Menu::with_items(&[
            &heading,
            &figures,
            &PredefinedMenuItem::separator(),
            &pause,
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
        Ok(Self { status, icon, heading, figures, pause, resume, drawn: None })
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
            self.pause.set_enabled(face.run.is_working());
            self.resume.set_enabled(face.run.is_paused());
        }
        self.drawn = Some(face);
        self.status.has_changed().is_ok()
    }
}
