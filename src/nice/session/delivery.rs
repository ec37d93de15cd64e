//! Takes a claimed field's result to the server.

use super::Session;
use crate::engine::{Event, Job, RequestError};
use crate::nice::{AcceptedField, Span};

pub struct Claimed<'a> {
    pub claim_id: u128,
    pub field: Span,
    pub job: Job<'a, Span>,
}

impl Session<'_> {
    pub(super) async fn deliver(&self, Claimed { claim_id, field, job }: Claimed<'_>) {
        let submit = async || {
            let Some(tally) = job.findings().await else { return Ok(None) };
            // Every batch has been verified. This guards how they were put together.
            tally.verify(&field, false).map_err(RequestError::lasting)?;
            self.api.submit(claim_id, &tally).await.map(|()| Some(tally))
        };
        match self.run.retry("submit a result", submit).await {
            Ok(None) => self.progress.borrow_mut().keep(field.base(), &job.findings_so_far()),
            Ok(Some(tally)) => {
                self.progress.borrow_mut().accept(field.base(), &tally);
                drop(job);
                (self.emit)(Event::Accepted(AcceptedField::new(&field, &tally)));
            }
            Err(why) => {
                self.progress.borrow_mut().refusals_in_a_row += 1;
                self.run.engine.notify(format!("{why} It was for {field}."));
            }
        }
    }
}
