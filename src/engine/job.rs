//! A session's handle on one job.

use super::queue::{Checkpoint, JobId, JobQueue, QueuedJob};
use super::{Engine, Work};

/// A job stays in the queue while its handle lives. Should a device turn out to be faulty before then,
/// the job is done again, so ask for the findings afresh before each attempt to send them.
pub struct Job<'a, W: Work> {
    pub(crate) engine: &'a Engine<W>,
    pub(crate) id: JobId,
}

impl<W: Work> Job<'_, W> {
    /// `None` if the devices were closed before the job was finished.
    pub async fn findings(&self) -> Option<W::Findings> {
        self.changes_so(|_| false).await;
        self.read(|job| job.is_finished().then(|| job.findings.clone()))
    }

    /// Waits until the findings meet a condition, or will change no more. Returns whether they meet it.
    pub async fn changes_so(&self, condition: impl Fn(&W::Findings) -> bool) -> bool {
        let is_time = |job: &QueuedJob<W>| job.is_finished() || condition(&job.findings);
        self.until(|queue| queue.is_closed() || is_time(queue.job(self.id))).await;
        self.read(|job| condition(&job.findings))
    }

    /// Waits until a stream's findings are worth taking, and leaves it with none.
    pub async fn take_findings(&self, are_ready: impl Fn(&W::Findings) -> bool) -> W::Findings {
        self.until(|queue| are_ready(&queue.job(self.id).findings)).await;
        self.engine.change(|state| state.queue.take_findings(self.id))
    }

    pub fn findings_so_far(&self) -> W::Findings {
        self.read(|job| job.findings.clone())
    }

    pub fn searched(&self) -> u64 {
        self.read(|job| job.searched)
    }

    pub fn attempt(&self) -> u32 {
        self.read(|job| job.attempt)
    }

    pub fn checkpoint(&self) -> Checkpoint<W::Findings> {
        self.read(QueuedJob::checkpoint)
    }

    async fn until(&self, is_time: impl Fn(&JobQueue<W>) -> bool) {
        let news = self.read(|job| job.news.clone());
        while !self.engine.read(|state| is_time(&state.queue)) {
            news.notified().await;
        }
    }

    fn read<T>(&self, look: impl FnOnce(&QueuedJob<W>) -> T) -> T {
        self.engine.read(|state| look(state.queue.job(self.id)))
    }
}

impl<W: Work> Drop for Job<'_, W> {
    fn drop(&mut self) {
        self.engine.change(|state| state.queue.remove(self.id));
    }
}
