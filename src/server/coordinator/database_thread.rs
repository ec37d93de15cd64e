//! The thread that uses the database. Requests that arrive during one write to disk share the next, and
//! none is answered before that is done.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::Context;
use axum::http::StatusCode;
use tokio::sync::oneshot;

use super::store::Store;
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
pub struct DatabaseThread(mpsc::SyncSender<Order>);

impl DatabaseThread {
    /// Without a folder, the database is in memory.
    pub fn open(data: Option<&Path>) -> anyhow::Result<Self> {
        let store = match data {
            Some(data) => {
                Store::open(data).with_context(|| format!("could not use the data in {}", data.display()))?
            }
            None => Store::in_memory()?,
        };
        let (sender, orders) = mpsc::sync_channel(MAX_WAITING);
        std::thread::Builder::new().name("database".into()).spawn(move || work(store, &orders))?;
        Ok(Self(sender))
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

fn work(mut store: Store, orders: &mpsc::Receiver<Order>) {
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
                Ok(replies) => replies.into_iter().for_each(|reply| reply()),
                Err(error) => log_failure(&error),
            }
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
