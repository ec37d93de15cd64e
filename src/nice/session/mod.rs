//! A run of contributing: check the device against the server, then claim, search and submit fields
//! until told otherwise.

mod claims;
mod delivery;
mod progress;
mod validation;

use std::cell::RefCell;
use std::time::Duration;

use futures_util::future::join;
use futures_util::{StreamExt, stream};
use tokio::sync::{mpsc, watch};

use super::{AcceptedField, Api, Span, Status};
use crate::engine::{Command, Engine, Memory, RequestError, Tier};
use delivery::Claimed;
use progress::{Progress, Stage};

const STATUS_INTERVAL: Duration = Duration::from_millis(250);

pub enum Event {
    Status(Box<Status>),
    Accepted(AcceptedField),
    /// The run has failed. Finished results are still delivered.
    Failed(String),
}

pub struct Session<'a> {
    engine: &'a Engine<Span>,
    api: Api,
    memory: &'a dyn Memory,
    commands: watch::Receiver<Command>,
    emit: &'a dyn Fn(Event),
    progress: RefCell<Progress>,
}

impl<'a> Session<'a> {
    pub fn new(
        engine: &'a Engine<Span>,
        api: Api,
        memory: &'a dyn Memory,
        commands: watch::Receiver<Command>,
        emit: &'a dyn Fn(Event),
    ) -> Self {
        Self { engine, api, memory, commands, emit, progress: RefCell::default() }
    }

    /// Ends when the search has ended and every finished result has been accepted or refused.
    pub async fn run(&self, tiers: Vec<Tier<Span>>) {
        let (claimed, mut to_deliver) = mpsc::unbounded_channel();
        let deliveries = stream::poll_fn(|context| to_deliver.poll_recv(context))
            .for_each_concurrent(None, |field| self.deliver(field));
        tokio::select! {
            biased;
            _ = join(self.search(tiers, claimed), deliveries) => {}
            () = self.keep_reporting() => {}
        }
        self.report();
    }

    async fn search(&self, tiers: Vec<Tier<Span>>, claimed: mpsc::UnboundedSender<Claimed<'a>>) {
        let until_stopped = async {
            tokio::select! {
                biased;
                () = self.obey_until_stop() => Ok(()),
                result = self.work(claimed) => result,
            }
        };
        if let Err(why) = self.engine.drive(tiers, until_stopped).await.flatten() {
            (self.emit)(Event::Failed(why));
        }
        self.enter(Stage::Stopped);
    }

    async fn work(&self, claimed: mpsc::UnboundedSender<Claimed<'a>>) -> Result<(), String> {
        let take_work = async {
            self.validate().await?;
            self.enter(Stage::Searching);
            self.keep_claiming(&claimed).await
        };
        let result = tokio::select! {
            biased;
            () = self.commanded(|command| command == Command::Finish) => Ok(()),
            result = take_work => result,
        };
        // Fields already in hand are good, whatever ended the claiming. The devices stay open until those
        // are delivered, in case one must be done again.
        self.enter(Stage::Finishing);
        self.engine.until(|state| state.board.jobs().next().is_none()).await;
        result
    }

    async fn obey_until_stop(&self) {
        loop {
            let command = *self.commands.borrow();
            if command == Command::Stop {
                return;
            }
            self.engine.set_paused(command == Command::Pause);
            self.report();
            self.commanded(|next| next != command).await;
        }
    }

    async fn commanded(&self, wanted: impl Fn(Command) -> bool) {
        if self.commands.clone().wait_for(|&command| wanted(command)).await.is_err() {
            // No one is left to give commands, so the last one stands.
            std::future::pending().await
        }
    }

    /// Repeats a request while its failures may pass, and says meanwhile what is being waited for.
    async fn retry<T>(
        &self,
        what: &str,
        request: impl AsyncFn() -> Result<T, RequestError>,
    ) -> Result<T, String> {
        let mut retries = self.engine.retries();
        loop {
            match request().await {
                Ok(value) => return Ok(value),
                Err(RequestError::Final(why)) => return Err(format!("Could not {what}: {why}.")),
                Err(RequestError::Passing(why)) => {
                    let delay = retries.next_delay();
                    let wait = (format!("Could not {what}: {why}."), self.engine.clock.now() + delay);
                    self.progress.borrow_mut().wait = Some(wait);
                    self.engine.clock.sleep(delay).await;
                }
            }
        }
    }

    fn enter(&self, stage: Stage) {
        self.progress.borrow_mut().stage = stage;
        self.report();
    }

    async fn keep_reporting(&self) {
        loop {
            self.engine.clock.sleep(STATUS_INTERVAL).await;
            self.report();
        }
    }

    fn report(&self) {
        let status = self.progress.borrow().status(self.engine, *self.commands.borrow());
        (self.emit)(Event::Status(Box::new(status)));
    }
}
