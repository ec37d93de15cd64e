//! Keeps the computer from going to sleep while a run works on mains power. The screen is left alone.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use lendwatt_settings::Refusal;

use crate::sensor::Sensor;
use crate::system::SleepLock;
use crate::this_machine::battery_sensor;
use crate::{PauseOptions, rules};

const NOTICE: &str = "Keeping this computer awake while it works. The screen can still turn off.";
const INTERVAL: Duration = Duration::from_secs(1);
/// At login, the desktop may not be ready to be asked.
const RETRY_AFTER: Duration = Duration::from_secs(30);
/// A night's run outlasts a short outage of its server, but a long one is no reason to stay awake.
const LONGEST_WAIT: Duration = Duration::from_secs(10 * 60);

/// It lets go when it is dropped.
pub struct KeepAwake {
    /// `None` if the user has turned it off.
    wishes: Option<Sender<bool>>,
    is_wanted: Cell<bool>,
    /// When the run last computed, or else began or went on.
    active_at: Cell<Instant>,
    is_held: Arc<AtomicBool>,
}

impl KeepAwake {
    pub fn new(options: &PauseOptions) -> Self {
        let is_held = Arc::new(AtomicBool::new(false));
        let wishes = options.keep_awake.unwrap_or(true).then(|| {
            let (sender, wishes) = mpsc::channel();
            let is_held = is_held.clone();
            // Windows ties the lock to the thread that took it.
            std::thread::spawn(move || hold_as_wished(&wishes, &is_held));
            sender
        });
        Self { wishes, is_wanted: Cell::new(false), active_at: Cell::new(Instant::now()), is_held }
    }

    /// A run that is not paused or stopped `is_on`, even while it waits for work.
    pub fn follow(&self, is_on: bool, is_computing: bool) {
        if is_computing || !is_on {
            self.active_at.set(Instant::now());
        }
        let is_wanted = is_on && self.active_at.get().elapsed() < LONGEST_WAIT;
        if self.is_wanted.replace(is_wanted) != is_wanted
            && let Some(wishes) = &self.wishes
        {
            let _ = wishes.send(is_wanted);
        }
    }

    /// What to tell the user, while it is so.
    pub fn notice(&self) -> Option<String> {
        (self.is_wanted.get() && self.is_held.load(Ordering::Relaxed)).then(|| NOTICE.into())
    }
}

fn hold_as_wished(wishes: &Receiver<bool>, is_held: &AtomicBool) {
    let mut battery = battery_sensor();
    let mut is_wanted = false;
    let mut lock = None;
    let mut refused_at: Option<Instant> = None;
    let mut has_said_so = false;
    loop {
        match wishes.recv_timeout(if is_wanted { INTERVAL } else { Duration::MAX }) {
            Ok(wish) => is_wanted = wish,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        if !is_wanted || battery.read(INTERVAL) == Ok(true) {
            lock = None;
        } else if lock.is_none() && refused_at.is_none_or(|at| at.elapsed() >= RETRY_AFTER) {
            lock = SleepLock::take();
            refused_at = lock.is_none().then(Instant::now);
        }
        if lock.is_some() && !has_said_so {
            tracing::info!("{NOTICE}");
            has_said_so = true;
        }
        is_held.store(lock.is_some(), Ordering::Relaxed);
    }
}

/// Refuses only if the user has asked for it.
pub fn check(options: &PauseOptions, patience: Duration) -> Result<(), Refusal> {
    let mut trial = Sensor::new(|| || SleepLock::take().map(drop));
    if options.keep_awake == Some(true) && trial.read(patience).is_err() {
        return Err(rules::refusal("keep-awake", "this system does not let Lendwatt keep it awake"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_wanted_at_work_and_through_a_short_wait_but_not_in_a_pause_or_a_long_wait() {
        let (sender, wishes) = mpsc::channel();
        let turned_off = PauseOptions { keep_awake: Some(false), ..PauseOptions::default() };
        let awake = KeepAwake { wishes: Some(sender), ..KeepAwake::new(&turned_off) };
        let wish_after = |is_on, is_computing| {
            awake.follow(is_on, is_computing);
            wishes.try_recv().ok()
        };
        assert_eq!(wish_after(true, true), Some(true));
        assert_eq!(wish_after(true, false), None);
        assert_eq!(wish_after(false, false), Some(false));
        assert_eq!(wish_after(true, false), Some(true));
        // Some clocks begin when the machine starts.
        if let Some(long_ago) = Instant::now().checked_sub(LONGEST_WAIT) {
            awake.active_at.set(long_ago);
            assert_eq!(wish_after(true, false), Some(false));
            assert_eq!(wish_after(true, true), Some(true));
        }
    }
}
