//! A client's end of the [`Link`]: it turns jobs into rounds, and lets only current solutions through.

use std::future::pending;

use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::Instant;

use super::watchdog::Activity;
use super::{Address, InUse, Link, Offer, Puzzle, ShareOutcome};
use crate::Nonce;

const QUEUED_SOLUTIONS: usize = 1024;

/// Takes word of a solution back to its finder. Dropping it says that the solution went stale.
pub type Receipt = oneshot::Sender<ShareOutcome>;

pub struct JobChannel {
    /// A relay has a site to serve too, so it outlasts a pool that refuses even its first login.
    pub is_relay: bool,
    /// These settings have worked for an earlier process, so no refusal is final.
    pub has_worked: bool,
    pub activity: watch::Sender<Activity>,
    pub in_use: watch::Sender<Option<InUse>>,
    /// Whether the server is turning down what it is sent.
    refusing: watch::Sender<bool>,
    offers: watch::Sender<Offer>,
    solutions: mpsc::Receiver<(u64, Nonce, Receipt)>,
    round: u64,
    job: Option<UpstreamJob>,
}

#[derive(Clone, PartialEq)]
pub struct UpstreamJob {
    /// Sent back as it came: some pools' are numbers.
    pub id: serde_json::Value,
    pub puzzle: Puzzle,
}

impl JobChannel {
    pub fn new(waiting: String) -> (Self, Link) {
        let (offers, offered) = watch::channel(Offer::Waiting(waiting));
        let (submitted, solutions) = mpsc::channel(QUEUED_SOLUTIONS);
        let (refusing, is_refusing) = watch::channel(false);
        let (used, in_use) = watch::channel(None);
        let channel = Self {
            is_relay: false,
            has_worked: false,
            activity: watch::Sender::default(),
            in_use: used,
            refusing,
            offers,
            solutions,
            round: 0,
            job: None,
        };
        (channel, Link { offers: offered, is_refusing, in_use, solutions: submitted })
    }

    pub fn note_login(&self) {
        self.activity.send_modify(|activity| activity.logged_in_at = Some(Instant::now()));
    }

    pub fn note_latency(&self, latency: std::time::Duration) {
        self.in_use.send_modify(|server| {
            if let Some(server) = server {
                server.latency = Some(latency);
            }
        });
    }

    pub fn set_refusing(&self, is_refusing: bool) {
        self.refusing.send_if_modified(|was| std::mem::replace(was, is_refusing) != is_refusing);
    }

    /// A job is a repeat only if all of it is: pools reuse an id with a new target or extranonce.
    pub fn offer(&mut self, job: UpstreamJob) {
        self.activity.send_modify(|activity| activity.note_job(job.puzzle.header));
        if self.job.as_ref() != Some(&job) {
            self.round += 1;
            self.offers.send_replace(Offer::Work { round: self.round, puzzle: job.puzzle.clone() });
            self.job = Some(job);
        }
    }

    pub fn withdraw(&mut self, why: impl Into<String>) {
        self.job = None;
        while self.solutions.try_recv().is_ok() {}
        self.offers.send_replace(Offer::Waiting(why.into()));
    }

    pub fn has_job(&self) -> bool {
        self.job.is_some()
    }

    /// The same server is to be reached at another address.
    pub fn redirect(&mut self, address: &Address, why: &str) {
        self.withdraw(why);
        self.activity.send_modify(Activity::note_redirect);
        self.in_use.send_modify(|server| {
            if let Some(server) = server {
                server.address = address.to_string();
            }
        });
    }

    /// Safe to cancel.
    pub async fn next_solution(&mut self) -> (UpstreamJob, Nonce, Receipt) {
        while let Some((round, nonce, receipt)) = self.solutions.recv().await {
            if let Some(job) = self.job.as_ref().filter(|_| round == self.round) {
                return (job.clone(), nonce, receipt);
            }
        }
        pending().await
    }

    /// Good news goes to the log only if no finder waits for it, who would tell the user a second time.
    pub fn settle(&self, receipt: Receipt, outcome: ShareOutcome, news: &str) {
        let is_good = matches!(outcome, ShareOutcome::Accepted { .. } | ShareOutcome::Sent);
        self.activity.send_modify(|activity| activity.note_answer(is_good));
        if outcome != ShareOutcome::Stale {
            self.set_refusing(!is_good);
        }
        if receipt.send(outcome).is_err() || !is_good {
            if is_good { tracing::info!("{news}") } else { tracing::warn!("{news}") }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Bytes, Difficulty};

    #[tokio::test]
    async fn a_queued_solution_dies_with_its_round_even_if_the_job_comes_back() {
        let (mut channel, link) = JobChannel::new(String::new());
        let target = Difficulty::at_least_one(1).target();
        let job = UpstreamJob {
            id: "1".into(),
            puzzle: Puzzle { header: Bytes([1; 32]), target, extranonce: vec![] },
        };
        channel.offer(job.clone());
        assert!(link.submit(1, Bytes([1; 64])));
        channel.withdraw("gone");
        channel.offer(job);
        assert!(link.submit(2, Bytes([2; 64])));
        assert_eq!(channel.next_solution().await.1, Bytes([2; 64]));
    }
}
