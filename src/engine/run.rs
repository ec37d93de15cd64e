//! What every run of contributing has in common: the user's commands, waiting out failures, and saying
//! what is going on. A workload's session supplies the rest.

use std::cell::Cell;
use std::time::Duration;

use futures_util::future::join;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::retries::Waits;
use super::totals::Lifetime;
use super::{DeviceInUse, DeviceRate, Engine, RequestError, Retries, Store, Tier, Totals, Work, until};

const STATUS_INTERVAL: Duration = Duration::from_millis(250);
const TOTALS_INTERVAL: Duration = Duration::from_secs(5);
/// A result whose reply is not waited for is sent again by the next run, and may then count twice.
const LAST_REPLY_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Command {
    Run,
    Pause,
    /// Take no new work, and end when the work in hand has been delivered.
    Finish,
    /// Stop computing now. Finished results are still delivered.
    Stop,
    /// Stop computing, save what is in hand, and end without delivering it.
    Leave,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Stage {
    #[default]
    Starting,
    Checking,
    Working,
    Finishing,
    Stopped,
}

/// The stage, as the user is told it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Starting,
    Checking,
    Searching,
    Waiting,
    Paused,
    Finishing,
    Stopped,
}

/// The part of a status that is the same for every workload.
#[derive(Clone, Debug, Serialize)]
pub struct Overview {
    pub state: Phase,
    pub message: String,
    pub notices: Vec<String>,
    pub device: Option<DeviceInUse>,
    pub devices: Vec<DeviceRate>,
    pub rate: f64,
    /// This run included. `None` unless they are kept, and could be read.
    pub lifetime: Option<Totals>,
}

pub enum Event<Status, Accepted> {
    Status(Status),
    Accepted(Accepted),
    /// The run has failed. Finished results are still delivered.
    Failed(String),
}

pub struct Run<'a, W: Work> {
    pub engine: &'a Engine<W>,
    commands: watch::Receiver<Command>,
    stage: watch::Sender<Stage>,
    waits: Waits,
    retry_limit: Option<u32>,
    awaited_replies: watch::Sender<usize>,
    lifetime: Option<Lifetime<'a>>,
    accepted: Cell<u64>,
    /// Checking the device is no contribution.
    searched_in_checking: Cell<u128>,
    ruled_out: Cell<u128>,
}

impl<'a, W: Work> Run<'a, W> {
    pub fn new(engine: &'a Engine<W>, commands: watch::Receiver<Command>) -> Self {
        Self {
            engine,
            commands,
            stage: watch::Sender::default(),
            waits: Waits::default(),
            retry_limit: None,
            awaited_replies: watch::Sender::default(),
            lifetime: None,
            accepted: Cell::default(),
            searched_in_checking: Cell::default(),
            ruled_out: Cell::default(),
        }
    }

    /// How many more times a failed request is tried. `None` is for ever.
    pub fn with_retry_limit(self, retry_limit: Option<u32>) -> Self {
        Self { retry_limit, ..self }
    }

    /// Adds this run to the workload's lifetime totals.
    pub fn keeping_totals(self, store: &'a dyn Store, workload: &str) -> Self {
        Self { lifetime: Some(Lifetime::new(self.engine.storage(store), workload)), ..self }
    }

    /// Does `work` on the devices until it ends or is stopped. Returns once `deliveries` has ended too.
    pub async fn conduct<S, A>(
        &self,
        tiers: Vec<Tier<W>>,
        work: impl Future<Output = Result<(), String>>,
        deliveries: impl Future<Output = ()>,
        status: impl Fn() -> S,
        emit: &dyn Fn(Event<S, A>),
    ) {
        let until_stopped = async {
            tokio::select! {
                biased;
                () = self.obey_until_stop() => Ok(()),
                result = work => result,
            }
        };
        let search = async {
            if let Err(why) = self.engine.drive(tiers, until_stopped).await.flatten() {
                emit(Event::Failed(why));
            }
            self.enter(Stage::Stopped);
        };
        let has_ended = watch::Sender::new(false);
        let deliver = async {
            let deliver_unless_leaving = async {
                tokio::select! {
                    biased;
                    () = deliveries => {}
                    () = self.left() => {}
                }
            };
            join(search, deliver_unless_leaving).await;
            has_ended.send_replace(true);
        };
        let keep_reporting = async {
            let mut stages = self.stage.subscribe();
            loop {
                emit(Event::Status(status()));
                tokio::select! {
                    _ = stages.changed() => {}
                    () = self.engine.clock.sleep(STATUS_INTERVAL) => {}
                }
            }
        };
        tokio::select! {
            biased;
            _ = join(deliver, self.keep_totals(&has_ended)) => emit(Event::Status(status())),
            () = keep_reporting => {}
        }
    }

    async fn left(&self) {
        self.commanded(|command| command == Command::Leave).await;
        tokio::select! {
            biased;
            () = until(&self.awaited_replies, |&replies| replies == 0) => {}
            () = self.engine.clock.sleep(LAST_REPLY_TIME) => {}
        }
    }

    /// For a request that should not be made twice. Leaving waits a moment for its reply.
    pub async fn unless_leaving<T>(&self, request: impl Future<Output = T>) -> Option<T> {
        if self.command() == Command::Leave {
            return None;
        }
        self.awaited_replies.send_modify(|replies| *replies += 1);
        let reply = request.await;
        self.awaited_replies.send_modify(|replies| *replies -= 1);
        Some(reply)
    }

