//! Says what a run is doing, or what it is waiting for.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Command, Run, Stage};
use crate::Totals;
use crate::retries::{NextTry, WaitKind};
use lendwatt_engine::{DeviceInUse, DeviceRate, State, Work};

/// The stage, as the user is told it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// No run has been started.
    #[ts(skip)]
    Idle,
    Starting,
    Checking,
    Searching,
    Waiting,
    Paused,
    Finishing,
    Stopped,
}

/// The part of a status that is the same for every workload.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    #[ts(type = r#"Phase | "idle""#)]
    pub state: Phase,
    /// One sentence for the user: what is happening, or what is being waited for and why.
    pub message: String,
    /// The message without its countdown, for a log.
    #[serde(skip)]
    pub summary: String,
    /// The message tells of a request that has failed.
    #[serde(skip)]
    pub is_retrying: bool,
    /// Of that request's reply, if one came.
    #[serde(skip)]
    pub http_status: Option<u16>,
    /// It is waiting to try a request again, and the server has not forbidden doing so at once.
    pub can_try_now: bool,
    /// Things that the user should know, such as why the GPU is not used. Oldest first.
    pub notices: Vec<String>,
    pub device: Option<DeviceInUse>,
    #[ts(skip)]
    pub devices: Vec<DeviceRate>,
    /// False once every GPU has failed, and only the CPU works.
    #[ts(skip)]
    pub healthy: bool,
    /// Numbers or hashes per second, over the last two seconds.
    pub rate: f64,
    /// With this run. Absent until they have been read.
    pub lifetime: Option<Totals>,
}

impl Overview {
    /// Of a run that no engine is working for.
    pub fn without_engine(state: Phase, message: String) -> Self {
        Self {
            state,
            summary: message.clone(),
            message,
            is_retrying: false,
            http_status: None,
            can_try_now: false,
            notices: Vec::new(),
            device: None,
            devices: Vec::new(),
            healthy: true,
            rate: 0.0,
            lifetime: None,
        }
    }
}

impl<W: Work> Run<'_, W> {
    /// `doing` is a sentence about the work in hand, or else the reason, if known, why there is none.
    pub fn overview(&self, doing: Result<String, Option<&str>>, has_unsent: bool) -> Overview {
        let now = self.engine.clock.now();
        let has_unsent = has_unsent && self.command() != Command::Leave;
        let (state, mut message) = match (self.stage(), doing) {
            (Stage::Stopped, _) if has_unsent => {
                (Phase::Stopped, "Stopped. Sending what was finished.".into())
            }
            (Stage::Stopped, _) => (Phase::Stopped, "Stopped.".into()),
            _ if self.command() == Command::Pause => {
                (Phase::Paused, self.pause_reason.borrow().clone().unwrap_or_else(|| "Paused.".into()))
            }
            (Stage::Starting, _) => (Phase::Starting, "Opening the device.".into()),
            (Stage::Checking, _) => {
                (Phase::Checking, "Checking this device on work that the server knows.".into())
            }
            (Stage::Finishing, Err(_)) if has_unsent => {
                (Phase::Finishing, "Sending what was finished.".into())
            }
            (stage, _) if stage == Stage::Finishing || self.command() == Command::Finish => {
                (Phase::Finishing, "Finishing the work in hand.".into())
            }
            (_, Ok(doing)) => (Phase::Searching, doing),
            (_, Err(Some(why))) => (Phase::Waiting, format!("Waiting for the server. {why}.")),
            (_, Err(None)) => (Phase::Waiting, "Waiting for the server.".into()),
        };
        if state == Phase::Searching && self.engine.read(|state| state.devices.is_preparing()) {
            message += " Preparing the device.";
        }
        let next_try = self.waits.next_try(now).filter(|next| match next.kind {
            WaitKind::Rest => state == Phase::Waiting,
            WaitKind::Retry | WaitKind::Outage => state != Phase::Stopped || has_unsent,
        });
        let mut summary = message.clone();
        if let Some(NextTry { cause, left, .. }) = &next_try {
            summary += &format!(" {}", cause.words);
            message = format!("{summary} Next try in {} s.", left.as_millis().div_ceil(1000));
        }
        let is_computing = !matches!(state, Phase::Stopped | Phase::Paused);
        let (device, mut devices, mut rate) = self
            .engine
            .read(|State { devices, .. }| (devices.device(), devices.devices(now), devices.rate(now)));
        if !is_computing {
            rate = 0.0;
            devices.iter_mut().for_each(|device| device.rate = 0.0);
        }
        let lifetime = self.lifetime.as_ref().and_then(|lifetime| lifetime.with(self.totals()));
        Overview {
            state,
            message,
            summary,
            is_retrying: next_try.as_ref().is_some_and(|next| next.kind != WaitKind::Rest),
            http_status: next_try.as_ref().and_then(|next| next.cause.http_status),
            can_try_now: next_try.is_some_and(|next| next.may_be_now),
            notices: self.engine.notices(),
            device,
            devices,
            healthy: !self.engine.read(|state| state.devices.has_lost_gpus),
            rate,
            lifetime,
        }
    }
}
