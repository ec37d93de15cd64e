//! Mining for a relay. Three tasks meet at a desk: one follows the relay's jobs, one searches the latest,
//! and one delivers the shares.

use std::cell::Cell;
use std::collections::VecDeque;
use std::time::Duration;

use tokio::sync::watch;

use super::{LAST_CALL, SENDING, Session, TIMEOUT, is_refusal, next_hits};
use lendwatt_client::{Client, Command, RequestError, Stage, for_display};
use lendwatt_engine::{State, until};
use crate::wire::{
    Assignment, Job, JobRequest, LONG_POLL_SECONDS, MAX_SHARES_PER_REQUEST, Shares, Verdict, Verdicts,
    VisitorId, Welcome,
};
use crate::{AcceptedShare, Nonce, Span};

/// Should a relay answer polls at once with no news, it is not asked again any sooner.
const SHORTEST_POLL: Duration = Duration::from_secs(1);
/// With this many waiting, searching pauses until the relay has caught up.
const MAX_UNSENT: usize = 1024;
const UNKNOWN_VISITOR: Option<u16> = Some(404);

#[derive(Clone, Copy, PartialEq)]
struct Posting {
    visitor: VisitorId,
    serial: u64,
    job: Job,
}

#[derive(Default)]
struct Desk {
    /// `None` while the relay has no job or cannot be reached. Shares wait until it is known whether they
    /// are still good.
    current: Option<Posting>,
    unsent: VecDeque<(Posting, Nonce)>,
}

pub struct Relay<'a> {
    session: &'a Session<'a>,
    client: &'a Client,
    desk: watch::Sender<Desk>,
    last_serial: Cell<Option<u64>>,
}

impl<'a> Relay<'a> {
    pub fn new(session: &'a Session<'a>, client: &'a Client) -> Self {
        Self { session, client, desk: watch::Sender::default(), last_serial: Cell::default() }
    }

    pub async fn mine(&self) -> Result<(), String> {
        let run = self.session.run;
        run.engine.opened_device().await;
        run.enter(Stage::Working);
        tokio::select! {
            biased;
            () = run.commanded(|command| command == Command::Finish) => Ok(()),
            why = self.follow() => Err(why),
            () = self.search() => Ok(()),
        }
    }

    /// Returns only on failure.
    async fn follow(&self) -> String {
        loop {
            let followed = async { self.follow_as(self.join().await?).await };
            if let Err(why) = followed.await {
                return why;
            }
            self.session.run.engine.clock.sleep(SHORTEST_POLL).await;
        }
    }

    async fn join(&self) -> Result<VisitorId, String> {
        let Session { run, progress, .. } = self.session;
        let join = async || self.client.post_empty("/quantus/join", TIMEOUT).await;
        let Welcome { visitor, terms } = run.retry("join the relay", join).await?;
        if *progress.borrow_mut().terms.get_or_insert_with(|| terms.clone()) != terms {
            return Err("The relay has changed who is paid, so mining has stopped.".into());
        }
        Ok(visitor)
    }

    /// Returns when the relay has forgotten this visitor.
    async fn follow_as(&self, visitor: VisitorId) -> Result<(), String> {
        let Session { run, progress, .. } = self.session;
        loop {
            let soonest = run.engine.clock.sleep(SHORTEST_POLL);
            let Some(Assignment { serial, job, waiting, upstream_refusal }) =
                run.retry("get a job", async || self.poll(visitor).await).await?
            else {
                return Ok(());
            };
            progress.borrow_mut().waiting = waiting.as_deref().map(for_display);
            progress.borrow_mut().upstream_refusal = upstream_refusal.map(|why| for_display(&why) + ".");
            let is_news = self.last_serial.replace(Some(serial)) != Some(serial);
            self.post(job.map(|job| Posting { visitor, serial, job }));
            if !is_news {
                soonest.await;
            }
        }
    }

    /// Waits for news, and asks afresh whenever the rate has changed enough to want another share target.
    async fn poll(&self, visitor: VisitorId) -> Result<Option<Assignment>, RequestError> {
        let (run, client) = (self.session.run, self.client);
        let rate_of = |state: &State<Span>| state.crew.rate(run.engine.clock.now());
        let reply = loop {
            let rate = run.engine.read(rate_of);
            let request = JobRequest { visitor, after: self.last_serial.get(), rate: Some(rate) };
            let has_changed = |now: f64| now > 0.0 && !(rate / 4.0..rate * 4.0).contains(&now);
            tokio::select! {
                biased;
                reply = client.post("/quantus/job", &request, TIMEOUT + Duration::from_secs(LONG_POLL_SECONDS)) => break reply,
                () = run.engine.until(|state| has_changed(rate_of(state))) => {}
            }
        };
        reply.map(Some).or_else(|error| {
            self.last_serial.set(None);
            self.post(None);
            if error.status == UNKNOWN_VISITOR { Ok(None) } else { Err(error) }
        })
    }

