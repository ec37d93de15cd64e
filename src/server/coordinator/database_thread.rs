//! The thread that uses the database. Requests that arrive during one write to disk share the next, and
//! none is answered before that is done.

use std::sync::mpsc::RecvTimeoutError;
use std::sync::{Arc, Weak, mpsc};
use std::time::{Duration, Instant};

use anyhow::Context;
use axum::http::StatusCode;
use tokio::sync::oneshot;

use super::now;
use super::store::{News, Store};
use crate::error::Refusal;

const MAX_WAITING: usize = 4096;
const MAX_TOGETHER: usize = 256;
const UPKEEP_INTERVAL: Duration = Duration::from_millis(250);
/// Of a chore. It leaves room for requests, and for an `admin` command to write.
const BETWEEN_BATCHES: Duration = Duration::from_millis(10);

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
    /// A server that is embedded in a client leaves the telling of finds and waits to that.
    pub fn start(store: Store, is_embedded: bool) -> std::io::Result<Self> {
        let ((sender, orders), life) = (mpsc::sync_channel(MAX_WAITING), Arc::new(()));
        let handle = Self(sender, Arc::downgrade(&life));
        std::thread::Builder::new().name("database".into()).spawn(move || {
            work(store, &orders, is_embedded);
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

fn work(mut store: Store, orders: &mpsc::Receiver<Order>, is_embedded: bool) {
    let mut upkeep_at = Instant::now();
    loop {
        if Instant::now() >= upkeep_at {
            let rest = keep_up(&mut store, is_embedded).unwrap_or_else(|error| {
                log_failure(&error);
                UPKEEP_INTERVAL
            });
            upkeep_at = Instant::now() + rest;
        }
        let first = match orders.recv_timeout(upkeep_at.saturating_duration_since(Instant::now())) {
            Ok(order) => order,
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => return,
        };
        let mut tasks = Vec::new();
        let mut closing = None;
        for order in std::iter::once(first).chain(orders.try_iter()).take(MAX_TOGETHER) {
            match order {
                Order::Do(task) => tasks.push(task),
                Order::Close(sender) => closing = Some(sender),
            }
        }
        if !tasks.is_empty() {
            let run_all = |store: &mut Store| Vec::from_iter(tasks.into_iter().map(|task| task(store)));
            match commit(&mut store, is_embedded, run_all) {
                Ok(replies) => replies.into_iter().for_each(|reply| reply()),
                Err(error) => log_failure(&error),
            }
        }
        if let Some(sender) = closing {
            return drop(sender.send(store.close()));
        }
    }
}

/// Does what no request asks for, and gives the time until it should again.
fn keep_up(store: &mut Store, is_embedded: bool) -> anyhow::Result<Duration> {
    if store.has_chores()? {
        commit(store, is_embedded, |store| store.do_chore(now()))??;
        return Ok(BETWEEN_BATCHES);
    }
    // A chore may have ended a base, here or in an `admin` command, which has no log.
    if !store.unannounced_ends()?.is_empty() {
        commit(store, is_embedded, Store::announce_finished_bases)??;
    }
    store.note_waits(now())?;
    log(std::mem::take(&mut store.news), is_embedded);
    Ok(UPKEEP_INTERVAL)
}

/// The log tells only of what has reached the disk.
fn commit<T>(
    store: &mut Store,
    is_embedded: bool,
    changes: impl FnOnce(&mut Store) -> T,
) -> anyhow::Result<T> {
    let outcome = store.together(changes);
    let news = std::mem::take(&mut store.news);
    outcome.inspect(|_| log(news, is_embedded))
}

fn log(all_news: Vec<News>, is_embedded: bool) {
    for news in all_news {
        match news {
            News::NearMiss(_) | News::NiceNumber(_) | News::Waiting(_) if is_embedded => {}
            News::Trouble(text) => tracing::warn!("{text}"),
            News::NearMiss(text) | News::NiceNumber(text) | News::Waiting(text) | News::Finished(text) => {
                tracing::info!("{text}");
            }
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
