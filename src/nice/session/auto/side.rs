//! One mode's session, as it is started and halted from outside.

use super::super::{Allowed, Deliveries, Session, SessionError};
use crate::Search;

pub struct Side<'s, 'a, W: Search> {
    pub session: &'s Session<'a, W>,
    pub deliveries: Deliveries<'a, W>,
}

impl<W: Search> Side<'_, '_, W> {
    pub fn take_kept_fields(&self, most: u64) {
        self.session.take_kept_fields(most, &self.deliveries);
    }

    pub async fn inherit_until_failure(&self) {
        self.session.inherit_until_failure(&self.deliveries).await;
    }

    pub fn is_searching(&self) -> bool {
        self.session.run.engine.read(|state| state.queue.jobs().any(|job| !job.is_finished()))
    }

    /// Whether any field is being searched or delivered.
    pub fn holds_fields(&self) -> bool {
        self.session.run.engine.read(|state| state.queue.jobs().next().is_some())
    }

    pub async fn all_searched(&self) {
        self.session.run.engine.until(|state| state.queue.jobs().all(|job| job.is_finished())).await;
    }

    /// Claims that are on their way when the turn ends are waited for, so that none is abandoned.
    pub async fn claim_until(
        &self,
        allowed: Allowed,
        preparation: impl Future<Output = Result<(), SessionError>>,
        end_of_turn: impl Future<Output = ()>,
    ) -> Result<(), SessionError> {
        let session = self.session;
        session.allowed.set(allowed);
        session.shortage.set(None);
        let claim = async {
            preparation.await?;
            Box::pin(session.keep_claiming(&self.deliveries)).await
        };
        let wind_down = async {
            end_of_turn.await;
            session.allowed.set(Allowed::NONE);
            session.throttle.claims.all_answered().await;
        };
        let result = tokio::select! {
            biased;
            result = claim => result,
            () = wind_down => Ok(()),
        };
        session.run.end_rests();
        result
    }

    /// One of our servers is to know both sessions as one contributor.
    pub fn adopt_identity_of<V: Search>(&self, other: &Side<V>) {
        if self.session.contributor.borrow().is_none() {
            self.session.contributor.replace(other.session.contributor.borrow().clone());
        }
    }
}
