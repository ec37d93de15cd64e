//! Where jobs come from and solutions go: a node, a stratum pool, or made-up practice jobs.
//!
//! [`Upstream::open`] makes all three look alike: a [`Link`] that shows the job of the moment and takes
//! solutions, and a future that keeps it connected.

mod address;
mod channel;
mod failover;
mod login;
mod node;
mod practice;
mod proxy;
mod secret;
mod stratum;
mod tls;
mod udp;
mod watchdog;

use std::convert::Infallible;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot, watch};

use super::wire::{Source, Terms};
use super::{Header, Nonce, ShareOutcome, Target};
pub use address::Address;
use channel::{JobChannel, Receipt};
use failover::{Server, stay_connected};
use lendwatt_client::RequestError;
pub use login::{check_filled_in, clean_login, clean_token, pays_an_address, with_worker, worker_in};
pub use node::Node;
use practice::Practice;
pub use proxy::Proxy;
pub use secret::Secret;
pub use stratum::{Pool, Transport};
pub use tls::Pin;

pub const MAX_EXTRANONCE_BYTES: usize = 8;
const CLOSED_AFTER_LOGIN: &str = "it closed the connection after the login, and gave no reason. Some pools do so for a bad Quantus address, so check yours";
/// For each step of connecting, and for each write.
const STEP_TIMEOUT: Duration = Duration::from_secs(10);

pub enum Upstream {
    Practice,
    /// At least one. Each after the first is a backup for those before it.
    Servers(Vec<Endpoint>),
}

pub enum Endpoint {
    Node(Node),
    Stratum(Pool),
}

impl Endpoint {
    fn terms(&self) -> Terms {
        match self {
            Self::Node(node) => {
                Terms { source: Source::Node, payee: Some(node.user.clone().unwrap_or_else(|| node.name())) }
            }
            Self::Stratum(pool) => Terms { source: Source::Stratum, payee: Some(pool.user.clone()) },
        }
    }
}

impl Server for Endpoint {
    fn noun(&self) -> &'static str {
        if let Self::Node(Node { user: None, .. }) = self { "node" } else { "pool" }
    }

    fn name(&self) -> String {
        match self {
            Self::Node(node) => node.name(),
            Self::Stratum(pool) => pool.name(),
        }
    }

    async fn run(&self, channel: &mut JobChannel) -> Ended {
        let address = match self {
            Self::Node(Node { address, .. }) | Self::Stratum(Pool { address, .. }) => address.to_string(),
        };
        channel.in_use.send_replace(Some(InUse { address, terms: self.terms(), latency: None }));
        match self {
            Self::Node(node) => node.run(channel).await,
            Self::Stratum(pool) => pool.run(channel).await,
        }
    }
}

/// The server that is being mined for, or tried.
#[derive(Clone)]
pub struct InUse {
    pub address: String,
    pub terms: Terms,
    /// Of the last round trip.
    pub latency: Option<Duration>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Offer {
    /// Job ids repeat, so rounds are numbered here. A number is never used again, even after reconnecting.
    Work { round: u64, puzzle: Puzzle },
    /// Why there is no job. It quotes no server and names no host, so anyone may see it.
    Waiting(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Puzzle {
    pub header: Header,
    pub target: Target,
    /// Every nonce must begin with this. At most [`MAX_EXTRANONCE_BYTES`], and empty except from a pool.
    pub extranonce: Vec<u8>,
}

pub struct Link {
    pub offers: watch::Receiver<Offer>,
    /// Whether the server turned down the last share, or has stopped answering them.
    pub is_refusing: watch::Receiver<bool>,
    pub(crate) in_use: watch::Receiver<Option<InUse>>,
    solutions: mpsc::Sender<(u64, Nonce, Receipt)>,
}

impl Link {
    /// Queues a verified solution, unless the queue is full. It is dropped if its round ends first.
    pub fn submit(&self, round: u64, nonce: Nonce) -> bool {
        self.solutions.try_send((round, nonce, oneshot::channel().0)).is_ok()
    }

    /// Like `submit`, but it waits for room, and then for what becomes of the solution.
    pub(crate) async fn hand_in(&self, round: u64, nonce: Nonce) -> ShareOutcome {
        let (receipt, outcome) = oneshot::channel();
        // If the connection has ended for good, the receipt is dropped here.
        let _ = self.solutions.send((round, nonce, receipt)).await;
        outcome.await.unwrap_or(ShareOutcome::Stale)
    }
}

/// How a connection ended.
type Ended = Result<Infallible, RequestError>;

impl Upstream {
    /// Of the first server, for someone who mines here directly.
    pub fn terms(&self) -> Terms {
        match self {
            Self::Practice => Terms { source: Source::Practice, payee: None },
            Self::Servers(servers) => servers[0].terms(),
        }
    }

    /// The future ends only if the settings are wrong on first contact, and so never if they have worked before.
    pub fn open(self, has_worked: bool) -> (Link, impl Future<Output = RequestError>) {
        self.open_as(move |channel| channel.has_worked = has_worked)
    }

    /// Like `open`, but no pool's refusal ends it.
    pub fn open_for_relay(self) -> (Link, impl Future<Output = RequestError>) {
        self.open_as(|channel| channel.is_relay = true)
    }

    fn open_as(self, set_up: impl FnOnce(&mut JobChannel)) -> (Link, impl Future<Output = RequestError>) {
        let noun = match &self {
            Self::Practice => Practice.noun(),
            Self::Servers(servers) => servers[0].noun(),
        };
        let (mut channel, link) = JobChannel::new(format!("Connecting to the {noun}."));
        set_up(&mut channel);
        (link, async move {
            match self {
                Self::Practice => stay_connected(vec![Practice], channel).await,
                Self::Servers(servers) => stay_connected(servers, channel).await,
            }
        })
    }
}

fn passing(why: impl ToString) -> RequestError {
    RequestError::passing(why.to_string())
}

async fn in_time<T>(step: &str, future: impl Future<Output = T>) -> Result<T, RequestError> {
    tokio::time::timeout(STEP_TIMEOUT, future)
        .await
        .map_err(|_| passing(format!("{step} took over {STEP_TIMEOUT:?}")))
}
