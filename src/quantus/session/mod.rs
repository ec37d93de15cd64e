//! A run of mining, for a relay or for the HTTP pool service.

mod pool;
mod relay;

use std::cell::RefCell;

use super::report::ShareCounts;
use super::wire::{Source, Terms};
use super::{AcceptedShare, Nonce, Span, Status, Target};
use crate::engine::{Client, Event, Job, Run, Tier};
use relay::Relay;

pub enum Destination {
    /// With terms, the relay must still have the ones that the user was shown.
    Relay(Option<Terms>),
    Pool,
}

pub struct Session<'a> {
    run: &'a Run<'a, Span>,
    client: Client,
    emit: &'a dyn Fn(Event<Status, AcceptedShare>),
    progress: RefCell<Progress>,
}

#[derive(Default)]
struct Progress {
    terms: Option<Terms>,
    /// Of the job in hand.
    target: Option<Target>,
    /// Why there is no job.
    waiting: Option<String>,
    shares: ShareCounts,
}

impl<'a> Session<'a> {
    pub fn new(
        run: &'a Run<'a, Span>,
        client: Client,
        emit: &'a dyn Fn(Event<Status, AcceptedShare>),
    ) -> Self {
        Self { run, client, emit, progress: RefCell::default() }
    }

    pub async fn mine(&self, destination: Destination, tiers: Vec<Tier<Span>>) {
        let status = || self.status();
        match destination {
            Destination::Relay(terms) => {
                self.progress.borrow_mut().terms = terms;
                let relay = Relay::new(self);
                self.run.conduct(tiers, relay.mine(), relay.deliver(), status, self.emit).await;
            }
            Destination::Pool => {
                let (solved, deliveries) = self.pool_deliveries();
                self.run.conduct(tiers, self.mine_for_pool(solved), deliveries, status, self.emit).await;
            }
        }
    }

    fn accept(&self, share: AcceptedShare) {
        self.count(|shares| {
            shares.accepted += 1;
            shares.forwarded += u64::from(share.forwarded);
        });
        (self.emit)(Event::Accepted(share));
    }

    fn count(&self, change: impl FnOnce(&mut ShareCounts)) {
        change(&mut self.progress.borrow_mut().shares);
    }

    fn status(&self) -> Status {
        let Progress { terms, target, waiting, shares } = &*self.progress.borrow();
        let doing = match terms {
            Some(Terms { source: Source::Practice, .. }) => "Mining practice jobs, which pay no one.".into(),
            Some(Terms { payee: Some(payee), .. }) => format!("Mining Quantus for {payee}."),
            _ => "Mining Quantus for the server's operator.".into(),
        };
        let overview = self.run.overview(target.map(|_| doing).ok_or(waiting.as_deref()), false);
        Status {
            terms: terms.clone(),
            hashes: self.run.engine.read(|state| state.searched()),
            shares: *shares,
            seconds_per_share: target
                .filter(|_| overview.rate > 0.0)
                .map(|it| it.expected_hashes() / overview.rate),
            overview,
        }
    }
}

/// Waits for at least one. Safe to cancel.
async fn next_hits(span: &Span, job: &Job<'_, Span>) -> Vec<Nonce> {
    loop {
        let hits = span.hits(job.take_findings(|haul| !haul.candidates.is_empty()).await);
        if !hits.is_empty() {
            return hits;
        }
    }
}
