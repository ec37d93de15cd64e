//! The jobs in hand: which parts are left, which are out with a device, and what has been found.

use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use tokio::sync::Notify;

use super::Work;
use super::coverage::{Coverage, Stretch};
use super::tag::DeviceTag;

pub(crate) type JobId = u64;

/// How far a job has come: enough to carry on with it in another run.
#[derive(Clone, Serialize, Deserialize)]
pub struct Checkpoint<F> {
    left: Vec<Stretch>,
    findings: F,
    /// Those that had a hand in the findings.
    pub devices: Vec<DeviceTag>,
}

impl<F: Default> Checkpoint<F> {
    pub fn start(size: u64) -> Self {
        Self { left: Coverage::all_of(size), findings: F::default(), devices: Vec::new() }
    }

    pub fn fits(&self, size: u64) -> bool {
        Coverage::fits(&self.left, size)
    }

    pub fn is_finished(&self) -> bool {
        self.left.is_empty()
    }

    /// How many candidates of `work` are done.
    pub fn covered(&self, work: &impl Work) -> u128 {
        if work.size() == 0 {
            return 0;
        }
        let left: u128 = self.left.iter().map(|&(start, end)| work.slice(start..end).covered()).sum();
        work.covered().saturating_sub(left)
    }
}

pub struct QueuedJob<W: Work> {
    id: JobId,
    pub work: W,
    pub searched: u64,
    pub findings: W::Findings,
    coverage: Coverage,
    devices: Vec<DeviceTag>,
    /// Goes up when the job is begun again, which voids the batches still out.
    pub(crate) attempt: u32,
    /// Its findings are taken as they come, and each stands on its own, so it is never begun again.
    is_stream: bool,
    /// Its findings have changed, or the queue has closed. With dozens of jobs in hand, waking each for every
    /// change to the engine would be a good part of the host's work.
    pub(crate) news: Rc<Notify>,
}

impl<W: Work> QueuedJob<W> {
    fn new(
        id: JobId,
        work: W,
        Checkpoint { left, findings, devices }: Checkpoint<W::Findings>,
        is_stream: bool,
    ) -> Self {
        let searched = work.size() - left.iter().map(|(start, end)| end - start).sum::<u64>();
        let coverage = Coverage::new(left);
        Self { id, work, searched, findings, coverage, devices, attempt: 0, is_stream, news: Rc::default() }
    }

    pub(crate) fn checkpoint(&self) -> Checkpoint<W::Findings> {
        Checkpoint {
            left: self.coverage.left().into(),
            findings: self.findings.clone(),
            devices: self.devices.clone(),
        }
    }

    pub fn is_finished(&self) -> bool {
        self.coverage.left().is_empty()
    }
}

/// A part of a job that is out with a device.
pub(crate) struct PendingBatch<W> {
    pub work: W,
    job: JobId,
    attempt: u32,
    offsets: Range<u64>,
}

pub struct JobQueue<W: Work> {
    /// Oldest first, and so by id.
    jobs: Vec<QueuedJob<W>>,
    next_id: JobId,
    /// The devices that have given a wrong answer.
    distrusted: Vec<DeviceTag>,
    /// No device will take any more work.
    closed: bool,
}

impl<W: Work> Default for JobQueue<W> {
    fn default() -> Self {
        Self { jobs: Vec::new(), next_id: 0, distrusted: Vec::new(), closed: false }
    }
}

impl<W: Work> JobQueue<W> {
    /// Oldest first. A finished job stays until its handle is dropped.
    pub fn jobs(&self) -> impl Iterator<Item = &QueuedJob<W>> {
        self.jobs.iter()
    }

    pub(crate) fn job(&self, id: JobId) -> &QueuedJob<W> {
        &self.jobs[self.place_of(id).expect("a job stays while its handle lives")]
    }

    pub(crate) fn add(&mut self, work: W, from: Checkpoint<W::Findings>, is_stream: bool) -> JobId {
        self.next_id += 1;
        self.jobs.push(QueuedJob::new(self.next_id, work, from, is_stream));
        self.next_id
    }

