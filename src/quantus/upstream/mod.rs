//! Where jobs come from and solutions go: a node, a stratum pool, or made-up practice jobs.
//!
//! [`Upstream::open`] makes all three look alike: a [`Link`] that shows the job of the moment and takes
//! solutions, and a future that keeps it connected.

mod address;
mod desk;
mod node;
mod practice;
mod secret;
mod stratum;
mod tls;

use std::convert::Infallible;
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep};

use super::wire::Source;
use super::{Header, Nonce, Target};
use crate::engine::{RequestError, Retries};
pub use address::Address;
use desk::Desk;
pub use node::Node;
pub use secret::Secret;
pub use stratum::{Pool, Transport};
pub use tls::Pin;

pub const MAX_EXTRANONCE_BYTES: usize = 8;
/// For each step of connecting, and for each write.
const PATIENCE: Duration = Duration::from_secs(10);
/// Only a connection this old resets the delays, so a server that accepts and hangs up is not hammered.
const STEADY_AFTER: Duration = Duration::from_secs(30);

pub enum Upstream {
    Practice,
    Node(Node),
    Stratum(Pool),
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
    solutions: mpsc::Sender<(u64, Nonce)>,
}

impl Link {
    /// Queues a verified solution, unless the queue is full. It is dropped if its round ends first.
    pub fn submit(&self, round: u64, nonce: Nonce) -> bool {
        self.solutions.try_send((round, nonce)).is_ok()
    }
}

/// How a connection ended.
type Ended = Result<Infallible, RequestError>;

impl Upstream {
    pub fn source(&self) -> Source {
        match self {
            Self::Practice => Source::Practice,
            Self::Node(_) => Source::Node,
            Self::Stratum(_) => Source::Stratum,
        }
    }

    /// The future ends only with an error that trying again cannot cure. `log` gets lines for the operator.
    pub fn open(self, log: fn(&str)) -> (Link, impl Future<Output = String>) {
        let (desk, link) = Desk::new(format!("Connecting to the {}.", self.noun()), log);
        (link, self.stay_connected(desk))
    }

    async fn stay_connected(self, mut desk: Desk) -> String {
        let fresh_retries = || Retries::new(getrandom::u64().unwrap_or_default());
        let (noun, mut retries) = (self.noun(), fresh_retries());
        loop {
            let began = Instant::now();
            let Err(error) = match &self {
                Self::Practice => practice::run(&mut desk).await,
                Self::Node(node) => node.run(&mut desk).await,
                Self::Stratum(pool) => pool.run(&mut desk).await,
            };
            desk.withdraw(format!("The {noun} cannot be reached. Trying again."));
            if !error.may_pass {
                return error.message;
            }
            if began.elapsed() > STEADY_AFTER {
                retries = fresh_retries();
            }
            let delay = retries.next_delay();
            (desk.log)(&format!("No link to the {noun}: {error}. Next try in {delay:.1?}."));
            sleep(delay).await;
        }
    }

    fn noun(&self) -> &'static str {
        match self {
            Self::Practice => "source of practice jobs",
            Self::Node(_) => "node",
            Self::Stratum(_) => "pool",
        }
    }
}

fn passing(why: impl ToString) -> RequestError {
    RequestError::passing(why.to_string())
}

async fn in_time<T>(step: &str, future: impl Future<Output = T>) -> Result<T, RequestError> {
    tokio::time::timeout(PATIENCE, future)
        .await
        .map_err(|_| passing(format!("{step} took over {PATIENCE:?}")))
}
