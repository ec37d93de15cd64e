//! A run of contributing: send what earlier runs left, check the device against the server, then claim,
//! search and submit fields until told otherwise.

#[cfg(not(target_arch = "wasm32"))]
pub mod auto;
mod claims;
mod delivery;
mod error;
mod forecast;
mod identity;
mod lateness;
mod no_work;
mod progress;
mod supply;
mod throttle;
mod validation;
mod window;

use std::cell::{Cell, RefCell};
use std::time::Duration;

use error::SessionError;
use futures_util::future::join;
use futures_util::{StreamExt, stream};
use tokio::sync::{mpsc, watch};

use super::api::Receipt;
use super::cut::Cuts;
use super::{AcceptedField, Api, Search, Span, Status};
pub use claims::Prefetch;
use forecast::Forecast;
pub use forecast::LONG_FIELD_SECONDS;
use lendwatt_client::{Command, Event, Outbox, Run, Stage, Storage, Store};
use lendwatt_engine::{FallbackGroup, until};
use no_work::Shortage;
use progress::Progress;
use supply::{Allowed, MidoutSupply};
use throttle::Throttle;

/// Another tab or process may end at any time, and leave work behind.
const INHERITING_INTERVAL: Duration = Duration::from_secs(10);

type PendingClaim<'a, W> = lendwatt_client::PendingClaim<'a, W, Receipt>;
type Deliveries<'a, W> = mpsc::UnboundedSender<PendingClaim<'a, W>>;

#[derive(Clone, Copy, Default)]
pub struct Plan {
    /// End after this many fields, resumed ones included. Any refused result then fails the run.
    pub fields: Option<u64>,
    /// End, and not as a failure, once the server has no more work for anyone.
    pub until_done: bool,
    /// Check the device against the server, even if it has passed before, and do nothing else.
    pub validate_only: bool,
    pub prefetch: Prefetch,
    /// No more results than this are on their way at once, so that they leave a connection for the claims.
    pub max_sending: Option<usize>,
    /// The server lives in this process's memory, so it knows no claim that an earlier run made.
    pub is_transient: bool,
    pub cuts: Cuts,
}

pub struct Session<'a, W: Search = Span> {
    run: &'a Run<'a, W>,
    api: Api,
    contributor: RefCell<Option<crate::wire::Contributor>>,
    plan: Plan,
    storage: Storage<'a>,
    outbox: Outbox<'a, W, Receipt>,
    throttle: Throttle,
    shortage: Cell<Option<Shortage>>,
    /// The run ends when the server's work does, though it may not be this session that ends it.
    awaits_end: bool,
    /// Another mode can take over, so a server need not have this one.
    has_other_mode: bool,
    forecast: Forecast<W>,
    /// This run has claimed them, so they are in hand, though they lie aside until they have been timed.
    fields_awaiting_sample: Cell<u64>,
    midout: MidoutSupply,
    allowed: Cell<Allowed>,
    emit: &'a dyn Fn(Event<Status, AcceptedField>),
    progress: RefCell<Progress>,
    has_inherited: watch::Sender<bool>,
    /// Claimed or resumed.
    fields_taken: Cell<u64>,
    /// Of those, the ones that were not ruled out at once.
    fields_with_work: Cell<u64>,
    /// Why results cannot be delivered, which ends the claiming.
    failure: watch::Sender<Option<SessionError>>,
}

impl<'a, W: Search> Session<'a, W> {
    pub fn new(
        run: &'a Run<'a, W>,
        api: Api,
        store: &'a dyn Store,
        emit: &'a dyn Fn(Event<Status, AcceptedField>),
    ) -> Self {
        Self {
            run,
            plan: Plan::default(),
            storage: Storage::new(run.engine, store),
            outbox: Outbox::new(run.engine, store, &api.client.root, W::MODE.totals_name()),
            throttle: Throttle::new(&Plan::default(), api.is_public()),
            api,
            contributor: RefCell::default(),
            shortage: Cell::default(),
            awaits_end: false,
            has_other_mode: false,
            forecast: Forecast::up_to(f64::INFINITY),
            fields_with_work: Cell::new(0),
            fields_awaiting_sample: Cell::new(0),
            midout: MidoutSupply::default(),
            allowed: Cell::new(Allowed::ALL),
            emit,
            progress: RefCell::default(),
            has_inherited: watch::Sender::default(),
            fields_taken: Cell::default(),
            failure: watch::Sender::default(),
        }
    }

    pub fn with_plan(self, plan: Plan) -> Self {
        Self {
            plan,
            awaits_end: plan.until_done,
            throttle: Throttle::new(&plan, self.api.is_public()),
            ..self
        }
    }

    /// Ends when the search has ended and every finished result has been accepted, refused or kept for a
    /// later run.
    pub fn search(&self, groups: Vec<FallbackGroup<W>>) -> impl Future<Output = ()> {
        let channel = mpsc::unbounded_channel();
        // Boxed, since each future that it is handed through would hold another copy.
        let work = Box::pin(self.work(channel.0.clone()));
        self.search_by(groups, channel, work, move |pending| self.deliver(pending))
    }

