//! The JSON between a relay and its visitors. `docs/hosting.md` describes the routes.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Bytes, Header, Nonce, Target};

/// A visitor's secret.
pub type VisitorId = Bytes<16>;
/// Every nonce that a visitor sends begins with its prefix, which no other visitor has.
pub type NoncePrefix = Bytes<24>;

pub const MAX_SHARES_PER_REQUEST: usize = 64;
/// How long a request for a job is held open when there is no news.
pub const LONG_POLL_SECONDS: u64 = 25;

/// `GET /quantus/info`: what a visitor must be told before starting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "MiningTerms")]
pub struct Terms {
    pub source: Source,
    /// Who is paid, in the operator's words. `None` only for practice.
    pub payee: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// Made-up jobs, which pay no one.
    Practice,
    /// A node, or a pool that speaks its protocol.
    Node,
    Stratum,
}

/// The reply to `POST /quantus/join`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Welcome {
    pub visitor: VisitorId,
    #[serde(flatten)]
    pub terms: Terms,
}

/// The body of `POST /quantus/job`.
#[derive(Debug, Serialize, Deserialize)]
pub struct JobRequest {
    pub visitor: VisitorId,
    /// The serial of the last assignment seen. Without it the reply comes at once.
    pub after: Option<u64>,
    /// The visitor's own measure of its hashes a second. Only a hint for its share difficulty.
    pub rate: Option<f64>,
}

/// The reply to `POST /quantus/job`. When the wait ends with no news, the serial is unchanged.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Assignment {
    pub serial: u64,
    pub job: Option<RelayJob>,
    /// Why there is no job.
    pub waiting: Option<String>,
    /// Set while the relay's own pool turns down what the relay sends it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upstream_refusal: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RelayJob {
    /// Changes when earlier shares become stale, and not when only the share target changes.
    pub round: u64,
    pub header: Header,
    pub nonce_prefix: NoncePrefix,
    pub share_target: Target,
}

/// The body of `POST /quantus/shares`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Shares {
    pub visitor: VisitorId,
    /// Of the assignment that they were found for.
    pub serial: u64,
    pub nonces: Vec<Nonce>,
}

/// The reply to `POST /quantus/shares`, with a verdict for each nonce in order.
#[derive(Debug, Serialize, Deserialize)]
pub struct Verdicts {
    pub verdicts: Vec<Verdict>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Accepted,
    /// Accepted, and good enough to be sent on to the node or pool.
    Forwarded,
    Stale,
    /// Accepted before.
    Duplicate,
    WrongPrefix,
    TooWeak,
}
