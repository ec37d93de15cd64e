//! The secret by which one of our own servers knows this contributor. Each server gives its own, with the first claim.
//!
//! Runs that begin together are each offered another. They must be one member, or each would confirm the other's
//! results. So the first to be stored is taken by all, which the server allows: a claim that came with no secret may be
//! answered with any.

use std::time::Duration;

use lendwatt_client::{Lock, RECORD_VERSION, Unreadable, fingerprint, read_record, write_record};
use serde::{Deserialize, Serialize};

use super::Session;
use crate::Search;
use crate::wire::Contributor;

/// Together, as long as another run may take over one read and one write.
const LOCK_TRIES: u32 = 200;
const BETWEEN_TRIES: Duration = Duration::from_millis(50);

#[derive(Serialize, Deserialize)]
struct Record {
    server: String,
    contributor: Contributor,
}

impl<W: Search> Session<'_, W> {
    fn identity_key(&self) -> String {
        format!("contributor-{}", fingerprint(&self.api.client.root))
    }

    fn identity_in(&self, record: Record) -> Option<Contributor> {
        (record.server == self.api.client.root).then_some(record.contributor)
    }

    pub(super) async fn recall_identity(&self) {
        let text = self.storage.read(&self.identity_key()).await.flatten();
        let record = text.and_then(|text| read_record(&text, RECORD_VERSION).ok());
        self.contributor.replace(record.and_then(|record| self.identity_in(record)));
    }

    /// The secret that a claim is to be answered with.
    pub(super) async fn identity_given(&self, offered: Contributor) -> Contributor {
        if let Some(known) = self.contributor.borrow().clone() {
            return known;
        }
        let stored = self.store_unless_there_is_one(&offered).await;
        self.contributor.borrow_mut().get_or_insert(stored.unwrap_or(offered)).clone()
    }

    /// Gives the one that there is.
    async fn store_unless_there_is_one(&self, offered: &Contributor) -> Option<Contributor> {
        let key = self.identity_key();
        let _lock = self.wait_for_lock(&key).await;
        match self.storage.read(&key).await?.map(|text| read_record(&text, RECORD_VERSION)) {
            Some(Ok(record)) => self.identity_in(record),
            Some(Err(Unreadable::Newer)) => None,
            Some(Err(Unreadable::Damaged)) | None => {
                let record = Record { server: self.api.client.root.clone(), contributor: offered.clone() };
                self.storage.write(&key, &write_record(&record, RECORD_VERSION)).await;
                None
            }
        }
    }

    /// `None` if the store has no locks, or their holder is frozen.
    async fn wait_for_lock(&self, name: &str) -> Option<Lock> {
        for _ in 0..LOCK_TRIES {
            if let Some(lock) = self.storage.try_lock(name).await? {
                return Some(lock);
            }
            self.run.engine.clock.sleep(BETWEEN_TRIES).await;
        }
        None
    }
}
