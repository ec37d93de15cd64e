//! Sees a run's requests through: past failures, and past the order to leave.

use std::time::Duration;

use super::{Command, Proof, Run};
use crate::retries::{Cause, WaitKind};
use crate::{FailedRequest, RequestError, Retries};
use lendwatt_engine::{Work, until};

/// A result whose reply is not waited for is sent again by the next run, and may then count twice.
const LAST_REPLY_TIME: Duration = Duration::from_secs(5);

impl<W: Work> Run<'_, W> {
    /// Repeats a request that fails. Until the server has once answered well, a failure that will not pass
    /// means a wrong setting, and is final. After that, none is.
    pub async fn retry<T>(
        &self,
        what: &'static str,
        request: impl AsyncFn() -> Result<T, RequestError>,
    ) -> Result<T, FailedRequest> {
        let is_final = |error: &RequestError| !error.may_pass && !self.has_reached_server();
        let result = self.keep_trying(what, is_final, request).await;
        result.inspect(|_| self.note_server_reached()).map_err(|error| FailedRequest { what, error })
    }

    /// Repeats a request until it works, its failure is final, or the retry limit is reached.
    pub async fn keep_trying<T>(
        &self,
        what: &'static str,
        is_final: impl Fn(&RequestError) -> bool,
        mut request: impl AsyncFnMut() -> Result<T, RequestError>,
    ) -> Result<T, RequestError> {
        let mut retries = self.retries();
        let mut retried = 0;
        loop {
            self.wait_as_asked(what).await;
            match request().await {
                Err(error) if !is_final(&error) && self.may_retry(retried) => {
                    retried += 1;
                    let delays = (retries.next_delay(), error.wait);
                    let now = self.engine.clock.now();
                    let delay =
                        self.waits.begin((what, WaitKind::Retry), Cause::of(&error, what), delays, now);
                    self.sleep_unless_told(delay).await;
                }
                result => return result,
            }
        }
    }

    /// Ends the wait of every request that has failed, unless the server asked for that wait.
    pub fn try_now(&self) {
        self.told_to_try_now.notify_waiters();
    }

    pub fn retries(&self) -> Retries {
        Retries::new(self.engine.new_seed())
    }

    pub fn may_retry(&self, retried: u32) -> bool {
        self.retry_limit.is_none_or(|limit| retried < limit)
    }

    pub fn proof(&self) -> Proof {
        self.proof.get()
    }

    pub fn has_reached_server(&self) -> bool {
        self.proof() >= Proof::ServerAnswered
    }

    pub fn note_server_reached(&self) {
        self.proof.set(self.proof().max(Proof::ServerAnswered));
    }

    /// Holds back every request of this kind.
    pub fn hold(&self, what: &'static str, error: &RequestError, delay: Duration) {
        let now = self.engine.clock.now();
        self.waits.begin((what, WaitKind::Outage), Cause::of(error, what), (delay, error.wait), now);
    }

    /// Waits although nothing has failed, and tells the user why. `enough` ends it early.
    pub async fn rest(&self, why: String, delay: Duration, enough: impl Future<Output = ()>) {
        let cause = Cause { words: why, http_status: None };
        self.waits.begin(("rest", WaitKind::Rest), cause, (delay, None), self.engine.clock.now());
        tokio::select! {
            biased;
            () = self.sleep_unless_told(delay) => {}
            () = enough => self.waits.end_rests(),
        }
    }

    /// For as long as the server has asked not to be sent such a request, or seems to be down.
    pub async fn wait_as_asked(&self, what: &str) {
        while let Some(held) = self.waits.held(what, self.engine.clock.now()) {
            self.sleep_unless_told(held).await;
        }
    }

    async fn sleep_unless_told(&self, delay: Duration) {
        tokio::select! {
            biased;
            () = self.engine.clock.sleep(delay) => {}
            () = self.told_to_try_now.notified() => self.waits.end(self.engine.clock.now()),
        }
    }

    pub(super) async fn left(&self) {
        self.commanded(|command| command == Command::Leave).await;
        tokio::select! {
            biased;
            () = until(&self.awaited_replies, |&replies| replies == 0) => {}
            () = self.engine.clock.sleep(LAST_REPLY_TIME) => {}
        }
    }

    /// A result is on its way, and leaving would wait for the reply.
    pub fn is_awaiting_reply(&self) -> bool {
        *self.awaited_replies.borrow() > 0
    }

    /// For a request that should not be made twice. Leaving waits a moment for its reply.
    pub async fn unless_leaving<T>(&self, request: impl Future<Output = T>) -> Option<T> {
        if self.command() == Command::Leave {
            return None;
        }
        self.awaited_replies.send_modify(|replies| *replies += 1);
        let reply = request.await;
        self.awaited_replies.send_modify(|replies| *replies -= 1);
        Some(reply)
    }
}
