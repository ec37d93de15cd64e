//! The secret by which one of our own servers knows this contributor. Each server gives its own, with the first claim.

use lendwatt_client::{RECORD_VERSION, fingerprint, read_record, write_record};
use serde::{Deserialize, Serialize};

use super::Session;
use crate::Search;
use crate::wire::Contributor;

#[derive(Serialize, Deserialize)]
struct Record {
    server: String,
    contributor: Contributor,
}

impl<W: Search> Session<'_, W> {
    fn identity_key(&self) -> String {
        format!("contributor-{}", fingerprint(&self.api.client.root))
    }

    pub(super) async fn recall_identity(&self) {
        let text = self.storage.read(&self.identity_key()).await.flatten();
        let record = text.and_then(|text| read_record::<Record>(&text, RECORD_VERSION).ok());
        self.contributor
            .replace(record.filter(|it| it.server == self.api.client.root).map(|it| it.contributor));
    }

    pub(super) fn adopt_identity(&self, given: &Option<Contributor>) {
        if given.is_some() && self.contributor.borrow().is_none() {
            self.contributor.replace(given.clone());
            self.has_new_identity.notify_one();
        }
    }

    /// Apart from the claim, which must not wait for storage. It never returns.
    pub(super) async fn keep_identity<Never>(&self) -> Never {
        loop {
            self.has_new_identity.notified().await;
            let key = self.identity_key();
            let contributor = self.contributor.borrow().clone();
            if let (Some(contributor), Some(None)) = (contributor, self.storage.read(&key).await) {
                self.storage
                    .write(
                        &key,
                        &write_record(
                            &Record { server: self.api.client.root.clone(), contributor },
                            RECORD_VERSION,
                        ),
                    )
                    .await;
            }
        }
    }
}
