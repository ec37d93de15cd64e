//! The rules by which the app keeps a worker process doing what the user wants.
//!
//! They touch no process, file or clock. The caller tells them what has happened, and does what
//! [`Supervisor::next_actions`] returns.

mod setback;
mod worker;

use std::time::Duration;

use lendwatt_client::{Order, Overview, Phase, Proof, RunState};
use lendwatt_control::QUIT_WITHOUT_REPLY_AFTER;
use lendwatt_control::link::WorkerFailure;
use lendwatt_settings::Problem;

use setback::{Cause, Setback};
use worker::Worker;
pub use worker::WorkerId;

/// After this much of a pause the worker ends, which frees the GPU and the driver's memory.
const END_PAUSED_AFTER: Duration = Duration::from_secs(3);
/// A worker that is leaving holds the fields that the next should resume. It is waited for, but its server is not.
const REPLACE_WITHOUT_REPLY_AFTER: Duration = Duration::from_millis(500);
/// Logging off sends SIGTERM to the app too, and perhaps a moment after its worker.
const TIME_FOR_LOG_OFF: Duration = Duration::from_secs(2);
/// A worker that lasts this long has worked, even where a result takes days.
const STEADY_TIME: Duration = Duration::from_secs(10 * 60);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Launch(WorkerId, RunState),
    Tell(WorkerId, RunState),
    TryNow(WorkerId),
    Kill(WorkerId),
}

/// What the rules for pausing say.
#[derive(Clone, Debug, PartialEq)]
pub enum Ruling {
    /// They have not yet been applied, so no work may begin.
    Awaited,
    Work,
    /// With the reason.
    Pause(String),
}

/// How a worker's process has ended.
#[derive(Debug)]
pub enum Exit {
    Clean,
    /// From outside, as by a system monitor.
    Terminated,
    /// With the system's words for it.
    Crashed(String),
}

pub struct Supervisor {
    state: RunState,
    /// What the next app is to go on with. Only the user changes it.
    state_to_save: RunState,
    /// The user has neither started this run nor changed it since the app began, and may not be there to see it fail.
    is_unattended: bool,
    /// The system may end the workers as soon as the app has ended.
    is_logging_off: bool,
    proof: Proof,
    /// Oldest first. All but the last have been told to end, and may be delivering their results.
    workers: Vec<Worker>,
    next_id: WorkerId,
    setback: Option<Setback>,
    /// With no result between them.
    setbacks_in_a_row: u32,
    /// Why the work has stopped by itself, until the user has been told.
    news_of_stop: Option<String>,
    /// They know of a failure that is being retried, and the work has not been steady since.
    is_failure_known: bool,
    now: Duration,
    paused_at: Duration,
    ruling: Ruling,
    /// When a rule began to pause the work.
    held_at: Option<Duration>,
    /// No worker has yet begun with these settings. One is started even in a pause by rule, to find their faults now.
    is_untried: bool,
    /// By the newest worker's latest status. Until there is one, it may have.
    has_work_in_hand: bool,
    terminated_at: Option<Duration>,
    actions: Vec<Action>,
}

/// What the user does.
impl Supervisor {
    /// Goes on with a run as it was left.
    pub fn new(state: RunState) -> Self {
        Self {
            state,
            state_to_save: state,
            is_unattended: true,
            is_logging_off: false,
            proof: Proof::None,
            workers: Vec::new(),
            next_id: WorkerId::default(),
            setback: None,
            setbacks_in_a_row: 0,
            news_of_stop: None,
            is_failure_known: false,
            now: Duration::ZERO,
            paused_at: Duration::ZERO,
            ruling: Ruling::Work,
            held_at: None,
            is_untried: true,
            has_work_in_hand: true,
            terminated_at: None,
            actions: Vec::new(),
        }
    }

    /// Begins a new run.
    pub fn start(&mut self) {
        if self.state != RunState::Leaving {
            self.choose(RunState::Running);
            self.replace_worker();
        }
    }

    pub fn obey(&mut self, order: Order) {
        let next = self.state.after(order);
        if next != self.state || matches!(order, Order::Resume | Order::TryNow) {
            self.setback = None;
        }
        if next != self.state {
            self.choose(next);
        }
        if order == Order::TryNow {
            self.actions.extend(self.workers.iter().map(|worker| Action::TryNow(worker.id)));
        }
    }

    /// The run goes on in a new worker, for which the old one's failures say nothing.
    pub fn replace_worker(&mut self) {
        self.is_unattended = false;
        self.is_untried = true;
        self.has_work_in_hand = true;
        self.setback = None;
        self.setbacks_in_a_row = 0;
        self.is_failure_known = false;
        self.tell_all(RunState::Leaving);
    }

    /// The user has left the run as it is, for the next login.
    pub fn log_off(&mut self) {
        self.state = self.state.after(Order::Leave);
        self.is_logging_off = true;
        self.terminated_at = None;
    }

