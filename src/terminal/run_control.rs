//! Keeps a session's command in step with the run's state and the rules for pausing.

use std::cell::RefCell;
use std::time::Duration;

use lendwatt_client::{Command, Order, Overview, Phase, Run, RunState};
use lendwatt_control::QUIT_WITHOUT_REPLY_AFTER;
use lendwatt_engine::{Work, until};
use lendwatt_pausing::{Activity, Verdict, WatchedGpus, Watcher};
use tokio::sync::watch;

/// Saving takes milliseconds, unless the disk hangs.
const TIME_TO_SAVE: Duration = Duration::from_secs(20);

pub struct RunControl<'a, W: Work> {
    pub run: &'a Run<'a, W>,
    commands: watch::Sender<Command>,
    state: watch::Sender<RunState>,
    verdict: RefCell<Verdict>,
    activity: watch::Sender<Activity>,
}

impl<'a, W: Work> RunControl<'a, W> {
    pub fn new(
        run: &'a Run<'a, W>,
        commands: watch::Sender<Command>,
        state: RunState,
        verdict: Verdict,
    ) -> Self {
        let control = Self {
            run,
            commands,
            state: watch::Sender::new(state),
            verdict: RefCell::new(verdict),
            activity: watch::Sender::default(),
        };
        control.command_session();
        control
    }

    pub fn state(&self) -> RunState {
        *self.state.borrow()
    }

    pub fn obey(&self, order: Order) {
        if order == Order::TryNow {
            self.run.try_now();
        }
        self.enter(self.state().after(order));
    }

    /// For a worker, whose app has the run's state. Nothing calls back one that is leaving.
    pub fn enter(&self, state: RunState) {
        if self.state() != RunState::Leaving {
            self.state.send_replace(state);
            self.command_session();
        }
    }

    pub fn take_verdict(&self, verdict: Verdict) {
        self.verdict.replace(verdict);
        self.command_session();
    }

    /// It never returns. A worker has no watcher, since its app tells it each verdict.
    pub async fn follow_rules(&self, watcher: Option<Watcher>, mut gpus: watch::Receiver<WatchedGpus>) {
        let Some(mut watcher) = watcher else { return std::future::pending().await };
        let mut activity = self.activity.subscribe();
        loop {
            watcher.set_activity(*activity.borrow_and_update());
            tokio::select! {
                Ok(()) = activity.changed() => {}
                verdict = watcher.next() => self.take_verdict(verdict),
                Ok(()) = gpus.changed() => watcher.set_gpus(gpus.borrow().list().to_vec()),
            }
        }
    }

    /// Notes what the run is doing, and adds the notices of the rules.
    pub fn note_status(&self, overview: &mut Overview) {
        let is_working = self.state().is_working() && overview.state != Phase::Stopped;
        self.activity.send_replace(Activity::of(is_working, overview.rate));
        if !matches!(overview.state, Phase::Paused | Phase::Stopped) {
            overview.notices.extend(self.verdict.borrow().notices.iter().cloned());
        }
    }

    pub async fn too_slow_to_leave(&self) {
        until(&self.state, |&state| state == RunState::Leaving).await;
        tokio::time::sleep(TIME_TO_SAVE).await;
    }

    /// Returns if the run is leaving, and only a slow server still keeps it.
    pub async fn kept_by_server(&self) {
        until(&self.state, |&state| state == RunState::Leaving).await;
        tokio::time::sleep(QUIT_WITHOUT_REPLY_AFTER).await;
        self.run.stopped().await;
        if !self.run.is_awaiting_reply() {
            std::future::pending().await
        }
    }

    fn command_session(&self) {
        let state = self.state();
        let reason = self.verdict.borrow().pause.clone().filter(|_| state.is_working());
        self.commands.send_replace(state.command(reason.is_some()));
        self.run.pause_reason.replace(reason);
    }
}
