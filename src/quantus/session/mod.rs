//! A run of mining, for a relay, the HTTP pool service, a node or a stratum pool.

#[cfg(feature = "network")]
mod direct;
mod pool;
mod relay;

use std::cell::RefCell;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join;
use serde::de::IgnoredAny;

use super::report::ShareCounts;
use super::wire::{Source, Terms};
use super::{AcceptedShare, Nonce, Span, Status, Target};
use lendwatt_client::{Client, Command, Event, RequestError, Run};
use lendwatt_engine::{Job, Tier};
use relay::Relay;

const TIMEOUT: Duration = Duration::from_secs(15);
const SENDING: &str = "send a share";
/// Shares go stale within seconds, so after a stop they are not worth longer than this.
const LAST_CALL: Duration = Duration::from_secs(5);

pub enum Destination {
    /// With terms, the relay must still have the ones that the user was shown.
    Relay(Client, Option<Terms>),
    Pool(Client),
    /// Whichever of the two it turns out to be.
    Either(Client),
    /// A node or stratum pool, and what takes lines about the connection.
    #[cfg(feature = "network")]
    Direct(super::upstream::Upstream, fn(&str)),
}

pub struct Session<'a> {
    run: &'a Run<'a, Span>,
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
    upstream_refusal: Option<String>,
    shares: ShareCounts,
}

impl<'a> Session<'a> {
    pub fn new(run: &'a Run<'a, Span>, emit: &'a dyn Fn(Event<Status, AcceptedShare>)) -> Self {
        Self { run, emit, progress: RefCell::default() }
    }

    pub async fn mine(&self, destination: Destination, tiers: Vec<Tier<Span>>) {
        let (client, is_relay) = match destination {
            Destination::Relay(client, terms) => {
                self.progress.borrow_mut().terms = terms;
                (client, Some(true))
            }
            Destination::Pool(client) => (client, Some(false)),
            Destination::Either(client) => (client, None),
            #[cfg(feature = "network")]
            Destination::Direct(upstream, log) => return self.mine_directly(upstream, log, tiers).await,
        };
        let (run, relay) = (self.run, Relay::new(self, &client));
        let (solved, redeemed) = self.pool_deliveries(&client);
        let work = async {
            let is_relay = match is_relay {
                Some(known) => known,
                None => tokio::select! {
                    () = run.commanded(|command| command == Command::Finish) => return Ok(()),
                    found = run.retry("reach the pool", async || self.is_relay(&client).await) => found?,
                },
            };
            if is_relay { relay.mine().await } else { self.mine_for_pool(&client, solved).await }
        };
        let deliveries = join(relay.deliver(), redeemed).map(drop);
        run.conduct(tiers, work, deliveries, || self.status(), self.emit).await;
    }

    /// Otherwise it is the pool service. Each is known by a route that changes nothing.
    async fn is_relay(&self, client: &Client) -> Result<bool, RequestError> {
        let has = async |route| match client.get(route, TIMEOUT).await {
            Ok(IgnoredAny) => Ok(true),
            Err(RequestError { status: Some(404 | 405), .. }) => Ok(false),
            Err(error) => Err(error),
        };
        if has("/quantus/info").await? {
            return Ok(true);
        }
        if !has("/api/stats").await? {
            return Err(RequestError::lasting(
                "it is neither a Lendwatt relay nor an HTTP pool service".into(),
            ));
        }
        self.run.engine.notify("This pool is a captcha service. It gives tokens, and pays no miner.".into());
        Ok(false)
    }

    fn accept(&self, share: AcceptedShare) {
        self.count(|shares| {
            shares.accepted += 1;
            shares.forwarded += u64::from(share.forwarded);
        });
        self.run.count_accepted();
        (self.emit)(Event::Accepted(share));
    }

    fn count(&self, change: impl FnOnce(&mut ShareCounts)) {
        change(&mut self.progress.borrow_mut().shares);
    }

    fn status(&self) -> Status {
        let Progress { terms, target, waiting, upstream_refusal, shares } = &*self.progress.borrow();
        let doing = match terms {
            Some(Terms { source: Source::Practice, .. }) => "Mining practice jobs, which pay no one.".into(),
            Some(Terms { payee: Some(payee), .. }) => format!("Mining Quantus for {payee}."),
            _ => "Mining Quantus for the server's operator.".into(),
        };
        let doing = upstream_refusal.iter().fold(doing, |doing, refusal| format!("{doing} {refusal}"));
        let overview = self.run.overview(target.map(|_| doing).ok_or(waiting.as_deref()), false);
        Status {
            terms: terms.clone(),
            hashes: self.run.engine.read(|state| state.crew.searched() as u64),
            shares: *shares,
            upstream_refusal: upstream_refusal.clone(),
            seconds_per_share: target
                .filter(|_| overview.rate > 0.0)
                .map(|it| it.expected_hashes() / overview.rate),
            overview,
        }
    }
}

/// Whether the server itself has turned a request down, and not a proxy on the way to it.
fn is_refusal(error: &RequestError) -> bool {
    !error.may_pass && error.complaint.is_some()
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