    fn choose(&mut self, state: RunState) {
        self.state = state;
        self.state_to_save = if state.has_ended() { RunState::Stopped } else { state };
        self.paused_at = self.now;
        self.terminated_at = None;
    }
}

/// What happens by itself.
impl Supervisor {
    pub fn advance(&mut self, elapsed: Duration) {
        self.now += elapsed;
        if self.terminated_at.take_if(|at| self.now >= *at + TIME_FOR_LOG_OFF).is_some() {
            self.state_to_save = RunState::Stopped;
        }
        self.setback.take_if(|setback| setback.retry_at.is_some_and(|at| self.now >= at));
        if self.active_worker().is_some_and(|worker| worker.time_alive() >= STEADY_TIME) {
            self.is_failure_known = false;
            self.setbacks_in_a_row = 0;
        }
        while let Some(place) = self.workers.iter().position(|worker| self.is_to_be_killed(worker)) {
            let worker = self.workers.remove(place);
            self.actions.push(Action::Kill(worker.id));
            if worker.is_active() {
                self.suffer(Cause::Hang);
            }
        }
    }

    /// The user who has quit is waiting, and all but a worker's last seconds of work are saved already.
    fn is_to_be_killed(&self, worker: &Worker) -> bool {
        let has_quit = self.state == RunState::Leaving && !self.is_logging_off;
        worker.has_hung(self.now, self.setbacks_in_a_row) || has_quit && worker.is_deaf(self.now)
    }

    pub fn set_ruling(&mut self, ruling: Ruling) {
        self.held_at = matches!(ruling, Ruling::Pause(_)).then(|| self.held_at.unwrap_or(self.now));
        self.ruling = ruling;
    }

    /// What has worked with the settings in use.
    pub fn set_proof(&mut self, proof: Proof) {
        self.proof = proof;
    }

    /// `state` is the one that the worker was in.
    pub fn note_status(&mut self, id: WorkerId, state: RunState, is_awaiting_reply: bool) {
        if self.is_active(id) {
            self.is_untried = false;
        }
        if let Some(worker) = self.workers.iter_mut().find(|worker| worker.id == id) {
            worker.note_status(state, is_awaiting_reply, self.now);
        }
    }

    /// After that status has been noted.
    pub fn note_work_in_hand(&mut self, id: WorkerId, has_work_in_hand: bool) {
        if id.next() == self.next_id && !self.is_untried {
            self.has_work_in_hand = has_work_in_hand;
        }
    }

    pub fn note_leaving(&mut self, id: WorkerId) {
        if let Some(worker) = self.workers.iter_mut().find(|worker| worker.id == id) {
            worker.note_leaving();
        }
    }

    /// The worker was not started, since the settings do not say all that it needs.
    pub fn note_incomplete_settings(&mut self, id: WorkerId, problem: Problem) {
        self.workers.retain(|worker| worker.id != id);
        self.suffer(Cause::IncompleteSettings(problem));
    }

    pub fn note_result(&mut self) {
        self.setbacks_in_a_row = 0;
    }

    pub fn note_failure(&mut self, id: WorkerId, failure: WorkerFailure) {
        if self.is_active(id) {
            self.tell_all(RunState::Stopped);
            self.suffer(Cause::Failure(failure));
        }
    }

    /// Someone has asked the worker to end, and it is saving its work.
    pub fn note_termination(&mut self, id: WorkerId) {
        if self.is_active(id) {
            self.tell_all(RunState::Leaving);
            self.state = self.state.after(Order::Stop);
            self.terminated_at = Some(self.now);
        }
    }

    pub fn note_exit(&mut self, id: WorkerId, exit: Exit) {
        if self.is_active(id) {
            match exit {
                Exit::Clean => {
                    if self.state == RunState::Running {
                        self.news_of_stop = Some("There is no more work to do.".into());
                    }
                    self.state = self.state.after(Order::Stop);
                }
                Exit::Terminated => self.note_termination(id),
                Exit::Crashed(how) => self.suffer(Cause::Crash(how)),
            }
        }
        self.workers.retain(|worker| worker.id != id);
    }

    fn suffer(&mut self, cause: Cause) {
        self.setbacks_in_a_row += 1;
        let setback = Setback::new(cause, self.setbacks_in_a_row, self.proof, self.is_unattended, self.now);
        if setback.is_failure {
            let why = setback.problem.with_line();
            if setback.retry_at.is_none() {
                self.news_of_stop = Some(why);
            } else if !self.is_failure_known {
                self.news_of_stop = Some(format!("{why} Lendwatt will keep trying."));
            }
            self.is_failure_known = true;
        }
        self.setback = Some(setback);
    }
}

