//! A run of contributing: check the device against the server, then claim, search and submit fields
//! until told otherwise.

mod claims;
mod delivery;
mod progress;
mod validation;

use std::cell::RefCell;

use futures_util::{StreamExt, stream};
use tokio::sync::mpsc;

use super::{AcceptedField, Api, Span, Status};
use crate::engine::{Command, Event, Run, Stage, Store, Tier};
use delivery::Claimed;
use progress::Progress;

pub struct Session<'a> {
    run: &'a Run<'a, Span>,
    api: Api,
    store: &'a dyn Store,
    emit: &'a dyn Fn(Event<Status, AcceptedField>),
    progress: RefCell<Progress>,
}

impl<'a> Session<'a> {
    pub fn new(
        run: &'a Run<'a, Span>,
        api: Api,
        store: &'a dyn Store,
        emit: &'a dyn Fn(Event<Status, AcceptedField>),
    ) -> Self {
        Self { run, api, store, emit, progress: RefCell::default() }
    }

    /// Ends when the search has ended and every finished result has been accepted or refused.
    pub async fn search(&self, tiers: Vec<Tier<Span>>) {
        let (claimed, mut to_deliver) = mpsc::unbounded_channel();
        let deliveries = stream::poll_fn(|context| to_deliver.poll_recv(context))
            .for_each_concurrent(None, |field| self.deliver(field));
        let status = || self.progress.borrow().status(self.run);
        self.run.conduct(tiers, self.work(claimed), deliveries, status, self.emit).await;
    }

    async fn work(&self, claimed: mpsc::UnboundedSender<Claimed<'a>>) -> Result<(), String> {
        let take_work = async {
            self.validate().await?;
            self.run.enter(Stage::Working);
            self.keep_claiming(&claimed).await
        };
        let result = tokio::select! {
            biased;
            () = self.run.commanded(|command| command == Command::Finish) => Ok(()),
            result = take_work => result,
        };
        // Fields already in hand are good, whatever ended the claiming. The devices stay open until those
        // are delivered, in case one must be done again.
        self.run.enter(Stage::Finishing);
        self.run.engine.until(|state| state.board.jobs().next().is_none()).await;
        result
    }
}
