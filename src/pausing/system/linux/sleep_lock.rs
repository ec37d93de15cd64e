//! Holds off sleep, and not the screen saver.
//!
//! logind's lock on idling, which libraries take for this, keeps the screen on under KDE and is ignored by GNOME.

use zbus::zvariant::OwnedFd;

use super::bus::{Bus, GNOME, KDE, LOGIND};
use crate::system::{APP_NAME, AWAKE_REASON};

const GNOME_SUSPEND: u32 = 4;
const KDE_INTERRUPT_SESSION: u32 = 1;
const NO_WINDOW: u32 = 0;

/// A desktop lets go when the connection closes, and logind when the file does. So a crash lets go too.
pub enum SleepLock {
    Desktop { _connection: Bus },
    Logind { _file: OwnedFd },
}

impl SleepLock {
    pub fn take() -> Option<Self> {
        let mut session = Bus::session();
        let cookie: Option<u32> =
            session.call(&GNOME, "Inhibit", &(APP_NAME, NO_WINDOW, AWAKE_REASON, GNOME_SUSPEND)).or_else(
                || session.call(&KDE, "AddInhibition", &(KDE_INTERRUPT_SESSION, APP_NAME, AWAKE_REASON)),
            );
        if cookie.is_some() {
            return Some(Self::Desktop { _connection: session });
        }
        let file = Bus::system().call(&LOGIND, "Inhibit", &("sleep", APP_NAME, AWAKE_REASON, "block"))?;
        Some(Self::Logind { _file: file })
    }
}
