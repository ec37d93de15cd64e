//! The tray icon, which shows the state and the rate.

#[cfg(not(target_os = "linux"))]
mod event_loop;
mod picture;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::watch;
use tray_icon::menu::{Menu, MenuEvent, MenuItem, PredefinedMenuItem};
use tray_icon::{TrayIcon, TrayIconBuilder};

use crate::shown::Shown;
use crate::wish::Wish;

const INTERVAL: Duration = Duration::from_millis(500);
/// Windows cuts a tooltip at 127.
const MAX_CHARS: usize = 100;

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
pub fn show(shown: watch::Receiver<Shown>, on_choice: impl Fn(Choice) + Send + Sync + 'static) -> Result<()> {
    MenuEvent::set_event_handler(Some(Arc::new(move |event: MenuEvent| {
        CHOICES.iter().filter(|(name, _)| event.id == *name).for_each(|&(_, choice)| on_choice(choice));
    })));
    cfg_select! {
        target_os = "linux" => {
            let mut tray = Tray::new(shown)?;
            while tray.refresh() {
                std::thread::sleep(INTERVAL);
            }
            Ok(())
        }
        _ => { event_loop::run(shown) }
    }
}

struct Tray {
    shown: watch::Receiver<Shown>,
    icon: TrayIcon,
    heading: MenuItem,
    items: [MenuItem; 4],
    drawn: Option<(String, picture::Look)>,
}

impl Tray {
    fn new(shown: watch::Receiver<Shown>) -> Result<Self> {
        let (heading, items) = (
            MenuItem::new("Lendwatt", false, None),
            CHOICES.map(|(name, _)| MenuItem::with_id(name, name, true, None)),
        );
        let [pause, resume, open, quit] = &items;
        let menu = Menu::with_items(&[
            &heading,
            &PredefinedMenuItem::separator(),
            pause,
            resume,
            open,
            &PredefinedMenuItem::separator(),
            quit,
        ])?;
        let icon = TrayIconBuilder::new()
            .with_id("lendwatt")
            .with_menu(Box::new(menu))
            .with_icon(picture::icon(picture::Look::Idle))
            .build()?;
        Ok(Self { shown, icon, heading, items, drawn: None })
    }

    /// Returns whether the app is still running.
    fn refresh(&mut self) -> bool {
        let (text, look, wish) = {
            let Shown { status, wanted, error, .. } = &*self.shown.borrow();
            let is_working = status["rate"].as_f64() > Some(0.0);
            let message = error.as_deref().or(status["message"].as_str()).unwrap_or_default();
            let rate = status["figures"][0].as_str().filter(|_| is_working).map(|rate| format!("{rate}. "));
            let look = match wanted.wish {
                Wish::Stop => picture::Look::Idle,
                _ if is_working => picture::Look::Working,
                _ => picture::Look::Paused,
            };
            (
                String::from_iter((rate.unwrap_or_default() + message).chars().take(MAX_CHARS)),
                look,
                wanted.wish,
            )
        };
        if self.drawn.as_ref().is_none_or(|(_, drawn)| *drawn != look) {
            let _ = self.icon.set_icon(Some(picture::icon(look)));
        }
        if self.drawn.as_ref().is_none_or(|(drawn, _)| *drawn != text) {
            // In a menu, one ampersand would underline a letter. Some trays read a tooltip as markup.
            self.heading.set_text(text.replace('&', "&&"));
            let _ = self.icon.set_tooltip(Some(format!("Lendwatt: {}", text.replace(['<', '>'], " "))));
            self.items[0].set_enabled(matches!(wish, Wish::Run | Wish::Finish));
            self.items[1].set_enabled(wish == Wish::Pause);
        }
        self.drawn = Some((text, look));
        self.shown.has_changed().is_ok()
    }
}
