//! The one loop of mining. Three tasks share a queue: one follows the source's jobs, one searches the latest,
//! and one delivers the shares.

use std::collections::VecDeque;
use std::pin::pin;
use std::time::Duration;

use futures_util::{FutureExt, StreamExt, stream};
use lendwatt_client::{Command, Event, Stage};
use lendwatt_engine::{FallbackGroup, until};
use tokio::sync::watch;

use super::{MiningError, Session};
use crate::{AcceptedShare, Nonce, ShareOutcome, Span};

/// With this many waiting, searching pauses until the source has caught up.
const MAX_UNSENT: usize = 1024;
/// After this long, a share is shown as unanswered.
const USUAL_ANSWER_TIME: Duration = Duration::from_secs(3);
/// Shares go stale within seconds, so after a stop they are not worth longer than this.
const TIME_AFTER_STOP: Duration = Duration::from_secs(5);

/// Where jobs come from, and shares go.
pub(super) trait Source {
    type Job: Clone + PartialEq;
    const SHARES_PER_REQUEST: usize = 1;
    const REQUESTS_AT_ONCE: usize = 1;
    /// Whether a job is over with its first share.
    const WANTS_ONE_SHARE: bool = false;

    /// Keeps the queue's job up to date. It returns only on failure.
    async fn follow(&self, queue: &Queue<Self::Job>) -> Result<std::convert::Infallible, MiningError>;
    /// Each turn should have nonces of its own, so that even a repeated job repeats none.
    fn span(job: &Self::Job, turn: u32) -> Span;
    /// Gives one answer for each nonce.
    async fn submit(&self, job: &Self::Job, nonces: &[Nonce], queue: &Queue<Self::Job>) -> Vec<ShareOutcome>;
}

pub(super) type Queue<Job> = watch::Sender<Backlog<Job>>;

pub(super) struct Backlog<Job> {
    pub job: Option<Job>,
    unsent: VecDeque<(Job, Nonce)>,
}

impl Session<'_> {
    pub(super) async fn mine_from<S: Source>(&self, source: S, groups: Vec<FallbackGroup<Span>>) {
        let run = self.run;
        let queue = Queue::new(Backlog { job: None, unsent: VecDeque::new() });
        let work = async {
            run.engine.opened_device().await;
            run.enter(Stage::Working);
            tokio::select! {
                biased;
                () = run.commanded(|command| command == Command::Finish) => Ok(()),
                Err(why) = source.follow(&queue) => Err(why),
                () = self.search::<S>(&queue) => Ok(()),
            }
        };
        let deliveries = async {
            let requests =
                stream::unfold((), |()| self.next_request::<S>(&queue).map(|next| Some((next?, ()))));
            let deliver = |(job, nonces)| self.deliver(&source, job, nonces, &queue);
            tokio::select! {
                biased;
                () = requests.for_each_concurrent(S::REQUESTS_AT_ONCE, deliver) => {}
                () = run.stopped().then(|()| run.engine.clock.sleep(TIME_AFTER_STOP)) => {}
            }
        };
        let status = || self.status(queue.borrow().job.as_ref().map(|job| S::span(job, 0).target));
        run.conduct(groups, work, deliveries, status, self.emit).await;
    }

    async fn search<S: Source>(&self, queue: &Queue<S::Job>) {
        let has_room = |backlog: &Backlog<_>| backlog.unsent.len() < MAX_UNSENT;
        for turn in 0..=u32::MAX {
            let was_waiting = turn == 0 || queue.borrow().job.is_none();
            until(queue, |backlog| backlog.job.is_some() && has_room(backlog)).await;
            let Some(job) = queue.borrow().job.clone() else { continue };
            if was_waiting {
                // A share is described by the latest status, and this job may be another server's.
                self.run.report_now();
            }
            let span = S::span(&job, turn);
            self.state.borrow_mut().job_began = self.run.engine.clock.now();
            let searching = self.run.engine.stream(span);
            loop {
                let found = tokio::select! {
                    biased;
                    () = until(queue, |backlog| backlog.job.as_ref() != Some(&job) || !has_room(backlog)) => break,
                    found = searching.take_findings(|found| !found.candidates.is_empty()) => found,
                };
                let mut hits = span.hits(found);
                queue.send_modify(|backlog| {
                    if S::WANTS_ONE_SHARE && !hits.is_empty() {
                        hits.truncate(1);
                        backlog.job = None;
                    }
                    backlog.unsent.extend(hits.into_iter().map(|nonce| (job.clone(), nonce)));
                });
            }
        }
    }

    /// The oldest shares that are for one job. `None` once the run has stopped and none is left.
    async fn next_request<S: Source>(&self, queue: &Queue<S::Job>) -> Option<(S::Job, Vec<Nonce>)> {
        tokio::select! {
            biased;
            () = until(queue, |backlog| !backlog.unsent.is_empty()) => {}
            () = self.run.stopped() => {}
        }
        let job = queue.borrow().unsent.front()?.0.clone();
        let mut nonces = Vec::new();
        queue.send_modify(|Backlog { unsent, .. }| {
            let count =
                unsent.iter().take(S::SHARES_PER_REQUEST).take_while(|(other, _)| *other == job).count();
            nonces.extend(unsent.drain(..count).map(|(_, nonce)| nonce));
        });
        Some((job, nonces))
    }

    async fn deliver<S: Source>(&self, source: &S, job: S::Job, nonces: Vec<Nonce>, queue: &Queue<S::Job>) {
        let mut answers = pin!(source.submit(&job, &nonces, queue));
        let count = nonces.len() as u64;
        let answers = tokio::select! {
            biased;
            answers = &mut answers => answers,
            () = self.run.engine.clock.sleep(USUAL_ANSWER_TIME) => {
                self.state.borrow_mut().shares.unanswered += count;
                answers.inspect(|_| self.state.borrow_mut().shares.unanswered -= count).await
            }
        };
        let Span { header, target, .. } = S::span(&job, 0);
        for (&nonce, outcome) in nonces.iter().zip(answers) {
            if let Some((forwarded, token)) = self.count(outcome) {
                self.state.borrow_mut().rates.paid_work += target.expected_hashes();
                (self.emit)(Event::Accepted(AcceptedShare { header, nonce, forwarded, token }));
            }
        }
    }

    /// For a share that the user is told of, gives whether it was forwarded, and its token.
    fn count(&self, outcome: ShareOutcome) -> Option<(bool, Option<String>)> {
        let shares = &mut self.state.borrow_mut().shares;
        let (count, news) = match outcome {
            ShareOutcome::Accepted { forwarded, token } => {
                self.run.count_accepted();
                (&mut shares.accepted, Some((forwarded, token)))
            }
            ShareOutcome::Sent => (&mut shares.sent, Some((true, None))),
            ShareOutcome::Unanswered => (&mut shares.unanswered, None),
            ShareOutcome::Stale => (&mut shares.stale, None),
            ShareOutcome::Refused => (&mut shares.rejected, None),
        };
        *count += 1;
        if let Some((true, _)) = news {
            shares.forwarded += 1;
        }
        news
    }
}
