//! A run of mining. `miner` has the loop, and each source of work has a file of its own.

mod captcha;
#[cfg(feature = "network")]
mod direct;
mod miner;
mod rates;
mod relay;

use std::cell::RefCell;
use std::time::Duration;

use lendwatt_client::{
    Client, Command, Event, FailedRequest, Failure, RequestError, Run, Stage, for_display,
};
use lendwatt_engine::FallbackGroup;
use serde::de::IgnoredAny;

use crate::report::{RigFigures, ShareCounts};
use crate::wire::{Source, Terms};
use crate::{AcceptedShare, Span, Status, Target};
use captcha::Captcha;
use relay::Relay;

const TIMEOUT: Duration = Duration::from_secs(15);
const SENDING: &str = "send a share";

pub enum Destination {
    /// With terms, the relay must still have the ones that the user was shown.
    Relay(Client, Option<Terms>),
    Captcha(Client),
    /// Whichever of the two it turns out to be.
    Either(Client),
    /// A node or a stratum pool.
    #[cfg(feature = "network")]
    Direct(crate::upstream::Upstream),
}

/// What ends a run. Anything that may pass is retried, and never gets here.
#[derive(Debug, thiserror::Error)]
enum MiningError {
    #[error(transparent)]
    Request(#[from] FailedRequest),
    #[error("The relay has changed who is paid, so mining has stopped.")]
    TermsChanged,
    #[cfg(feature = "network")]
    #[error(transparent)]
    Upstream(RequestError),
    #[cfg(feature = "network")]
    #[error("There are no random numbers: {0}.")]
    NoRandomness(getrandom::Error),
}

pub struct Session<'a> {
    run: &'a Run<'a, Span>,
    emit: &'a dyn Fn(Event<Status, AcceptedShare>),
    state: RefCell<MiningState>,
}

#[derive(Default)]
struct MiningState {
    terms: Option<Terms>,
    /// Why there is no job.
    waiting: Option<String>,
    upstream_refusal: Option<String>,
    shares: ShareCounts,
    pool: Option<String>,
    latency: Option<Duration>,
    job_began: Duration,
    rates: rates::Rates,
}

impl<'a> Session<'a> {
    pub fn new(run: &'a Run<'a, Span>, emit: &'a dyn Fn(Event<Status, AcceptedShare>)) -> Self {
        Self { run, emit, state: RefCell::default() }
    }

    pub async fn mine(&self, destination: Destination, groups: Vec<FallbackGroup<Span>>) {
        let (client, is_relay) = match destination {
            Destination::Relay(client, terms) => {
                self.state.borrow_mut().terms = terms;
                (client, true)
            }
            Destination::Captcha(client) => (client, false),
            Destination::Either(client) => {
                let Some(is_relay) = self.identify(&client).await else { return };
                (client, is_relay)
            }
            #[cfg(feature = "network")]
            Destination::Direct(upstream) => return self.mine_directly(upstream, groups).await,
        };
        self.state.borrow_mut().pool = Some(client.root.clone());
        if is_relay {
            self.mine_from(Relay(self, &client), groups).await;
        } else {
            self.mine_from(Captcha(self, &client), groups).await;
        }
    }

    /// Whether the server is a relay. `None` if the run has ended first.
    async fn identify(&self, client: &Client) -> Option<bool> {
        let found = tokio::select! {
            biased;
            found = self.run.retry("reach the pool", async || self.is_relay(client).await) => found.map(Some),
            () = self.run.commanded(|command| !matches!(command, Command::Run | Command::Pause)) => Ok(None),
            () = self.run.keep_reporting(|| (self.emit)(Event::Status(self.status(None)))) => Ok(None),
        };
        let found = found.inspect_err(|why| (self.emit)(Event::Failed(Failure::of(why)))).ok().flatten();
        if found.is_none() {
            self.run.enter(Stage::Stopped);
            (self.emit)(Event::Status(self.status(None)));
        }
        found
    }

    /// Otherwise it is the captcha service. Each is known by a route that changes nothing.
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

    fn note_waiting(&self, why: Option<&str>) {
        self.state.borrow_mut().waiting = why.map(for_display);
    }

    /// `target` is of the job in hand.
    fn status(&self, target: Option<Target>) -> Status {
        let now = self.run.engine.clock.now();
        let hashes = self.run.engine.read(|state| state.devices.searched() as u64);
        let rates = self.state.borrow_mut().rates.read(now, hashes);
        let MiningState { terms, waiting, upstream_refusal, shares, pool, latency, job_began, .. } =
            &*self.state.borrow();
        let doing = match terms {
            Some(Terms { source: Source::Practice, .. }) => "Mining practice jobs, which pay no one.".into(),
            Some(Terms { payee: Some(payee), .. }) => format!("Mining Quantus for {payee}."),
            _ => "Mining Quantus for the server's operator.".into(),
        };
        let doing = upstream_refusal.iter().fold(doing, |doing, refusal| format!("{doing} {refusal}"));
        let overview = self.run.overview(target.map(|_| doing).ok_or(waiting.as_deref()), false);
        Status {
            terms: terms.clone(),
            hashes,
            rig: RigFigures {
                pool: pool.clone(),
                latency: latency.map(|latency| latency.as_secs_f64()),
                difficulty: target.map(|target| target.expected_hashes()),
                job_age: target.map(|_| now.saturating_sub(*job_began).as_secs_f64()),
                uptime: rates.uptime,
                average_rate: rates.average,
                effective_rate: rates.effective,
            },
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
