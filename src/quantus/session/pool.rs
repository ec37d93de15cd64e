//! Mining for the HTTP pool service: a captcha that sets one challenge at a time, and gives a token for
//! its solution.

use std::time::Duration;

use ruint::aliases::U512;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;

use super::{SENDING, Session, TIMEOUT, is_refusal, next_hits};
use lendwatt_client::{Client, Command, RequestError, Stage};
use crate::{AcceptedShare, Bytes, Header, Nonce, Span, Target};

/// The service allows an address 60 challenges in each minute.
const BETWEEN_CHALLENGES: Duration = Duration::from_millis(1050);
const RATE_LIMIT_WINDOW: Duration = Duration::from_secs(60);
const LONGEST_CHALLENGE: Duration = Duration::from_secs(3600);

/// The numbers are hex, without leading zeros.
#[derive(Deserialize)]
struct Challenge {
    session_id: String,
    header_hash: Header,
    nonce_start: String,
    nonce_end: String,
    share_target: String,
    expires_in_secs: u64,
}

impl Challenge {
    async fn fetch(client: &Client) -> Result<(Self, Span), RequestError> {
        let challenge: Self =
            client.post_empty("/api/session", TIMEOUT).await.map_err(|error| match error.status {
                // Others may share this address, and only the window's end lifts the limit.
                Some(429) => RequestError { wait: Some(RATE_LIMIT_WINDOW), ..error },
                _ => error,
            })?;
        let span = challenge.span().map_err(RequestError::malformed)?;
        Ok((challenge, span))
    }

    fn span(&self) -> Result<Span, String> {
        let (start, end) = (Nonce::from_number(&self.nonce_start)?, Nonce::from_number(&self.nonce_end)?);
        let size =
            U512::from_be_bytes(end.0).saturating_sub(U512::from_be_bytes(start.0)).saturating_to::<u64>();
        let target = Target(Bytes::from_number(&self.share_target)?);
        Span::consecutive(self.header_hash, target, start, size.min(Span::MAX_SIZE))
    }
}

#[derive(Serialize)]
pub struct Solution {
    session_id: String,
    nonce: Nonce,
    #[serde(skip)]
    header: Header,
    #[serde(skip)]
    expires: Duration,
}

#[derive(Deserialize)]
struct Reward {
    token: String,
    block_found: bool,
}

impl Session<'_> {
    pub(super) async fn mine_for_pool(
        &self,
        client: &Client,
        solved: mpsc::UnboundedSender<Solution>,
    ) -> Result<(), String> {
        let (run, clock) = (self.run, &self.run.engine.clock);
        run.engine.opened_device().await;
        run.enter(Stage::Working);
        loop {
            run.commanded(|command| command != Command::Pause).await;
            let (challenge, span) = tokio::select! {
                biased;
                () = run.commanded(|command| command == Command::Finish) => return Ok(()),
                challenge = run.retry("get a challenge", async || Challenge::fetch(client).await) => challenge?,
            };
            let next_allowed = clock.sleep(BETWEEN_CHALLENGES);
            if let Some(solution) = self.solve(challenge, span).await {
                // The receiver lives as long as the session.
                let _ = solved.send(solution);
            }
            self.progress.borrow_mut().waiting = Some("It sets one challenge a second".into());
            next_allowed.await;
        }
    }

    /// `None` if the challenge ran out first.
    async fn solve(&self, challenge: Challenge, span: Span) -> Option<Solution> {
        let engine = self.run.engine;
        // The last tenth is left for the solution to travel in.
        let lifetime = Duration::from_secs(challenge.expires_in_secs).min(LONGEST_CHALLENGE);
        let expires = engine.clock.now() + lifetime;
        self.progress.borrow_mut().target = Some(span.target);

        let job = engine.stream(span);
        let nonce = tokio::select! {
            biased;
            () = engine.clock.sleep(lifetime * 9 / 10) => None,
            hits = next_hits(&span, &job) => Some(hits[0]),
        };
        self.progress.borrow_mut().target = None;
        nonce.map(|nonce| Solution { session_id: challenge.session_id, nonce, header: span.header, expires })
    }

    /// The future ends when the sender has been dropped and all that it sent has been dealt with.
    pub(super) fn pool_deliveries(
        &self,
        client: &Client,
    ) -> (mpsc::UnboundedSender<Solution>, impl Future<Output = ()>) {
        let (solved, mut solutions) = mpsc::unbounded_channel();
        (solved, async move {
            while let Some(solution) = solutions.recv().await {
                self.redeem(client, solution).await;
            }
        })
    }

    async fn redeem(&self, client: &Client, solution: Solution) {
        let send = async || {
            if self.run.engine.clock.now() >= solution.expires {
                return Ok(None);
            }
            client.post("/api/share", &solution, TIMEOUT).await.map(Some)
        };
        match self.run.keep_trying(SENDING, is_refusal, send).await {
            Ok(Some(Reward { token, block_found })) => {
                let Solution { header, nonce, .. } = solution;
                self.accept(AcceptedShare { header, nonce, forwarded: block_found, token: Some(token) });
            }
            Ok(None) => self.count(|shares| shares.stale += 1),
            Err(error) if matches!(error.code(), Some("session_expired" | "unknown_session")) => {
                self.count(|shares| shares.stale += 1);
            }
            Err(error) => {
                self.count(|shares| shares.rejected += 1);
                self.run.engine.notify(error.explain(SENDING));
            }
        }
    }
}