/// What follows.
impl Supervisor {
    /// What must be done to bring the workers in line with the run.
    pub fn next_actions(&mut self) -> Vec<Action> {
        if self.state == RunState::Finishing && self.held_at.is_some() && !self.has_work_in_hand {
            // There is nothing to wait out the pause for.
            self.state = self.state.after(Order::Stop);
        }
        let is_long = |began: Duration| self.now >= began + END_PAUSED_AFTER;
        let is_long_hold = self.state.is_working() && !self.is_untried && self.held_at.is_some_and(is_long);
        let is_long_pause = self.state.is_paused() && is_long(self.paused_at) || is_long_hold;
        // No other worker could finish what this one has on its way.
        let is_delivering =
            self.state.is_finishing() && self.active_worker().is_some_and(Worker::is_awaiting_reply);
        self.tell_all(if is_long_pause && !is_delivering { RunState::Stopped } else { self.state });
        let may_begin = match self.ruling {
            Ruling::Awaited => false,
            Ruling::Work => true,
            Ruling::Pause(_) => self.is_untried,
        };
        if may_begin && self.state.is_working() && self.active_worker().is_none() && self.setback.is_none() {
            self.tell_all(RunState::Leaving);
            // A worker that is to finish ends when it finds no work, so the earlier ones must have let go of theirs.
            let may_overlap =
                !self.state.is_finishing() && self.are_kept_by_server(REPLACE_WITHOUT_REPLY_AFTER);
            if self.workers.is_empty() || may_overlap {
                let id = self.next_id;
                self.next_id = id.next();
                self.has_work_in_hand = true;
                self.workers.push(Worker::new(id, self.state, self.now));
                self.actions.push(Action::Launch(id, self.state));
            }
        }
        std::mem::take(&mut self.actions)
    }

    /// A run that has failed for good counts as stopped, though it is saved as the user left it.
    pub fn state(&self) -> RunState {
        match &self.setback {
            Some(Setback { retry_at: None, .. }) => self.state.after(Order::Stop),
            _ => self.state,
        }
    }

    /// A worker may be told to go on at any moment, so it must know what the rules say even while it is paused.
    pub fn needs_rules(&self) -> bool {
        self.state().is_working() || self.active_worker().is_some()
    }

    pub fn state_to_save(&self) -> RunState {
        self.state_to_save
    }

    pub fn failure(&self) -> Option<&Problem> {
        self.setback.as_ref().filter(|setback| setback.is_failure).map(|setback| &setback.problem)
    }

    /// Why the work has stopped by itself. It is given once, and not again for each retry.
    pub fn take_news_of_stop(&mut self) -> Option<String> {
        self.news_of_stop.take()
    }

    /// The app may end. A worker that outlives it ends by itself, within seconds.
    pub fn has_left(&self) -> bool {
        let may_go_first = !self.is_logging_off && self.are_kept_by_server(QUIT_WITHOUT_REPLY_AFTER);
        self.state == RunState::Leaving && (self.workers.is_empty() || may_go_first)
    }

    /// The newest worker's latest status is true of the run, and has not crossed with an order.
    pub fn worker_speaks_for_run(&self) -> bool {
        let is_current = |worker: &Worker| worker.has_reported(self.state) && !worker.is_silent(self.now);
        self.setback.is_none() && self.workers.last().is_some_and(is_current)
    }

    /// What to show while no worker speaks for the run.
    pub fn overview(&self) -> Overview {
        let is_silent = self.active_worker().is_some_and(|worker| worker.is_silent(self.now));
        let (phase, message) = match &self.setback {
            Some(Setback { retry_at: None, .. }) => {
                (Phase::Stopped, "Stopped. Press Start once the cause is mended.")
            }
            Some(setback @ Setback { retry_at: Some(at), .. }) if self.state.is_working() => {
                let message = setback.describe_wait(at.saturating_sub(self.now));
                return Overview { can_try_now: true, ..Overview::without_engine(Phase::Waiting, message) };
            }
            _ if is_silent && self.state.is_working() => {
                (Phase::Waiting, "The work does not answer. If that lasts, it is started again.")
            }
            _ => match &self.ruling {
                // On a page, only a run that its user can resume is called paused.
                Ruling::Pause(reason) if self.state.is_working() => (Phase::Waiting, reason.as_str()),
                _ => self.state.without_engine(),
            },
        };
        Overview::without_engine(phase, message.into())
    }

    fn are_kept_by_server(&self, patience: Duration) -> bool {
        self.workers.iter().all(|worker| worker.is_kept_by_server(self.now, patience))
    }

    fn active_worker(&self) -> Option<&Worker> {
        self.workers.last().filter(|worker| worker.is_active())
    }

    fn is_active(&self, id: WorkerId) -> bool {
        self.active_worker().is_some_and(|worker| worker.id == id)
    }

    fn tell_all(&mut self, state: RunState) {
        for worker in &mut self.workers {
            if worker.enter(state, self.now) {
                self.actions.push(Action::Tell(worker.id, state));
            }
        }
    }
}

#[cfg(test)]
mod tests;