    /// `work` sends each field that it takes down the channel, for `deliver` to follow.
    async fn search_by<Delivery: Future<Output = ()>>(
        &self,
        groups: Vec<FallbackGroup<W>>,
        (deliveries, mut taken): (Deliveries<'a, W>, mpsc::UnboundedReceiver<PendingClaim<'a, W>>),
        work: impl Future<Output = Result<(), SessionError>>,
        deliver: impl FnMut(PendingClaim<'a, W>) -> Delivery,
    ) {
        let inherit = async move {
            if !self.plan.validate_only {
                join(self.inherit(&deliveries), self.recall_identity()).await;
            }
            self.has_inherited.send_replace(true);
        };
        let deliver = stream::poll_fn(|context| taken.poll_recv(context)).for_each_concurrent(None, deliver);
        // Results go out even if no device can be opened.
        let deliver = async { join(inherit, deliver).await.1 };
        let run = self.run.conduct(groups, work, deliver, || self.status(), self.emit);
        self.outbox.keep_during(run).await;
        (self.emit)(Event::Status(self.status()));
    }

    fn status(&self) -> Status {
        let no_work = self.shortage.get().map(|shortage| shortage.why);
        let mut status =
            self.progress.borrow().status(self.run, &self.api.username, self.outbox.results_aside(), no_work);
        status.overview.lifetime = self.outbox.totals();
        status.has_work_in_hand = !*self.has_inherited.borrow() || self.outbox.has_open_claims();
        status
    }

    async fn inherit(&self, deliveries: &Deliveries<'a, W>) {
        if self.plan.is_transient {
            return;
        }
        for pending in self.outbox.inherit().await {
            self.run.engine.notify("Sending what an earlier run finished.".into());
            self.note_inherited(&pending);
            // The receiver lives as long as the session.
            let _ = deliveries.send(pending);
        }
    }

    /// Returns when results cannot be delivered, which ends the claiming.
    async fn inherit_until_failure(&self, deliveries: &Deliveries<'a, W>) {
        let keep_inheriting = async {
            loop {
                self.run.engine.clock.sleep(INHERITING_INTERVAL).await;
                self.inherit(deliveries).await;
            }
        };
        tokio::select! {
            biased;
            () = until(&self.failure, Option::is_some) => {}
            () = keep_inheriting => {}
        }
    }

    fn note_inherited(&self, pending: &PendingClaim<'a, W>) {
        let tally = W::tally(&pending.job.findings_so_far());
        self.progress.borrow_mut().inherit(pending.work.bounds().0, &tally);
    }

    async fn work(&self, deliveries: Deliveries<'a, W>) -> Result<(), SessionError> {
        until(&self.has_inherited, |&has| has).await;
        // The fields that were kept are this run's to finish, and not on a device that is unchecked.
        let has_kept_fields = !self.plan.validate_only && self.has_kept_fields();
        tokio::select! {
            biased;
            () = self.told_to_finish(), if !has_kept_fields => {}
            result = self.validate() => result?,
        }
        if self.plan.validate_only {
            return Ok(());
        }

        self.run.enter(Stage::Working);
        let result = tokio::select! {
            biased;
            () = self.told_to_finish() => {
                // A session that has taken no field stands in for one that was ended while finishing.
                if self.fields_taken.get() == 0 {
                    self.take_kept_fields(self.plan.fields.unwrap_or(u64::MAX), &deliveries);
                }
                Ok(())
            }
            () = self.inherit_until_failure(&deliveries) => Ok(()),
            result = self.keep_claiming(&deliveries) => match result {
                Err(why) if self.plan.until_done && why.is_end_of_work() => {
                    self.run.engine.notify("The server has no more work.".into());
                    Ok(())
                }
                result => result,
            },
            never = self.watch_for_long_fields() => never,
        };
        // Fields already in hand are good, whatever ended the claiming. The devices stay open until those
        // are delivered, in case one must be done again.
        self.take_kept_fields(self.fields_awaiting_sample.get(), &deliveries);
        self.run.enter(Stage::Finishing);
        self.outcome().await.and(result)
    }

    async fn told_to_finish(&self) {
        self.run.commanded(|command| command == Command::Finish).await;
    }

    async fn watch_for_long_fields<Never>(&self) -> Never {
        self.tell_of_long_fields().await;
        std::future::pending().await
    }

    /// Of the fields in hand, once all have been delivered or set aside.
    async fn outcome(&self) -> Result<(), SessionError> {
        self.all_delivered().await;
        self.failure.borrow().clone().map_or(Ok(()), Err)
    }

    async fn all_delivered(&self) {
        self.run.engine.until(|state| state.queue.jobs().next().is_none()).await;
    }
}