    pub(crate) fn close(&mut self) {
        self.closed = true;
        for job in &self.jobs {
            job.news.notify_waiters();
        }
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.closed
    }

    pub(crate) fn take_findings(&mut self, id: JobId) -> W::Findings {
        self.place_of(id).map(|place| std::mem::take(&mut self.jobs[place].findings)).unwrap_or_default()
    }

    pub(crate) fn remove(&mut self, id: JobId) {
        self.jobs.retain(|job| job.id != id);
    }

    pub(crate) fn next_kind(&self) -> Option<W::Kind> {
        self.jobs().find(|job| !job.coverage.to_hand_out.is_empty()).map(|job| job.work.kind())
    }

    /// Hands out about `size` of the oldest work left, if that is of this kind.
    pub(crate) fn take(&mut self, kind: W::Kind, size: u64) -> Option<PendingBatch<W>> {
        let job = self.jobs.iter_mut().find(|job| !job.coverage.to_hand_out.is_empty())?;
        if job.work.kind() != kind {
            return None;
        }
        let Range { start, end } = job.coverage.to_hand_out.pop_front()?;
        // Equal shares leave no sliver at the end of a job.
        let left = job.work.longest_batch(start).min(end - start);
        let cut = start + left.div_ceil(left.div_ceil(size));
        if cut < end {
            job.coverage.to_hand_out.push_front(cut..end);
        }
        Some(PendingBatch {
            work: job.work.slice(start..cut),
            job: job.id,
            attempt: job.attempt,
            offsets: start..cut,
        })
    }

    pub(crate) fn complete(&mut self, pending: &PendingBatch<W>, findings: &W::Findings, device: &DeviceTag) {
        if let Some(job) = self.job_of(pending) {
            W::merge(&mut job.findings, findings);
            job.searched += pending.work.size();
            job.coverage.complete(&pending.offsets);
            if !job.devices.contains(device) {
                job.devices.push(device.clone());
            }
            job.news.notify_waiters();
        }
    }

    pub(crate) fn give_back(&mut self, pending: &PendingBatch<W>) {
        if let Some(job) = self.job_of(pending) {
            job.coverage.to_hand_out.push_front(pending.offsets.clone());
        }
    }

    /// The batch must cover at least two candidates.
    pub(crate) fn give_back_in_halves(&mut self, pending: &PendingBatch<W>) {
        if let Some(job) = self.job_of(pending) {
            let Range { start, end } = pending.offsets;
            job.coverage.to_hand_out.push_front(start.midpoint(end)..end);
            job.coverage.to_hand_out.push_front(start..start.midpoint(end));
        }
    }

    pub(crate) fn recall_pending_batches(&mut self) {
        for job in &mut self.jobs {
            job.coverage = Coverage::new(job.coverage.left().into());
        }
    }

    /// Begins again every job that this device had a hand in, finished or not.
    pub(crate) fn distrust(&mut self, device: &DeviceTag) {
        self.distrusted.push(device.clone());
        for job in self
            .jobs
            .iter_mut()
            .filter(|job| !job.is_stream && job.devices.iter().any(|it| device.covers(it)))
        {
            let afresh = QueuedJob::new(job.id, job.work.clone(), Checkpoint::start(job.work.size()), false);
            *job = QueuedJob { attempt: job.attempt + 1, news: job.news.clone(), ..afresh };
            job.news.notify_waiters();
        }
    }

    pub fn distrusted(&self) -> &[DeviceTag] {
        &self.distrusted
    }

    pub fn distrusts(&self, devices: &[DeviceTag]) -> bool {
        devices.iter().any(|device| self.distrusted.iter().any(|distrusted| distrusted.covers(device)))
    }

    fn job_of(&mut self, pending: &PendingBatch<W>) -> Option<&mut QueuedJob<W>> {
        let place = self.place_of(pending.job)?;
        Some(&mut self.jobs[place]).filter(|job| job.attempt == pending.attempt)
    }

    fn place_of(&self, id: JobId) -> Option<usize> {
        self.jobs.binary_search_by_key(&id, |job| job.id).ok()
    }
}
