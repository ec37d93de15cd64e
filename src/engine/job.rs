//! A session's handle on one job.

use super::board::{Board, Checkpoint, Entry, JobId};
use super::{Engine, Work};

/// A job stays on the board while its handle lives. Should a device turn out to be faulty before then,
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
        let is_time = |job: &Entry<W>| job.is_finished() || condition(&job.findings);
        self.until(|board| board.is_closed() || is_time(board.job(self.id))).await;
        self.read(|job| condition(&job.findings))
    }

    /// Waits until a stream's findings are worth taking, and leaves it with none.
    pub async fn take_findings(&self, are_ready: impl Fn(&W::Findings) -> bool) -> W::Findings {
        self.until(|board| are_ready(&board.job(self.id).findings)).await;
        self.engine.change(|state| state.board.take_findings(self.id))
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
        self.read(Entry::checkpoint)
    }

    async fn until(&self, is_time: impl Fn(&Board<W>) -> bool) {
        let news = self.read(|job| job.news.clone());
        while !self.engine.read(|state| is_time(&state.board)) {
            news.notified().await;
        }
    }

    fn read<T>(&self, look: impl FnOnce(&Entry<W>) -> T) -> T {
        self.engine.read(|state| look(state.board.job(self.id)))
    }
}

impl<W: Work> Drop for Job<'_, W> {
    fn drop(&mut self) {
        self.engine.change(|state| state.board.remove(self.id));
    }
}
