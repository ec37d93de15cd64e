//! A Lendwatt relay, which passes on a node's or a pool's jobs over HTTP.

use std::convert::Infallible;
use std::time::Duration;

use lendwatt_client::{Client, RequestError, for_display};
use lendwatt_engine::{State, until};

use super::miner::{Queue, Source};
use super::{MiningError, SENDING, Session, TIMEOUT, is_refusal};
use crate::wire::{
    Assignment, JobRequest, LONG_POLL_SECONDS, MAX_SHARES_PER_REQUEST, RelayJob, Shares, Verdict, Verdicts,
    VisitorId, Welcome,
};
use crate::{Nonce, ShareOutcome, Span};

/// Should a relay answer polls at once with no news, it is not asked again any sooner.
const SHORTEST_POLL: Duration = Duration::from_secs(1);
const UNKNOWN_VISITOR: Option<u16> = Some(404);

pub(super) struct Relay<'a>(pub &'a Session<'a>, pub &'a Client);

#[derive(Clone, Copy, PartialEq)]
pub(super) struct AssignedJob {
    visitor: VisitorId,
    serial: u64,
    job: RelayJob,
}

impl Source for Relay<'_> {
    type Job = AssignedJob;
    const SHARES_PER_REQUEST: usize = MAX_SHARES_PER_REQUEST;

    async fn follow(&self, queue: &Queue<AssignedJob>) -> Result<Infallible, MiningError> {
        let Session { run, state, .. } = self.0;
        loop {
            let join = async || self.1.post_empty("/quantus/join", TIMEOUT).await;
            let Welcome { visitor, terms } = run.retry("join the relay", join).await?;
            if *state.borrow_mut().terms.get_or_insert_with(|| terms.clone()) != terms {
                return Err(MiningError::TermsChanged);
            }
            self.follow_as(visitor, queue).await?;
            run.engine.clock.sleep(SHORTEST_POLL).await;
        }
    }

    fn span(AssignedJob { job, .. }: &AssignedJob, turn: u32) -> Span {
        Span::on_line(job.header, job.share_target, &job.nonce_prefix, turn)
    }

    async fn submit(
        &self,
        found_for: &AssignedJob,
        nonces: &[Nonce],
        queue: &Queue<AssignedJob>,
    ) -> Vec<ShareOutcome> {
        let run = self.0.run;
        let round = |it: AssignedJob| (it.visitor, it.job.round);
        let shares = Shares { visitor: found_for.visitor, serial: found_for.serial, nonces: nonces.into() };
        let send = async || {
            // While there is no job, it is not known whether the shares are still good.
            tokio::select! {
                () = until(queue, |backlog| backlog.job.is_some()) => {}
                () = run.stopped() => {}
            }
            if queue.borrow().job.map(round) != Some(round(*found_for)) {
                return Ok(Verdicts { verdicts: vec![Verdict::Stale; nonces.len()] });
            }
            let began = run.engine.clock.now();
            let reply = self.1.post("/quantus/shares", &shares, TIMEOUT).await;
            self.0.state.borrow_mut().latency = Some(run.engine.clock.now() - began);
            reply
        };
        match run.keep_trying(SENDING, is_refusal, send).await {
            Ok(Verdicts { verdicts }) => verdicts.into_iter().map(outcome_of).collect(),
            Err(error) if error.status == UNKNOWN_VISITOR => vec![ShareOutcome::Stale; nonces.len()],
            Err(error) => {
                run.engine.notify(error.explain(SENDING));
                vec![ShareOutcome::Refused; nonces.len()]
            }
        }
    }
}

impl Relay<'_> {
    /// Returns when the relay has forgotten this visitor.
    async fn follow_as(&self, visitor: VisitorId, queue: &Queue<AssignedJob>) -> Result<(), MiningError> {
        let (Session { run, state, .. }, last_serial) = (self.0, std::cell::Cell::new(None));
        let poll = async || {
            self.poll(visitor, last_serial.get()).await.map(Some).or_else(|error| {
                last_serial.set(None);
                queue.send_modify(|backlog| backlog.job = None);
                if error.status == UNKNOWN_VISITOR { Ok(None) } else { Err(error) }
            })
        };
        loop {
            let soonest = run.engine.clock.sleep(SHORTEST_POLL);
            let Some(Assignment { serial, job, waiting, upstream_refusal }) =
                run.retry("get a job", &poll).await?
            else {
                return Ok(());
            };
            self.0.note_waiting(waiting.as_deref());
            state.borrow_mut().upstream_refusal = upstream_refusal.map(|why| for_display(&why) + ".");
            queue.send_modify(|backlog| backlog.job = job.map(|job| AssignedJob { visitor, serial, job }));
            if last_serial.replace(Some(serial)) == Some(serial) {
                soonest.await;
            }
        }
    }

    /// Waits for news, and asks afresh whenever the rate has changed enough to want another share target.
    async fn poll(&self, visitor: VisitorId, after: Option<u64>) -> Result<Assignment, RequestError> {
        let engine = self.0.run.engine;
        let timeout = TIMEOUT + Duration::from_secs(LONG_POLL_SECONDS);
        let rate_of = |state: &State<Span>| state.devices.rate(engine.clock.now());
        loop {
            let rate = engine.read(rate_of);
            let request = JobRequest { visitor, after, rate: Some(rate) };
            let has_changed = |now: f64| now > 0.0 && !(rate / 4.0..rate * 4.0).contains(&now);
            tokio::select! {
                biased;
                reply = self.1.post("/quantus/job", &request, timeout) => return reply,
                () = engine.until(|state| has_changed(rate_of(state))) => {}
            }
        }
    }
}

fn outcome_of(verdict: Verdict) -> ShareOutcome {
    match verdict {
        // No nonce is found twice, so a duplicate is one whose first reply was lost.
        Verdict::Accepted | Verdict::Forwarded | Verdict::Duplicate => {
            ShareOutcome::Accepted { forwarded: verdict == Verdict::Forwarded, token: None }
        }
        Verdict::Stale => ShareOutcome::Stale,
        Verdict::WrongPrefix | Verdict::TooWeak => ShareOutcome::Refused,
    }
}
