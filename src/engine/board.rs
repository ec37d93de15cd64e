//! The jobs in hand: which parts are left, which are out with a device, and what has been found.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;

use super::Work;

pub(super) type JobId = u64;
pub(super) type DeviceId = usize;

pub struct Entry<W: Work> {
    pub work: W,
    pub searched: u64,
    pub findings: W::Findings,
    to_do: VecDeque<Range<u64>>,
    contributors: BTreeSet<DeviceId>,
    /// Goes up when the job is begun again, which voids the tickets still out.
    attempt: u32,
    /// Its findings are taken as they come, and each stands on its own, so it is never begun again.
    is_stream: bool,
}

impl<W: Work> Entry<W> {
    fn new(work: W, attempt: u32, is_stream: bool) -> Self {
        let to_do = Some(0..work.size()).filter(|all| !all.is_empty()).into_iter().collect();
        Self {
            work,
            searched: 0,
            findings: Default::default(),
            to_do,
            contributors: BTreeSet::new(),
            attempt,
            is_stream,
        }
    }

    pub fn is_finished(&self) -> bool {
        self.searched == self.work.size()
    }
}

/// A part of a job that is out with a device.
pub(super) struct Ticket<W> {
    pub work: W,
    job: JobId,
    attempt: u32,
    offsets: Range<u64>,
}

pub struct Board<W: Work> {
    jobs: BTreeMap<JobId, Entry<W>>,
    next_id: JobId,
    /// No device will take any more work.
    pub(super) closed: bool,
}

impl<W: Work> Default for Board<W> {
    fn default() -> Self {
        Self { jobs: BTreeMap::new(), next_id: 0, closed: false }
    }
}

impl<W: Work> Board<W> {
    /// Oldest first. A finished job stays until its handle is dropped.
    pub fn jobs(&self) -> impl Iterator<Item = &Entry<W>> {
        self.jobs.values()
    }

    pub(super) fn job(&self, id: JobId) -> Option<&Entry<W>> {
        self.jobs.get(&id)
    }

    pub(super) fn add(&mut self, work: W, is_stream: bool) -> JobId {
        self.next_id += 1;
        self.jobs.insert(self.next_id, Entry::new(work, 0, is_stream));
        self.next_id
    }

    pub(super) fn take_findings(&mut self, id: JobId) -> W::Findings {
        self.jobs.get_mut(&id).map(|job| std::mem::take(&mut job.findings)).unwrap_or_default()
    }

    pub(super) fn remove(&mut self, id: JobId) {
        self.jobs.remove(&id);
    }

    pub(super) fn next_kind(&self) -> Option<W::Kind> {
        self.jobs().find(|job| !job.to_do.is_empty()).map(|job| job.work.kind())
    }

    /// Hands out about `size` of the oldest work left, if that is of this kind.
    pub(super) fn take(&mut self, kind: W::Kind, size: u64) -> Option<Ticket<W>> {
        let (&id, job) = self.jobs.iter_mut().find(|(_, job)| !job.to_do.is_empty())?;
        if job.work.kind() != kind {
            return None;
        }
        let Range { start, end } = job.to_do.pop_front()?;
        // Equal shares leave no sliver at the end of a job.
        let left = job.work.longest_batch(start).min(end - start);
        let cut = start + left.div_ceil(left.div_ceil(size));
        if cut < end {
            job.to_do.push_front(cut..end);
        }
        Some(Ticket { work: job.work.slice(start..cut), job: id, attempt: job.attempt, offsets: start..cut })
    }

    pub(super) fn complete(&mut self, ticket: &Ticket<W>, findings: &W::Findings, device: DeviceId) {
        if let Some(job) = self.job_of(ticket) {
            W::merge(&mut job.findings, findings);
            job.searched += ticket.work.size();
            job.contributors.insert(device);
        }
    }

    pub(super) fn give_back(&mut self, ticket: &Ticket<W>) {
        if let Some(job) = self.job_of(ticket) {
            job.to_do.push_front(ticket.offsets.clone());
        }
    }

    /// The ticket must cover at least two candidates.
    pub(super) fn give_back_in_halves(&mut self, ticket: &Ticket<W>) {
        if let Some(job) = self.job_of(ticket) {
            let Range { start, end } = ticket.offsets;
            job.to_do.push_front(start.midpoint(end)..end);
            job.to_do.push_front(start..start.midpoint(end));
        }
    }

    /// Begins again every job that this device had a hand in, finished or not.
    pub(super) fn distrust(&mut self, device: DeviceId) {
        for job in self.jobs.values_mut().filter(|job| !job.is_stream && job.contributors.contains(&device)) {
            *job = Entry::new(job.work.clone(), job.attempt + 1, false);
        }
    }

    fn job_of(&mut self, ticket: &Ticket<W>) -> Option<&mut Entry<W>> {
        self.jobs.get_mut(&ticket.job).filter(|job| job.attempt == ticket.attempt)
    }
}
