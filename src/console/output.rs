//! Standard output and error, each written by a thread of its own, so that a paused terminal or a full pipe
//! holds up neither work nor signals.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{LazyLock, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

const MAX_WAITING_LINES: usize = 10_000;
const TIME_TO_FLUSH: Duration = Duration::from_secs(1);
const FLOOD_INTERVAL: Duration = Duration::from_secs(60);
const MAX_ALIKE: u32 = 10;
const MAX_IN_ALL: u32 = 200;

pub static OUT: LazyLock<Writer> = LazyLock::new(Writer::spawn);
pub static ERR: LazyLock<Writer> = LazyLock::new(Writer::spawn);
pub static LOG: LazyLock<Writer> = LazyLock::new(Writer::spawn);

pub struct Writer {
    jobs: mpsc::SyncSender<Box<dyn FnOnce() + Send>>,
    waiting: &'static AtomicUsize,
    dropped: AtomicUsize,
}

impl Writer {
    fn spawn() -> Self {
        let (jobs, queue) = mpsc::sync_channel::<Box<dyn FnOnce() + Send>>(MAX_WAITING_LINES);
        let waiting = &*Box::leak(Box::<AtomicUsize>::default());
        std::thread::spawn(move || {
            for write in queue {
                write();
                waiting.fetch_sub(1, SeqCst);
            }
        });
        Self { jobs, waiting, dropped: AtomicUsize::new(0) }
    }

    /// Drops the line if too many are waiting already, and says so once there is room.
    pub fn send(&self, write: impl FnOnce() + Send + 'static) {
        let has_caught_up = self.waiting.fetch_add(1, SeqCst) == 0;
        if self.jobs.try_send(Box::new(write)).is_err() {
            self.waiting.fetch_sub(1, SeqCst);
            self.dropped.fetch_add(1, SeqCst);
        } else if has_caught_up && let dropped @ 1.. = self.dropped.swap(0, SeqCst) {
            tracing::warn!("{dropped} lines were left out while nothing read the output.");
        }
    }

    /// For what a later line makes out of date.
    pub fn is_behind(&self) -> bool {
        self.waiting.load(SeqCst) > 100
    }
}

/// Call before the process ends. Gives up on a reader that does not read.
pub fn flush() {
    let began = Instant::now();
    while [&OUT, &ERR, &LOG].iter().any(|it| it.waiting.load(SeqCst) > 0) && began.elapsed() < TIME_TO_FLUSH {
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Lines quote servers, drivers and users, none of whom may steer the terminal.
pub fn plain_line(line: &str) -> String {
    line.replace(char::is_control, " ") + "\n"
}

/// The line as it is to be logged, if at all.
pub fn unless_flooding(line: &str) -> Option<String> {
    static LIMIT: LazyLock<Mutex<FloodLimit>> = LazyLock::new(|| Mutex::new(FloodLimit::new(Instant::now())));
    LIMIT.lock().unwrap_or_else(PoisonError::into_inner).admit(line, Instant::now())
}

struct FloodLimit {
    since: Instant,
    /// By how the lines begin, without their numbers.
    counts: HashMap<String, u32>,
    total: u32,
}

impl FloodLimit {
    fn new(since: Instant) -> Self {
        Self { since, counts: HashMap::new(), total: 0 }
    }

    fn admit(&mut self, line: &str, now: Instant) -> Option<String> {
        if now - self.since >= FLOOD_INTERVAL {
            *self = Self::new(now);
        }
        if self.total == MAX_IN_ALL {
            return None;
        }
        let count =
            self.counts.entry(line.chars().filter(|c| !c.is_ascii_digit()).take(32).collect()).or_default();
        if *count == MAX_ALIKE {
            return None;
        }
        *count += 1;
        self.total += 1;
        let is_last = *count == MAX_ALIKE || self.total == MAX_IN_ALL;
        Some(if is_last {
            format!("{line} (More like this are left out for a minute.)")
        } else {
            line.into()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_is_cut_short_and_hides_no_other_line() {
        let start = Instant::now();
        let mut limit = FloodLimit::new(start);
        let lines =
            Vec::from_iter((0..1000).filter_map(|id| limit.admit(&format!("Job {id} is bad."), start)));
        assert_eq!(lines.len(), 10);
        assert_eq!(lines[9], "Job 9 is bad. (More like this are left out for a minute.)");
        assert!(limit.admit("The pool is back.", start).is_some());
        assert!(limit.admit("Job 1 is bad.", start + FLOOD_INTERVAL).is_some());
    }

    #[test]
    fn a_writer_that_is_stuck_holds_up_no_one() {
        let writer = Writer::spawn();
        let (_release, stuck) = mpsc::channel::<()>();
        writer.send(move || _ = stuck.recv());
        (0..2 * MAX_WAITING_LINES).for_each(|_| writer.send(|| ()));
        assert!(writer.is_behind() && writer.dropped.load(SeqCst) >= MAX_WAITING_LINES);
    }
}
