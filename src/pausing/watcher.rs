//! Applies the rules to this computer, again and again, on a thread of its own, and keeps it awake.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::Result;
use lendwatt_devices::Choice;
use tokio::sync::watch;

use crate::awake::{AwakeRule, KeepAwake};
use crate::rules::{self, Rules};
use crate::this_machine::ThisMachine;
use crate::{Activity, Defaults, Gpu, PauseOptions, Verdict, WatchedGpus, awake};

/// A GPU's load must be seen twice, and the pause must still begin within two seconds.
const INTERVAL_AT_WORK: Duration = Duration::from_millis(500);
const INTERVAL_WHILE_PAUSED: Duration = Duration::from_millis(1500);
const PATIENCE: Duration = Duration::from_secs(1);
/// A driver may be slow to load, and a refusal ends the run.
const PATIENCE_IN_CHECK: Duration = Duration::from_secs(10);

impl PauseOptions {
    /// Fails if this machine cannot honour an option that the user has given. Returns the GPUs to watch.
    pub async fn check(&self, choice: &Choice, defaults: Defaults) -> Result<WatchedGpus> {
        let options = self.clone();
        let choice = choice.clone();
        let check = move || {
            let gpus = if options.watches_gpus(defaults) {
                WatchedGpus::of(&choice)
            } else {
                WatchedGpus::default()
            };
            let mut machine = ThisMachine::new(options.programs(), gpus.list(), PATIENCE_IN_CHECK);
            rules::check(&options, &mut machine)?;
            awake::check(&options, PATIENCE_IN_CHECK)?;
            Ok(gpus)
        };
        tokio::task::spawn_blocking(check).await?
    }
}

/// It watches until it is dropped.
pub struct Watcher {
    verdicts: watch::Receiver<Option<Verdict>>,
    new_gpus: mpsc::Sender<Vec<Gpu>>,
    activity: watch::Sender<Activity>,
}

impl Watcher {
    pub fn start(options: &PauseOptions, defaults: Defaults, gpus: &[Gpu]) -> Self {
        let mut machine = ThisMachine::new(options.programs(), gpus, PATIENCE);
        let mut rules = Rules::new(options.clone(), defaults);
        let (sender, verdicts) = watch::channel(None::<Verdict>);
        let (new_gpus, gpus_to_watch) = mpsc::channel::<Vec<Gpu>>();
        let (activity, latest_activity) = watch::channel(Activity::default());
        let mut awake_rule = AwakeRule::new(options);
        std::thread::spawn(move || {
            let mut awake = KeepAwake::start();
            let mut warned = Vec::new();
            loop {
                let mut verdict = rules.apply(&mut machine);
                warn_of_new(&verdict.notices, &warned);
                warned.clone_from(&verdict.notices);

                let activity = *latest_activity.borrow();
                awake.set_wanted(awake_rule.apply(activity, &verdict, &mut machine));
                verdict.notices.extend(awake.notice());

                let interval = if verdict.pause.is_some() { INTERVAL_WHILE_PAUSED } else { INTERVAL_AT_WORK };
                if sender.borrow().as_ref() != Some(&verdict) {
                    sender.send_replace(Some(verdict));
                }
                match gpus_to_watch.recv_timeout(interval) {
                    Ok(gpus) => machine.set_gpus(&gpus),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        });
        Self { verdicts, new_gpus, activity }
    }

    /// The computer is kept awake by this.
    pub fn set_activity(&self, activity: Activity) {
        self.activity.send_replace(activity);
    }

    pub fn set_gpus(&self, gpus: Vec<Gpu>) {
        let _ = self.new_gpus.send(gpus);
    }

    /// The first verdict, and from then on the next that differs.
    pub async fn next(&mut self) -> Verdict {
        self.verdicts.changed().await.expect("its thread ends only once it is dropped");
        self.verdicts.borrow_and_update().clone().expect("only verdicts are sent")
    }
}

fn warn_of_new(notices: &[String], warned: &[String]) {
    for notice in notices.iter().filter(|notice| !warned.contains(notice)) {
        tracing::warn!("{notice}");
    }
}
