//! Follows a claimed field: keeps its finds as they come, and takes its result to the server.

use super::{Parcel, Session};
use crate::engine::{Event, RequestError, Stage};
use crate::nice::{AcceptedField, Find, KeptFind, Tally};

const SUBMITTING: &str = "submit a result";
const MAX_REFUSALS_IN_A_ROW: u32 = 3;
/// The public server answers 500 to any list with a number this large, for ever.
const TOO_LARGE_TO_LIST: u128 = 1 << 64;
/// It may also be any server's passing trouble, so one 500 is not enough to tell.
const TRIES_WITH_A_LARGE_NUMBER: u32 = 3;

enum Ending {
    Accepted(Tally),
    Unfinished,
    /// Says why the findings fail the checks that a server would make.
    Unsound(String),
    TooLarge(Find),
}

impl<'a> Session<'a> {
    pub(super) async fn deliver(&self, parcel: Parcel<'a>) {
        let (field, mut kept, mut server_errors) = (parcel.work, Vec::new(), 0);
        self.follow(&parcel, &mut kept).await;
        let submit = async || {
            let Some(tally) = self.outbox.result(&parcel).await else { return Ok(Ending::Unfinished) };
            // Every batch has been verified. This guards how they were put together.
            if let Err(why) = tally.verify(&field, false) {
                return Ok(Ending::Unsound(why));
            }
            let Some(sent) = self.run.unless_leaving(self.api.submit(&parcel.claim, &tally)).await else {
                return Ok(Ending::Unfinished);
            };
            let Err(error) = sent else { return Ok(Ending::Accepted(tally)) };
            server_errors += u32::from(error.status == Some(500));
            match tally.listed.iter().find(|find| find.number >= TOO_LARGE_TO_LIST) {
                Some(&find) if server_errors == TRIES_WITH_A_LARGE_NUMBER => Ok(Ending::TooLarge(find)),
                _ => Err(error),
            }
        };
        let ending = self.run.keep_trying(SUBMITTING, submit).await;
        // Storage may have failed before, or the field may have been searched again.
        self.keep_finds(&parcel, &mut kept).await;
        self.conclude(parcel, ending);
    }

    /// Returns when the field is finished, or never will be.
    async fn follow(&self, parcel: &Parcel<'a>, kept: &mut Vec<Find>) {
        loop {
            let listed = self.keep_finds(parcel, kept).await;
            if !parcel.job.changes_so(|tally| tally.listed.len() != listed).await {
                return;
            }
        }
    }

    /// Returns how many the field has so far.
    async fn keep_finds(&self, parcel: &Parcel<'a>, kept: &mut Vec<Find>) -> usize {
        let listed = parcel.job.findings_so_far().listed;
        for find in &listed {
            let record = KeptFind::new(parcel.work.base(), find);
            if record.is_nice() && self.progress.borrow_mut().note_nice(&record) {
                let KeptFind { base, number, .. } = &record;
                self.run.engine.notify(format!("{number} is a nice number in base {base}!"));
            }
        }
        for find in &listed {
            if !kept.contains(find) {
                if !KeptFind::new(parcel.work.base(), find).keep(self.storage).await {
                    break;
                }
                kept.push(*find);
            }
        }
        listed.len()
    }

    fn conclude(&self, parcel: Parcel<'a>, ending: Result<Ending, RequestError>) {
        let (engine, field) = (self.run.engine, parcel.work);
        match ending {
            Ok(Ending::Accepted(tally)) => {
                self.progress.borrow_mut().accept(field.base(), &tally);
                self.run.count_accepted();
                self.outbox.strike_off(parcel);
                (self.emit)(Event::Accepted(AcceptedField::new(&field, &tally)));
            }
            Ok(Ending::Unfinished) => self.outbox.save_soon(),
            Ok(Ending::Unsound(why)) => {
                self.outbox.strike_off(parcel);
                self.fail(format!("The result for {field} was not sent: {why}."));
            }
            Ok(Ending::TooLarge(Find { number, num_uniques })) => {
                self.outbox.set_aside(parcel);
                engine.notify(format!(
                    "The server answers 500 to the result that lists {number}, with {num_uniques} uniques in base {}. \
                     It may be unable to store a number of 2^64 or more, so tell its operator. The result and the \
                     number are kept, and the next run will try again.",
                    field.base()
                ));
            }
            Err(error) if error.is_refusal() => {
                let why = format!("{} It was for {field}.", error.explain(SUBMITTING));
                // A server that has been reset knows no old claim, and may well take new ones.
                let refusals = (!parcel.is_inherited).then(|| self.progress.borrow_mut().note_refusal());
                self.outbox.strike_off(parcel);
                if self.plan.fields.is_some() && refusals.is_some() {
                    return self.fail(why);
                }
                engine.notify(why);
                if refusals >= Some(MAX_REFUSALS_IN_A_ROW) {
                    self.fail("The server keeps refusing the results.".into());
                }
            }
            Err(error) => {
                self.outbox.set_aside(parcel);
                self.fail(format!("{} It is kept for the next run.", error.explain(SUBMITTING)));
            }
        }
    }

    fn fail(&self, why: String) {
        if self.run.stage() == Stage::Stopped {
            self.run.engine.notify(why);
        } else {
            self.failure.send_modify(|failure| _ = failure.get_or_insert(why));
        }
    }
}
