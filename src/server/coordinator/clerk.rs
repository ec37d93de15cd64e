//! The thread that uses the database. Requests that arrive during one write to disk share the next, and
//! none is answered before that is done.

use std::sync::mpsc;
use std::time::Duration;

use axum::http::StatusCode;
use tokio::sync::oneshot;

use super::store::Store;
use crate::server::error::Refusal;
use crate::server::log;

const MAX_WAITING: usize = 4096;
const MAX_TOGETHER: usize = 256;

type Reply = Box<dyn FnOnce()>;
type Task = Box<dyn FnOnce(&mut Store) -> Reply + Send>;

/// The thread ends when this is dropped.
pub struct Clerk(mpsc::SyncSender<Task>);

impl Clerk {
    pub fn spawn(mut store: Store) -> std::io::Result<Self> {
        let (sender, tasks) = mpsc::sync_channel::<Task>(MAX_WAITING);
        std::thread::Builder::new().name("database".into()).spawn(move || {
            for first in &tasks {
                let group = std::iter::once(first).chain(tasks.try_iter()).take(MAX_TOGETHER);
                match store.together(|store| Vec::from_iter(group.map(|task| task(store)))) {
                    Ok(replies) => replies.into_iter().for_each(|reply| reply()),
                    Err(error) => log_failure(&error),
                }
            }
        })?;
        Ok(Self(sender))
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
            .try_send(task)
            .map_err(|_| Refusal::unavailable("The server is busy.", Duration::from_secs(1)))?;
        answer.await.unwrap_or_else(|_| Err(database_failure()))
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
    log(&format!("The database failed: {error:#}"));
}

fn database_failure() -> Refusal {
    Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, "The database failed.")
}
