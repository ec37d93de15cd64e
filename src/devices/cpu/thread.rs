//! A worker on a thread of the operating system.

use std::sync::mpsc;

use futures_util::future::LocalBoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use lendwatt_engine::Fault;
use tokio::sync::oneshot;

use super::{MAX_THREADS, Worker};
use lendwatt_engine::Work;
use lendwatt_input::{InputError, whole_number_within};

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS)
}

/// As it is typed. As in upstream's nice client, 0 means one for every core.
pub fn thread_count(text: &str) -> Result<usize, InputError> {
    whole_number_within(text, 0..=MAX_THREADS).map(|threads| if threads == 0 { cores() } else { threads })
}

/// The thread ends when this is dropped.
pub struct Thread<W: Work>(mpsc::Sender<(W, oneshot::Sender<W::Findings>)>);

impl<W: Work> Thread<W> {
    pub fn spawn(prepare: fn(), search: impl Fn(&W) -> W::Findings + Send + 'static) -> Result<Self, Fault> {
        let (sender, requests) = mpsc::channel::<(W, oneshot::Sender<_>)>();
        let serve = move || {
            prepare();
            for (work, reply) in requests.iter().filter(|(_, reply)| !reply.is_closed()) {
                // The engine may have stopped listening.
                let _ = reply.send(search(&work));
            }
        };
        let thread = std::thread::Builder::new().name("search".into()).spawn(serve);
        thread
            .map(|_| Self(sender))
            .map_err(|error| Fault::Failed(format!("a thread could not be started: {error}")))
    }
}

impl<W: Work> Worker<W> for Thread<W> {
    fn search(&self, work: &W) -> LocalBoxFuture<'static, Result<W::Findings, Fault>> {
        let (reply, findings) = oneshot::channel();
        // If the thread is gone, the reply is dropped here and the future fails.
        let _ = self.0.send((work.clone(), reply));
        findings.map_err(|_| Fault::Failed("its thread ended".into())).boxed_local()
    }
}