    async fn keep_totals(&self, has_ended: &watch::Sender<bool>) {
        let Some(lifetime) = &self.lifetime else { return };
        loop {
            let is_last = *has_ended.borrow();
            lifetime.add(self.totals()).await;
            if is_last {
                return;
            }
            tokio::select! {
                biased;
                () = until(has_ended, |&has| has) => {}
                () = self.engine.clock.sleep(TOTALS_INTERVAL) => {}
            }
        }
    }

    pub fn count_accepted(&self) {
        self.accepted.set(self.accepted.get() + 1);
    }

    /// For candidates that needed no device.
    pub fn count_ruled_out(&self, candidates: u128) {
        self.ruled_out.set(self.ruled_out.get() + candidates);
    }

    pub fn accepted(&self) -> u64 {
        self.accepted.get()
    }

    pub fn searched(&self) -> u128 {
        self.ruled_out.get()
            + match self.stage() {
                Stage::Starting | Stage::Checking => 0,
                _ => self.engine.read(|state| state.searched()) - self.searched_in_checking.get(),
            }
    }

    fn totals(&self) -> Totals {
        Totals { searched: self.searched(), accepted: self.accepted() }
    }

    async fn obey_until_stop(&self) {
        while let command @ (Command::Run | Command::Pause | Command::Finish) = self.command() {
            self.engine.set_paused(command == Command::Pause);
            // Has the new state reported at once.
            self.enter(self.stage());
            self.commanded(|next| next != command).await;
        }
    }

    pub fn command(&self) -> Command {
        *self.commands.borrow()
    }

    pub async fn commanded(&self, wanted: impl Fn(Command) -> bool) {
        if self.commands.clone().wait_for(|&command| wanted(command)).await.is_err() {
            // No one is left to give commands, so the last one stands.
            std::future::pending().await
        }
    }

    pub fn stage(&self) -> Stage {
        *self.stage.borrow()
    }

    pub fn enter(&self, stage: Stage) {
        if self.stage.send_replace(stage) == Stage::Checking {
            self.searched_in_checking.set(self.engine.read(|state| state.searched()));
        }
    }

    pub async fn stopped(&self) {
        until(&self.stage, |&stage| stage == Stage::Stopped).await;
    }

    /// As [`Self::keep_trying`], with the last failure put in a sentence.
    pub async fn retry<T>(
        &self,
        what: &'static str,
        request: impl AsyncFn() -> Result<T, RequestError>,
    ) -> Result<T, String> {
        self.keep_trying(what, request).await.map_err(|error| error.explain(what))
    }

    /// Repeats a request while its failures may pass, up to the retry limit.
    pub async fn keep_trying<T>(
        &self,
        what: &'static str,
        mut request: impl AsyncFnMut() -> Result<T, RequestError>,
    ) -> Result<T, RequestError> {
        let clock = &self.engine.clock;
        let (mut retries, mut retried) = (Retries::new(self.engine.random.borrow_mut().u64(..)), 0);
        loop {
            while let Some(asked) = self.waits.asked(what, clock.now()) {
                clock.sleep(asked).await;
            }
            match request().await {
                Err(error) if error.may_pass && self.retry_limit != Some(retried) => {
                    retried += 1;
                    clock.sleep(self.waits.begin(what, &error, &mut retries, clock.now())).await;
                }
                result => return result,
            }
        }
    }

    /// `doing` is a sentence about the work in hand, or else the reason, if known, why there is none.
    pub fn overview(&self, doing: Result<String, Option<&str>>, has_unsent: bool) -> Overview {
        let now = self.engine.clock.now();
        let has_unsent = has_unsent && self.command() != Command::Leave;
        let (state, mut message) = match (self.stage(), doing) {
            (Stage::Stopped, _) if has_unsent => {
                (Phase::Stopped, "Stopped. Sending what was finished.".into())
            }
            (Stage::Stopped, _) => (Phase::Stopped, "Stopped.".into()),
            _ if self.command() == Command::Pause => (Phase::Paused, "Paused.".into()),
            (Stage::Starting, _) => (Phase::Starting, "Opening the device.".into()),
            (Stage::Checking, _) => {
                (Phase::Checking, "Checking this device on work that the server knows.".into())
            }
            (Stage::Finishing, Err(_)) if has_unsent => {
                (Phase::Finishing, "Sending what was finished.".into())
            }
            (stage, _) if stage == Stage::Finishing || self.command() == Command::Finish => {
                (Phase::Finishing, "Finishing the work in hand.".into())
            }
            (_, Ok(doing)) => (Phase::Searching, doing),
            (_, Err(Some(why))) => (Phase::Waiting, format!("Waiting for the server. {why}.")),
            (_, Err(None)) => (Phase::Waiting, "Waiting for the server.".into()),
        };
        if state == Phase::Searching && self.engine.read(|state| state.is_preparing()) {
            message += " Preparing the device.";
        }
        if let Some(wait) = self.waits.describe_soonest(now).filter(|_| state != Phase::Stopped || has_unsent)
        {
            message += &format!(" {wait}");
        }
        let is_computing = !matches!(state, Phase::Stopped | Phase::Paused);
        let (device, mut devices, mut rate) =
            self.engine.read(|it| (it.device(), it.devices(now), it.rate(now)));
        if !is_computing {
            rate = 0.0;
            devices.iter_mut().for_each(|device| device.rate = 0.0);
        }
        let lifetime = self.lifetime.as_ref().and_then(|lifetime| lifetime.with(self.totals()));
        Overview { state, message, notices: self.engine.notices(), device, devices, rate, lifetime }
    }
}
