//! The thread that uses the database. Requests that arrive during one write to disk share the next, and
//! none is answered before that is done.

use std::sync::{Arc, Weak, mpsc};
use std::time::Duration;

use anyhow::Context;
use axum::http::StatusCode;
use tokio::sync::oneshot;

use super::store::{News, Store};
use crate::error::Refusal;

const MAX_WAITING: usize = 4096;
const MAX_TOGETHER: usize = 256;

type Reply = Box<dyn FnOnce()>;
type Task = Box<dyn FnOnce(&mut Store) -> Reply + Send>;

enum Order {
    Do(Task),
    Close(oneshot::Sender<anyhow::Result<()>>),
}

/// The thread ends when this is closed, or the last copy is dropped.
#[derive(Clone)]
pub struct DatabaseThread(mpsc::SyncSender<Order>, Weak<()>);

impl DatabaseThread {
    /// A server that is embedded in a client leaves the telling of finds to that.
    pub fn start(store: Store, logs_finds: bool) -> std::io::Result<Self> {
        let ((sender, orders), life) = (mpsc::sync_channel(MAX_WAITING), Arc::new(()));
        let handle = Self(sender, Arc::downgrade(&life));
        std::thread::Builder::new().name("database".into()).spawn(move || {
            work(store, &orders, logs_finds);
            drop(life);
        })?;
        Ok(handle)
    }

    pub fn is_closed(&self) -> bool {
        self.1.strong_count() == 0
    }

    /// After the tasks that are waiting.
    pub async fn close(self) -> anyhow::Result<()> {
        let (sender, closed) = oneshot::channel();
        let _ = self.0.send(Order::Close(sender));
        closed.await?.context("the results are safe, but copy the -wal file along with the database")
    }

    pub async fn ask<T: Send + 'static>(
        &self,
        task: impl FnOnce(&mut Store) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (sender, answer) = oneshot::channel();
        let task: Task = Box::new(move |store| {
            let result = task(store);
            Box::new(move || drop(sender.send(result)))
        });
        self.0
            .try_send(Order::Do(task))
            .map_err(|_| Refusal::unavailable("The server is busy.", Duration::from_secs(1)))?;
        answer.await.unwrap_or_else(|_| Err(database_failure()))
    }
}

fn work(mut store: Store, orders: &mpsc::Receiver<Order>, logs_finds: bool) {
    for first in orders {
        let (mut tasks, mut closing) = (Vec::new(), None);
        for order in std::iter::once(first).chain(orders.try_iter()).take(MAX_TOGETHER) {
            match order {
                Order::Do(task) => tasks.push(task),
                Order::Close(sender) => closing = Some(sender),
            }
        }
        if !tasks.is_empty() {
            match store.together(|store| Vec::from_iter(tasks.into_iter().map(|task| task(store)))) {
                Ok(replies) => {
                    store.news.iter().for_each(|news| match news {
                        News::NearMiss(_) | News::NiceNumber(_) if !logs_finds => {}
                        // Apart, since each line of code has its own limit in the log.
                        News::NearMiss(text) => tracing::info!("{text}"),
                        News::NiceNumber(text) => tracing::info!("{text}"),
                        News::Finished(text) => tracing::info!("{text}"),
                        News::Trouble(text) => tracing::warn!("{text}"),
                    });
                    replies.into_iter().for_each(|reply| reply());
                }
                Err(error) => log_failure(&error),
            }
            store.news.clear();
        }
        if let Some(sender) = closing {
            return drop(sender.send(store.close()));
        }
    }
}

/// The cause is for the operator, and not for the client.
impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        log_failure(&error);
        database_failure()
    }
}

fn log_failure(error: &anyhow::Error) {
    tracing::warn!("The database failed: {error:#}");
}

fn database_failure() -> Refusal {
    Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, "The database failed.")
}
