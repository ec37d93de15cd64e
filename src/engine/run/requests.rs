//! Sees a run's requests through: past failures, and past the order to leave.

use std::time::Duration;

use super::{Command, Run};
use crate::engine::{RequestError, Retries, Work, until};

/// A result whose reply is not waited for is sent again by the next run, and may then count twice.
const LAST_REPLY_TIME: Duration = Duration::from_secs(1);

impl<W: Work> Run<'_, W> {
    /// Repeats a request that fails. Until the server has once answered well, a failure that will not pass
    /// means a wrong setting, and is final. After that, none is.
    pub(crate) async fn retry<T>(
        &self,
        what: &'static str,
        request: impl AsyncFn() -> Result<T, RequestError>,
    ) -> Result<T, String> {
        let is_final = |error: &RequestError| !error.may_pass && !self.has_reached_server.get();
        let result = self.keep_trying(what, is_final, request).await;
        result.inspect(|_| self.has_reached_server.set(true)).map_err(|error| error.explain(what))
    }

    /// Repeats a request until it works, its failure is final, or the retry limit is reached.
    pub(crate) async fn keep_trying<T>(
        &self,
        what: &'static str,
        is_final: impl Fn(&RequestError) -> bool,
        mut request: impl AsyncFnMut() -> Result<T, RequestError>,
    ) -> Result<T, RequestError> {
        let clock = &self.engine.clock;
        let (mut retries, mut retried) = (Retries::new(self.engine.random.borrow_mut().u64(..)), 0);
        loop {
            self.wait_as_asked(what).await;
            match request().await {
                Err(error) if !is_final(&error) && self.retry_limit != Some(retried) => {
                    retried += 1;
                    tokio::select! {
                        biased;
                        () = clock.sleep(self.waits.begin(what, &error, &mut retries, clock.now())) => {}
                        () = self.engine.told_to_try_now.notified() => self.waits.end(clock.now()),
                    }
                }
                result => return result,
            }
        }
    }

    /// For as long as the server has asked not to be sent such a request.
    pub(crate) async fn wait_as_asked(&self, what: &str) {
        let clock = &self.engine.clock;
        while let Some(asked) = self.waits.asked(what, clock.now()) {
            clock.sleep(asked).await;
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

    /// For a request that should not be made twice. Leaving waits a moment for its reply.
    pub(crate) async fn unless_leaving<T>(&self, request: impl Future<Output = T>) -> Option<T> {
        if self.command() == Command::Leave {
            return None;
        }
        self.awaited_replies.send_modify(|replies| *replies += 1);
        let reply = request.await;
        self.awaited_replies.send_modify(|replies| *replies -= 1);
        Some(reply)
    }
}