    fn post(&self, posting: Option<Posting>) {
        self.session.progress.borrow_mut().target = posting.map(|posting| posting.job.share_target);
        self.desk.send_modify(|desk| desk.current = posting);
    }

    async fn search(&self) {
        // Each turn has a part of the nonce space to itself, so even a repeated job repeats no nonce.
        for turn in 0..=u32::MAX {
            let has_room = |desk: &Desk| desk.unsent.len() < MAX_UNSENT;
            until(&self.desk, |desk| desk.current.is_some() && has_room(desk)).await;
            let Some(posting) = self.desk.borrow().current else { continue };
            let span =
                Span::on_line(posting.job.header, posting.job.share_target, &posting.job.nonce_prefix, turn);
            let job = self.session.run.engine.stream(span);
            loop {
                tokio::select! {
                    biased;
                    hits = next_hits(&span, &job) => {
                        let shares = hits.into_iter().map(|nonce| (posting, nonce));
                        self.desk.send_modify(|desk| desk.unsent.extend(shares));
                    }
                    () = until(&self.desk, |desk| desk.current != Some(posting) || !has_room(desk)) => break,
                }
            }
        }
    }

    pub async fn deliver(&self) {
        let run = self.session.run;
        let last_call = async {
            run.stopped().await;
            tokio::select! {
                () = until(&self.desk, |desk| desk.unsent.is_empty() || desk.current.is_none()) => {}
                () = run.engine.clock.sleep(LAST_CALL) => {}
            }
        };
        let keep_sending = async {
            loop {
                let send = async || self.send_oldest().await;
                if let Err(error) = run.keep_trying(SENDING, is_refusal, send).await {
                    run.engine.notify(error.explain(SENDING));
                }
            }
        };
        tokio::select! {
            biased;
            () = last_call => {}
            () = keep_sending => {}
        }
    }

    /// Shares stay on the desk until the relay has judged them.
    async fn send_oldest(&self) -> Result<(), RequestError> {
        until(&self.desk, |desk| desk.current.is_some() && !desk.unsent.is_empty()).await;
        let (posting, nonces, is_stale) = {
            let Desk { current, unsent } = &*self.desk.borrow();
            let posting = unsent[0].0;
            let together =
                unsent.iter().take_while(|(other, _)| *other == posting).take(MAX_SHARES_PER_REQUEST);
            let round = |posting: Posting| (posting.visitor, posting.job.round);
            (
                posting,
                Vec::from_iter(together.map(|&(_, nonce)| nonce)),
                current.map(round) != Some(round(posting)),
            )
        };
        let shares = Shares { visitor: posting.visitor, serial: posting.serial, nonces };
        let all = |verdict| vec![verdict; shares.nonces.len()];
        let (verdicts, result) = if is_stale {
            (all(Verdict::Stale), Ok(()))
        } else {
            match self.client.post("/quantus/shares", &shares, TIMEOUT).await {
                Ok(Verdicts { verdicts }) => (verdicts, Ok(())),
                Err(error) if !is_refusal(&error) => return Err(error),
                Err(error) if error.status == UNKNOWN_VISITOR => (all(Verdict::Stale), Ok(())),
                Err(error) => (all(Verdict::TooWeak), Err(error)),
            }
        };
        for (&nonce, verdict) in shares.nonces.iter().zip(verdicts) {
            self.tally(posting, nonce, verdict);
        }
        self.desk.send_modify(|desk| drop(desk.unsent.drain(..shares.nonces.len())));
        result
    }

    fn tally(&self, posting: Posting, nonce: Nonce, verdict: Verdict) {
        let forwarded = verdict == Verdict::Forwarded;
        match verdict {
            // No nonce is found twice, so a duplicate is one whose first reply was lost.
            Verdict::Accepted | Verdict::Forwarded | Verdict::Duplicate => {
                self.session.accept(AcceptedShare {
                    header: posting.job.header,
                    nonce,
                    forwarded,
                    token: None,
                });
            }
            Verdict::Stale => self.session.count(|shares| shares.stale += 1),
            Verdict::WrongPrefix | Verdict::TooWeak => self.session.count(|shares| shares.rejected += 1),
        }
    }
}
