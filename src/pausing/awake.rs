//! Keeps the computer from going to sleep while a run works on mains power. The screen is left alone.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use lendwatt_settings::Refusal;

use crate::machine::Machine;
use crate::sensor::Sensor;
use crate::system::SleepLock;
use crate::{PauseOptions, Verdict, rules};

const NOTICE: &str = "Keeping this computer awake while it works. The screen can still turn off.";
/// At login, the desktop may not be ready to be asked.
const RETRY_AFTER: Duration = Duration::from_secs(30);
/// A night's run outlasts a short outage of its server, but a long one is no reason to stay awake.
const LONGEST_WAIT: Duration = Duration::from_secs(10 * 60);

/// What a run is doing, the rules for pausing aside.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Activity {
    /// Its user has paused it, or it has stopped.
    #[default]
    Off,
    Waiting,
    Computing,
}

impl Activity {
    pub fn of(is_working: bool, rate: f64) -> Self {
        match (is_working, rate > 0.0) {
            (false, _) => Self::Off,
            (true, false) => Self::Waiting,
            (true, true) => Self::Computing,
        }
    }
}

/// Whether the computer should be kept awake.
pub struct AwakeRule {
    is_on: bool,
    /// Otherwise the battery causes a pause, and need not be asked again.
    works_on_battery: bool,
    /// When the run last computed, or else began or went on.
    active_at: Duration,
}

impl AwakeRule {
    pub fn new(options: &PauseOptions) -> Self {
        Self {
            is_on: options.keep_awake.unwrap_or(true),
            works_on_battery: options.pause_on_battery == Some(false),
            active_at: Duration::ZERO,
        }
    }

    pub fn apply(&mut self, activity: Activity, verdict: &Verdict, machine: &mut impl Machine) -> bool {
        let now = machine.elapsed();
        let is_working = activity != Activity::Off && verdict.pause.is_none();
        if activity == Activity::Computing || !is_working {
            self.active_at = now;
        }
        let is_active = self.is_on && is_working && now - self.active_at < LONGEST_WAIT;
        is_active && !(self.works_on_battery && machine.is_on_battery() == Ok(true))
    }
}

/// It lets go when it is dropped.
pub struct KeepAwake {
    wishes: Sender<bool>,
    is_wanted: bool,
    is_held: Arc<AtomicBool>,
}

impl KeepAwake {
    pub fn start() -> Self {
        let (sender, wishes) = mpsc::channel();
        let is_held = Arc::new(AtomicBool::new(false));
        let for_thread = is_held.clone();
        // A desktop may be slow to answer, and Windows ties the lock to the thread that took it.
        std::thread::spawn(move || hold_as_wished(&wishes, &for_thread));
        Self { wishes: sender, is_wanted: false, is_held }
    }

    pub fn set_wanted(&mut self, is_wanted: bool) {
        if is_wanted != self.is_wanted {
            self.is_wanted = is_wanted;
            let _ = self.wishes.send(is_wanted);
        }
    }

    /// What to tell the user, while it is so.
    pub fn notice(&self) -> Option<String> {
        (self.is_wanted && self.is_held.load(Ordering::Relaxed)).then(|| NOTICE.into())
    }
}

fn hold_as_wished(wishes: &Receiver<bool>, is_held: &AtomicBool) {
    let mut is_wanted = false;
    let mut lock = None;
    let mut has_said_so = false;
    loop {
        match wishes.recv_timeout(if is_wanted && lock.is_none() { RETRY_AFTER } else { Duration::MAX }) {
            Ok(wish) => is_wanted = wish,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        lock = if is_wanted { lock.or_else(SleepLock::take) } else { None };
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
