//! What every run of contributing has in common: the user's commands, waiting out failures, and saying
//! what is going on. A workload's session supplies the rest.

use std::cell::RefCell;
use std::time::Duration;

use futures_util::future::join;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::{DeviceInUse, DeviceRate, Engine, RequestError, Retries, Tier, Work};

const STATUS_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Command {
    Run,
    Pause,
    /// Take no new work, and end when the work in hand has been delivered.
    Finish,
    /// Stop computing now. Finished results are still delivered.
    Stop,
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
    /// The latest failed request, and when it is tried again.
    wait: RefCell<Option<(String, Duration)>>,
}

impl<'a, W: Work> Run<'a, W> {
    pub fn new(engine: &'a Engine<W>, commands: watch::Receiver<Command>) -> Self {
        Self { engine, commands, stage: watch::Sender::default(), wait: RefCell::default() }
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
            _ = join(search, deliveries) => emit(Event::Status(status())),
            () = keep_reporting => {}
        }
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
        self.stage.send_replace(stage);
    }

    pub async fn stopped(&self) {
        super::until(&self.stage, |&stage| stage == Stage::Stopped).await;
    }

    /// Repeats a request while its failures may pass.
    pub async fn retry<T>(
        &self,
        what: &str,
        request: impl AsyncFn() -> Result<T, RequestError>,
    ) -> Result<T, String> {
        let mut retries = Retries::new(self.engine.random.borrow_mut().u64(..));
        loop {
            let error = match request().await {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            let why = format!("Could not {what}: {error}.");
            if !error.may_pass {
                return Err(why);
            }
            let delay = retries.next_delay().max(error.wait.unwrap_or_default());
            self.wait.replace(Some((why, self.engine.clock.now() + delay)));
            self.engine.clock.sleep(delay).await;
        }
    }

    /// `doing` is a sentence about the work in hand, or else the reason, if known, why there is none.
    pub fn overview(&self, doing: Result<String, Option<&str>>, has_unsent: bool) -> Overview {
        let now = self.engine.clock.now();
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
            (stage, _) if stage == Stage::Finishing || self.command() == Command::Finish => {
                (Phase::Finishing, "Finishing the work in hand.".into())
            }
            (_, Ok(doing)) => (Phase::Searching, doing),
            (_, Err(Some(why))) => (Phase::Waiting, format!("Waiting for the server. {why}.")),
            (_, Err(None)) => (Phase::Waiting, "Waiting for the server.".into()),
        };
        if let Some((why, until)) = &*self.wait.borrow()
            && *until > now
            && (state != Phase::Stopped || has_unsent)
        {
            message += &format!(" {why} Next try in {} s.", (*until - now).as_secs() + 1);
        }
        let is_computing = !matches!(state, Phase::Stopped | Phase::Paused);
        let (device, mut devices, mut rate) =
            self.engine.read(|it| (it.device(), it.devices(now), it.rate(now)));
        if !is_computing {
            rate = 0.0;
            devices.iter_mut().for_each(|device| device.rate = 0.0);
        }
        Overview { state, message, notices: self.engine.notices(), device, devices, rate }
    }
}
