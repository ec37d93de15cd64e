//! The status code of a request that has failed. A run's messages leave it out, since pages show them too.

use std::cell::Cell;

use futures_util::future::LocalBoxFuture;
use lendwatt_client::native::Network;
use lendwatt_client::{Http, NoReply, Request, Response};

thread_local! {
    /// A run has one server, and makes its requests and its reports on one thread.
    static LAST_FAILED_STATUS: Cell<Option<u16>> = const { Cell::new(None) };
}

/// For the log's line about a failure.
pub fn added_to(message: &str) -> String {
    match LAST_FAILED_STATUS.get() {
        Some(status) => format!("{message} (The last reply had HTTP status {status}.)"),
        None => message.into(),
    }
}

pub struct NotingStatus(pub Network);

impl Http for NotingStatus {
    fn send<'this: 'reply, 'request: 'reply, 'reply>(
        &'this self,
        request: Request<'request>,
    ) -> LocalBoxFuture<'reply, Result<Response, NoReply>> {
        Box::pin(async move {
            let reply = self.0.send(request).await;
            let status = reply.as_ref().ok().map(|reply| reply.status);
            LAST_FAILED_STATUS.set(status.filter(|&status| status >= 300));
            reply
        })
    }
}
