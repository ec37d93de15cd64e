//! Keeps each claim in storage from when it is made until the server has accepted its result: first as a
//! checkpoint, then as the result. A later run sends or resumes whatever this one leaves.

mod format;
mod record_files;
mod schedule;
mod totals_store;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use web_time::UNIX_EPOCH;

use futures_util::future::join;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::storage::{Storage, Unreadable, to_json};
use crate::{Store, Totals};
pub use format::fingerprint;
use lendwatt_engine::Checkpoint;
use lendwatt_engine::DeviceTag;
use lendwatt_engine::{Engine, Job, Work, until};
use record_files::{Line, RecordFiles};
use schedule::{Need, Schedule};
use totals_store::{Gain, TotalsStore};

/// A server may refuse a good result, as the public one does while its database is down.
const REFUSALS_ARE_KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const TOTALS_INTERVAL: Duration = Duration::from_secs(3);

type ClaimId = u64;
type UnixSeconds = u64;

/// A claim whose job is in the queue. `C` is whatever the server needs to be told with the result.
pub struct PendingClaim<'a, W: Work, C> {
    pub claim: C,
    pub work: W,
    pub job: Rc<Job<'a, W>>,
    /// The claim was made by an earlier run.
    pub is_inherited: bool,
    id: ClaimId,
    stored_attempt: Cell<Option<u32>>,
}

#[derive(Serialize, Deserialize)]
struct Stored<W, C, F> {
    claim: C,
    work: W,
    checkpoint: Checkpoint<F>,
    /// When the server first refused the result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    refused: Option<UnixSeconds>,
}

struct Item<'a, W: Work, C> {
    id: ClaimId,
    /// The key of the record that it was found in, unless it is this run's own.
    found_in: Option<String>,
    claim: C,
    work: W,
    place: Place<'a, W>,
    refused: Option<UnixSeconds>,
}

/// The results that wait for a later run.
#[derive(Clone, Copy, Default)]
pub struct KeptResults {
    pub unsent: usize,
    pub refused: usize,
}

enum Place<'a, W: Work> {
    JobQueue(Rc<Job<'a, W>>),
    /// Waiting to be resumed, or for a later run to send it.
    Aside(Checkpoint<W::Findings>),
}

pub struct Outbox<'a, W: Work, C> {
    engine: &'a Engine<W>,
    files: RecordFiles<'a>,
    schedule: Schedule<'a>,
    items: RefCell<Vec<Item<'a, W, C>>>,
    next_id: Cell<ClaimId>,
}

impl<'a, W: Work, C: Clone + Serialize + DeserializeOwned> Outbox<'a, W, C> {
    pub fn new(engine: &'a Engine<W>, store: &'a dyn Store, server: &str, totals_name: &str) -> Self {
        let (storage, seed) = (Storage::new(engine, store), engine.new_seed());
        Self {
            engine,
            files: RecordFiles::new(
                storage,
                TotalsStore::new(storage, W::NAME, totals_name),
                seed,
                W::NAME,
                server,
            ),
            schedule: Schedule::new(storage),
            items: RefCell::default(),
            next_id: Cell::default(),
        }
    }

    /// Keeps storage up to date while `task` runs, and once more after it.
    pub async fn keep_during(&self, task: impl Future<Output = ()>) {
        let has_ended = watch::Sender::new(false);
        let whole_task = async {
            task.await;
            self.schedule.flush(Need::Now).await;
            has_ended.send_replace(true);
        };
        tokio::select! {
            biased;
            _ = join(whole_task, self.keep_totals(&has_ended)) => {}
            () = self.keep_writing() => {}
        }
    }

    async fn keep_totals(&self, has_ended: &watch::Sender<bool>) {
        let totals = &self.files.totals;
        while !*has_ended.borrow() {
            totals.update().await;
            tokio::select! {
                biased;
                () = until(has_ended, |&has| has) => {}
                () = self.engine.clock.sleep(TOTALS_INTERVAL) => {}
            }
        }
        // Empty records can go once the totals have their credit, and the totals can then forget them.
        if totals.update().await {
            self.schedule.flush(Need::Now).await;
            totals.update().await;
        }
    }

    /// Over every run, with the work in hand. `None` unless they could be read.
    pub fn totals(&self) -> Option<Totals> {
        let worth = self.items.borrow().iter().map(|item| worth(&item.work, &self.checkpoint(item))).sum();
        self.files.totals.totals_with(self.files.gain_beyond_totals(worth))
    }

