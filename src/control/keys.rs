//! The keys p, r and q in a terminal.

use std::io::{IsTerminal, stdin};

use lendwatt_client::Order;

use crate::{Request, Requests};

const HINT: &str = "Press p to pause, r to resume, or q to save and quit.";

/// The terminal is put back as it was when this is dropped.
pub struct Keys(());

impl Keys {
    /// `None` unless standard input is a terminal.
    pub fn listen(requests: Requests) -> Option<Self> {
        if !stdin().is_terminal() {
            return None;
        }
        tracing::info!("{HINT}");
        std::thread::spawn(move || {
            while let Some(key) = terminal::next_key() {
                let order = match key.to_ascii_lowercase() {
                    'p' => Order::Pause,
                    'r' => Order::Resume,
                    'q' => Order::Leave,
                    _ => continue,
                };
                let _ = requests.send(Request::Order(order));
            }
        });
        Some(Self(()))
    }
}

impl Drop for Keys {
    fn drop(&mut self) {
        #[cfg(unix)]
        terminal::restore();
    }
}

#[cfg(windows)]
mod terminal {
    pub fn next_key() -> Option<char> {
        console::Term::stderr().read_char().ok()
    }
}

/// Libraries offer only raw mode, which would take Ctrl-C and the output's line ends too.
#[cfg(unix)]
mod terminal {
    use std::io::stdin;
    use std::sync::Mutex;
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::termios::{LocalModes, OptionalActions, Termios, tcgetattr, tcgetpgrp, tcsetattr};

    const CHECK_INTERVAL: Duration = Duration::from_millis(500);

    enum Modes {
        Untouched,
        ChangedFrom(Termios),
        Restored,
    }

    static MODES: Mutex<Modes> = Mutex::new(Modes::Untouched);

    /// A job in the background would be stopped if it touched the terminal.
    fn is_in_foreground() -> bool {
        tcgetpgrp(stdin()) == Ok(rustix::process::getpgrp())
    }

    /// `None` once there will be no more.
    pub fn next_key() -> Option<char> {
        loop {
            if !is_in_foreground() {
                std::thread::sleep(CHECK_INTERVAL);
                continue;
            }
            // Each time, since a shell puts its own modes back after Ctrl-Z.
            take_keys_at_once()?;
            let input = stdin();
            let mut key = [0];
            let timeout = Timespec::try_from(CHECK_INTERVAL).ok();
            if poll(&mut [PollFd::new(&input, PollFlags::IN)], timeout.as_ref()) == Ok(1)
                && is_in_foreground()
            {
                return (rustix::io::read(input, &mut key) == Ok(1)).then(|| key[0].into());
            }
        }
    }

    fn take_keys_at_once() -> Option<()> {
        let mut kept = MODES.lock().ok()?;
        let mut modes = tcgetattr(stdin()).ok()?;
        match *kept {
            Modes::Untouched => *kept = Modes::ChangedFrom(modes.clone()),
            Modes::ChangedFrom(_) => {}
            Modes::Restored => return None,
        }
        modes.local_modes -= LocalModes::ICANON | LocalModes::ECHO;
        tcsetattr(stdin(), OptionalActions::Now, &modes).ok()
    }

    pub fn restore() {
        if let Ok(mut kept) = MODES.lock()
            && let Modes::ChangedFrom(modes) = std::mem::replace(&mut *kept, Modes::Restored)
            && is_in_foreground()
        {
            let _ = tcsetattr(stdin(), OptionalActions::Now, &modes);
        }
    }
}
