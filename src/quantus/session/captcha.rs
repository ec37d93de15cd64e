//! The captcha service of upstream's miner, which sets one challenge at a time and gives a token for its solution.

use std::convert::Infallible;
use std::time::Duration;

use lendwatt_client::{Client, Command, RequestError};
use lendwatt_engine::until;
use ruint::aliases::U512;
use serde::{Deserialize, Serialize};

use super::miner::{Queue, Source};
use super::{MiningError, SENDING, Session, TIMEOUT, is_refusal};
use crate::{Bytes, Header, Nonce, PuzzleError, ShareOutcome, Span, Target};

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

    fn span(&self) -> Result<Span, PuzzleError> {
        let start = Nonce::from_number(&self.nonce_start)?;
        let end = Nonce::from_number(&self.nonce_end)?;
        let size =
            U512::from_be_bytes(end.0).saturating_sub(U512::from_be_bytes(start.0)).saturating_to::<u64>();
        let target = Target(Bytes::from_number(&self.share_target)?);
        Span::consecutive(self.header_hash, target, start, size.min(Span::MAX_SIZE))
    }
}

#[derive(Serialize)]
struct Solution<'a> {
    session_id: &'a str,
    nonce: Nonce,
}

#[derive(Deserialize)]
struct Reward {
    token: String,
    block_found: bool,
}

pub(super) struct Captcha<'a>(pub &'a Session<'a>, pub &'a Client);

#[derive(Clone, PartialEq)]
pub(super) struct OpenChallenge {
    id: String,
    span: Span,
    expires: Duration,
}

impl Source for Captcha<'_> {
    type Job = OpenChallenge;
    const WANTS_ONE_SHARE: bool = true;

    async fn follow(&self, queue: &Queue<OpenChallenge>) -> Result<Infallible, MiningError> {
        let run = self.0.run;
        let clock = &self.0.run.engine.clock;
        loop {
            run.commanded(|command| command != Command::Pause).await;
            let (challenge, span) =
                run.retry("get a challenge", async || Challenge::fetch(self.1).await).await?;
            let next_allowed = clock.sleep(BETWEEN_CHALLENGES);
            let lifetime = Duration::from_secs(challenge.expires_in_secs).min(LONGEST_CHALLENGE);
            let job = OpenChallenge { id: challenge.session_id, span, expires: clock.now() + lifetime };
            queue.send_modify(|backlog| backlog.job = Some(job));
            tokio::select! {
                biased;
                // The last tenth is left for the solution to travel in.
                () = clock.sleep(lifetime * 9 / 10) => queue.send_modify(|backlog| backlog.job = None),
                () = until(queue, |backlog| backlog.job.is_none()) => {}
            }
            self.0.note_waiting(Some("It sets one challenge a second"));
            next_allowed.await;
        }
    }

    fn span(job: &OpenChallenge, _: u32) -> Span {
        job.span
    }

    async fn submit(
        &self,
        job: &OpenChallenge,
        nonces: &[Nonce],
        _: &Queue<OpenChallenge>,
    ) -> Vec<ShareOutcome> {
        let run = self.0.run;
        let solution = Solution { session_id: &job.id, nonce: nonces[0] };
        let send = async || {
            if run.engine.clock.now() >= job.expires {
                return Ok(None);
            }
            self.1.post("/api/share", &solution, TIMEOUT).await.map(Some)
        };
        vec![match run.keep_trying(SENDING, is_refusal, send).await {
            Ok(Some(Reward { token, block_found })) => {
                ShareOutcome::Accepted { forwarded: block_found, token: Some(token) }
            }
            Ok(None) => ShareOutcome::Stale,
            Err(error) if matches!(error.code(), Some("session_expired" | "unknown_session")) => {
                ShareOutcome::Stale
            }
            Err(error) => {
                run.engine.notify(error.explain(SENDING));
                ShareOutcome::Refused
            }
        }]
    }
}