    async fn keep_writing(&self) {
        let lines_of = |key: &str, takes_new: bool| {
            let is_in = |item: &&Item<W, C>| item.found_in.as_ref().map_or(takes_new, |found| found == key);
            self.items.borrow().iter().filter(is_in).map(|item| self.line(item)).collect()
        };
        let distrusted = |devices: &[DeviceTag]| self.engine.read(|state| state.queue.distrusts(devices));
        let mut distrusts = 0;
        loop {
            tokio::select! {
                biased;
                () = self.engine.until(|state| state.queue.distrusted().len() > distrusts) => {}
                () = self.schedule.due() => {}
            }
            distrusts = self.engine.read(|state| state.queue.distrusted().len());
            self.schedule.perform(self.files.write(&lines_of, &distrusted)).await;
        }
    }

    /// Takes over what ended runs have left, and gives the results among it. [`Self::resume`] gives the rest.
    /// Safe to cancel.
    pub async fn inherit(&self) -> Vec<PendingClaim<'a, W, C>> {
        let mut results = Vec::new();
        for (record, lines) in self.files.take_stock().await {
            let Some(claims) = lines.lines().map(Self::read_line).collect::<Option<Vec<_>>>() else {
                self.files.leave_alone(record, Unreadable::Damaged);
                continue;
            };
            let record = self.files.keep(record);
            for Stored { claim, work, checkpoint, refused } in claims {
                let (id, found_in) = (self.new_id(), Some(record.key.clone()));
                record.lines.borrow_mut().push(line(id, &claim, &work, checkpoint.clone(), refused));
                let mut item = Item { id, found_in, claim, work, place: Place::Aside(checkpoint), refused };
                if self.checkpoint(&item).is_finished() {
                    results.push(self.put_in_queue(&mut item));
                }
                self.items.borrow_mut().push(item);
            }
        }
        results
    }

    fn read_line(json: &str) -> Option<Stored<W, C, W::Findings>> {
        serde_json::from_str(json).ok().filter(|it: &Stored<W, _, _>| it.checkpoint.fits(it.work.size()))
    }

    pub fn add(&self, claim: C, work: W) -> PendingClaim<'a, W, C> {
        self.add_aside(claim, work);
        self.put_in_queue(self.items.borrow_mut().last_mut().expect("one has just been added"))
    }

    /// For [`Self::resume`] to give.
    pub fn add_aside(&self, claim: C, work: W) {
        let place = Place::Aside(Checkpoint::start(work.size()));
        self.items.borrow_mut().push(Item {
            id: self.new_id(),
            found_in: None,
            claim,
            work,
            place,
            refused: None,
        });
        self.schedule.ask(Need::Soon);
    }

    /// The unfinished claims that are not in the queue.
    pub fn claims_aside(&self) -> Vec<C> {
        self.items
            .borrow()
            .iter()
            .filter(|item| self.is_aside(item, false))
            .map(|item| item.claim.clone())
            .collect()
    }

    /// The work of the oldest of those, and how many of its candidates are done.
    pub fn next_aside(&self) -> Option<(W, u128)> {
        let items = self.items.borrow();
        let item = items.iter().find(|item| self.is_aside(item, false))?;
        Some((item.work.clone(), self.checkpoint(item).covered(&item.work)))
    }

    /// Whether any claim is unfinished, or has a result that the server has yet to answer.
    pub fn has_open_claims(&self) -> bool {
        self.items.borrow().iter().any(|item| item.refused.is_none())
    }

    /// The oldest unfinished claim that is `wanted` and not yet in the queue.
    pub fn resume(&self, wanted: impl Fn(&C) -> bool) -> Option<PendingClaim<'a, W, C>> {
        let mut items = self.items.borrow_mut();
        let item = items.iter_mut().find(|item| self.is_aside(item, false) && wanted(&item.claim))?;
        Some(self.put_in_queue(item))
    }

    /// The findings, once they are stored. Send them at once, and ask afresh before trying again: a device
    /// may turn out to be faulty meanwhile. `None` if the devices were closed first.
    pub async fn result(&self, pending: &PendingClaim<'a, W, C>) -> Option<W::Findings> {
        loop {
            let findings = pending.job.findings().await?;
            let attempt = Some(pending.job.attempt());
            if pending.stored_attempt.replace(attempt) == attempt {
                return Some(findings);
            }
            self.schedule.flush(Need::Soon).await;
        }
    }

    /// Deletes a claim whose result the server has accepted, and adds its candidates to the totals for good.
    pub fn note_accepted(&self, pending: PendingClaim<'a, W, C>, candidates: u128) {
        if let Some(item) = self.items.borrow().iter().find(|item| item.id == pending.id) {
            self.files.credit(item.found_in.as_deref(), Gain { searched: candidates as i128, accepted: 1 });
        }
        self.delete(pending);
    }

    /// Deletes the claim and its result.
    pub fn delete(&self, pending: PendingClaim<'a, W, C>) {
        self.items.borrow_mut().retain(|item| item.id != pending.id);
        self.schedule.ask(Need::Soon);
    }

    /// Takes the job out of the queue, and leaves its result for a later run.
    pub fn set_aside(&self, pending: PendingClaim<'a, W, C>) {
        if let Some(item) = self.items.borrow_mut().iter_mut().find(|item| item.id == pending.id) {
            item.place = Place::Aside(pending.job.checkpoint());
        }
    }

    /// Sets a refused result aside, unless it was first refused long ago. Returns whether it is kept.
    pub fn keep_refused(&self, pending: PendingClaim<'a, W, C>) -> bool {
        let now = self.engine.clock.date().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let mut items = self.items.borrow_mut();
        let item = items.iter_mut().find(|item| item.id == pending.id);
        let first_refused = item.map_or(now, |item| *item.refused.get_or_insert(now));
        drop(items);
        let is_kept = now.saturating_sub(first_refused) <= REFUSALS_ARE_KEPT_FOR.as_secs();
        if is_kept {
            self.set_aside(pending);
            self.save_soon();
        } else {
            self.delete(pending);
        }
        is_kept
    }

    pub fn results_aside(&self) -> KeptResults {
        let items = self.items.borrow();
        let results = || items.iter().filter(|item| self.is_aside(item, true));
        let refused = results().filter(|item| item.refused.is_some()).count();
        KeptResults { unsent: results().count() - refused, refused }
    }

    /// Has the checkpoints written without waiting for their time.
    pub fn save_soon(&self) {
        self.schedule.ask(Need::Soon);
    }

    fn new_id(&self) -> ClaimId {
        self.next_id.replace(self.next_id.get() + 1)
    }

    fn is_aside(&self, item: &Item<W, C>, finished: bool) -> bool {
        matches!(item.place, Place::Aside(_)) && self.checkpoint(item).is_finished() == finished
    }

    fn put_in_queue(&self, item: &mut Item<'a, W, C>) -> PendingClaim<'a, W, C> {
        let job = Rc::new(self.engine.resume(item.work.clone(), self.checkpoint(item)));
        item.place = Place::JobQueue(job.clone());
        let (claim, work, is_inherited) = (item.claim.clone(), item.work.clone(), item.found_in.is_some());
        PendingClaim { claim, work, job, is_inherited, id: item.id, stored_attempt: Cell::default() }
    }

    /// Without the work of any device that has since given a wrong answer.
    fn checkpoint(&self, item: &Item<W, C>) -> Checkpoint<W::Findings> {
        match &item.place {
            Place::JobQueue(job) => job.checkpoint(),
            Place::Aside(stored) if self.engine.read(|state| state.queue.distrusts(&stored.devices)) => {
                Checkpoint::start(item.work.size())
            }
            Place::Aside(stored) => stored.clone(),
        }
    }

    fn line(&self, item: &Item<W, C>) -> Line {
        line(item.id, &item.claim, &item.work, self.checkpoint(item), item.refused)
    }
}

fn line<W: Work>(
    pending: ClaimId,
    claim: &impl Serialize,
    work: &W,
    checkpoint: Checkpoint<W::Findings>,
    refused: Option<UnixSeconds>,
) -> Line {
    let (is_finished, devices) = (checkpoint.is_finished(), checkpoint.devices.clone());
    let (refused, worth) = (refused.filter(|_| is_finished), worth(work, &checkpoint));
    Line { pending, json: to_json(&Stored { claim, work, checkpoint, refused }), is_finished, devices, worth }
}

fn worth<W: Work>(work: &W, checkpoint: &Checkpoint<W::Findings>) -> Gain {
    Gain { searched: checkpoint.covered(work).cast_signed(), accepted: 0 }
}
