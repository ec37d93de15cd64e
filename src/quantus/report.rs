//! What mining tells people.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::wire::Terms;
use super::{Header, Nonce};
use lendwatt_client::Overview;

#[derive(Debug, Serialize, TS)]
#[ts(rename = "QuantusScanResult")]
pub struct ScanReport {
    #[ts(type = r#""webgpu" | "cpu""#)]
    pub backend: &'static str,
    /// Every nonce whose hash is below the target, ascending, as 128 hex digits.
    #[ts(type = "string[]")]
    pub hits: Vec<Nonce>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AcceptedShare {
    #[ts(type = "string")]
    pub header: Header,
    #[ts(type = "string")]
    pub nonce: Nonce,
    /// It met the target of the relay's node or pool too, or solved a block for the captcha service.
    pub forwarded: bool,
    /// What the captcha service gave for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub token: Option<String>,
}

/// What became of a share.
#[derive(Clone, Debug, PartialEq)]
pub enum ShareOutcome {
    /// With the fields of [`AcceptedShare`].
    Accepted {
        forwarded: bool,
        token: Option<String>,
    },
    /// To a node, which answers nothing.
    Sent,
    /// The connection ended before the pool answered.
    Unanswered,
    /// Its job or its connection ended first.
    Stale,
    Refused,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ShareCounts {
    pub accepted: u64,
    /// Overtaken by a new job, whether that was noticed before or after sending.
    pub stale: u64,
    pub rejected: u64,
    /// Those that were good enough for the relay's node or pool too.
    pub forwarded: u64,
    /// Solutions sent to a node, which never says whether it accepts them.
    pub sent: u64,
    /// Sent to a pool that has not answered.
    pub unanswered: u64,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "QuantusStatus")]
pub struct Status {
    #[serde(flatten)]
    pub overview: Overview,
    #[ts(skip)]
    pub terms: Option<Terms>,
    pub hashes: u64,
    pub shares: ShareCounts,
    /// The expected time to the next share, at this rate.
    pub seconds_per_share: Option<f64>,
    /// Set while the relay's own pool turns down what the relay sends it.
    pub upstream_refusal: Option<String>,
    #[serde(flatten)]
    #[ts(skip)]
    pub rig: RigFigures,
}

/// What a miner watches, beyond what a page shows. Times are in seconds.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RigFigures {
    /// The address of the pool, node or relay in use.
    pub pool: Option<String>,
    pub latency: Option<f64>,
    /// The hashes that a share takes on average.
    pub difficulty: Option<f64>,
    pub job_age: Option<f64>,
    pub uptime: f64,
    /// Over the last 15 minutes.
    pub average_rate: f64,
    /// What the accepted shares stand for, over the whole run.
    pub effective_rate: f64,
}
