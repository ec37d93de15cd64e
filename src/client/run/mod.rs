//! What every run of contributing has in common: the user's commands, waiting out failures, and saying
//! what is going on. A workload's session supplies the rest.

#[cfg(not(target_arch = "wasm32"))]
mod beside;
mod counts;
mod overview;
mod proof;
mod requests;
mod state;

use std::cell::{Cell, RefCell};
use std::error::Error;
use std::rc::Rc;
use std::time::Duration;

use crate::{RequestError, Storage};
use futures_util::future::join;
use tokio::sync::{Notify, watch};

use crate::Store;
use crate::retries::Waits;
use crate::totals::Lifetime;
use lendwatt_engine::{Engine, FallbackGroup, Work, until};
pub use overview::{Overview, Phase};
pub use proof::Proof;
pub use state::{Command, Order, RunState};

const STATUS_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Stage {
    #[default]
    Starting,
    Checking,
    Working,
    Finishing,
    Stopped,
}

pub enum Event<Status, Accepted> {
    Status(Status),
    Accepted(Accepted),
    /// The run has failed. Finished results are still delivered.
    Failed(Failure),
}

pub struct Failure {
    pub message: String,
    /// The devices were lost, and may be back later. Whatever else may pass, a run waits out by itself.
    pub may_pass: bool,
    /// Of the reply that caused it. The message leaves it out, since pages show that too.
    pub http_status: Option<u16>,
}

impl Failure {
    pub fn lasting(why: impl ToString) -> Self {
        Self { message: why.to_string(), may_pass: false, http_status: None }
    }

    /// A lasting one, with the status of any request among its causes.
    pub fn of(why: &(dyn Error + 'static)) -> Self {
        let mut causes = std::iter::successors(Some(why), |&why| why.source());
        let request = causes.find_map(|cause| cause.downcast_ref::<RequestError>());
        Self { http_status: request.and_then(|request| request.status), ..Self::lasting(why) }
    }

    pub fn passing(why: impl ToString) -> Self {
        Self { may_pass: true, ..Self::lasting(why) }
    }
}

pub struct Run<'a, W: Work> {
    pub engine: &'a Engine<W>,
    commands: watch::Receiver<Command>,
    /// A sentence for while it is paused, unless that was the user's own command.
    pub pause_reason: Rc<RefCell<Option<String>>>,
    stage: watch::Sender<Stage>,
    waits: Waits,
    told_to_try_now: Rc<Notify>,
    retry_limit: Option<u32>,
    proof: Rc<Cell<Proof>>,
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
            pause_reason: Rc::default(),
            stage: watch::Sender::default(),
            waits: Waits::default(),
            told_to_try_now: Rc::default(),
            retry_limit: None,
            proof: Rc::default(),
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

    /// What worked for the run's earlier processes.
    pub fn with_proof(self, proof: Proof) -> Self {
        self.proof.set(proof);
        self
    }

    /// Adds this run to the workload's lifetime totals.
    pub fn keeping_totals(self, store: &'a dyn Store, workload: &str) -> Self {
        Self { lifetime: Some(Lifetime::new(Storage::new(self.engine, store), workload)), ..self }
    }

    /// Does `work` on the devices until it ends or is stopped. Returns once `deliveries` has ended too.
    pub async fn conduct<S, A, E: Error + 'static>(
        &self,
        groups: Vec<FallbackGroup<W>>,
        work: impl Future<Output = Result<(), E>>,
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
            match self.engine.drive(groups, until_stopped).await {
                Ok(Ok(())) => {}
                Ok(Err(why)) => emit(Event::Failed(Failure::of(&why))),
                Err(loss) => emit(Event::Failed(Failure::passing(loss))),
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
        tokio::select! {
            biased;
            _ = join(deliver, self.keep_totals(&has_ended)) => emit(Event::Status(status())),
            () = self.keep_reporting(|| emit(Event::Status(status()))) => {}
        }
    }

    /// Calls `report` a few times a second, and on each change of stage. It never returns.
    pub async fn keep_reporting(&self, report: impl Fn()) {
        let mut stages = self.stage.subscribe();
        loop {
            report();
            tokio::select! {
                _ = stages.changed() => {}
                () = self.engine.clock.sleep(STATUS_INTERVAL) => {}
            }
        }
    }

    /// Has the status reported before it is next due.
    pub fn report_now(&self) {
        self.stage.send_modify(|_| ());
    }

    async fn obey_until_stop(&self) {
        while let command @ (Command::Run | Command::Pause | Command::Finish) = self.command() {
            self.engine.set_paused(command == Command::Pause);
            self.report_now();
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
            self.searched_in_checking.set(self.engine.read(|state| state.devices.searched()));
        }
    }

    pub async fn stopped(&self) {
        until(&self.stage, |&stage| stage == Stage::Stopped).await;
    }
}
