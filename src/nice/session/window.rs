//! How many requests of one kind may be open at once. It grows while the server answers quickly, and
//! shrinks when the server is slow or overloaded.

use std::time::Duration;

/// A slower reply never earns more requests, however far away the server is.
const QUICK: Duration = Duration::from_millis(400);
/// Replies differ by this much on an idle server.
const JITTER: Duration = Duration::from_millis(50);

pub struct Window {
    pub open: usize,
    size: f64,
    start: f64,
    ceiling: f64,
    fastest: Duration,
    /// Requests sent before this were sent at the old size, and say nothing of the new one.
    halved_at: Option<Duration>,
    failures_in_a_row: usize,
}

impl Window {
    pub fn new(start: usize, ceiling: usize) -> Self {
        let ceiling = ceiling.max(1) as f64;
        let start = ceiling.min(start as f64);
        let fastest = Duration::MAX;
        Self { open: 0, size: start, start, ceiling, fastest, halved_at: None, failures_in_a_row: 0 }
    }

    pub fn size(&self) -> usize {
        self.size as usize
    }

    pub fn has_room(&self) -> bool {
        self.open < self.size()
    }

    /// `was_full` is whether the request took the last room. Room that is not used proves nothing.
    pub fn note_reply(&mut self, took: Duration, was_full: bool) {
        self.failures_in_a_row = 0;
        self.fastest = self.fastest.min(took);
        let step = if self.halved_at.is_none() { 0.5 } else { 1.0 / self.size };
        if self.size < self.start {
            self.size = (self.size + step).min(self.start);
        } else if took >= QUICK || took > 2 * self.fastest + JITTER {
            self.size = (self.size - 0.5).max(self.start);
        } else if was_full {
            self.size = (self.size + step).min(self.ceiling);
        }
    }

    pub fn note_overload(&mut self, sent_at: Duration, now: Duration) {
        if self.halved_at.is_none_or(|halved_at| sent_at > halved_at) {
            (self.size, self.halved_at) = ((self.size / 2.0).max(1.0), Some(now));
        }
    }

    /// Returns whether the server seems to be down, so that one request at a time is enough to find out.
    pub fn note_failure(&mut self) -> bool {
        self.failures_in_a_row += 1;
        let is_down = self.failures_in_a_row >= self.start as usize;
        if is_down {
            self.size = 1.0;
        }
        is_down
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_replies(window: &mut Window, millis: u64, was_full: bool) -> usize {
        (0..200).for_each(|_| window.note_reply(Duration::from_millis(millis), was_full));
        window.size()
    }

    #[test]
    fn it_grows_only_while_it_is_full_and_replies_are_quick() {
        assert_eq!(after_replies(&mut Window::new(8, 32), 100, false), 8);
        assert_eq!(after_replies(&mut Window::new(8, 32), 500, true), 8);
        let mut window = Window::new(8, 32);
        assert_eq!(after_replies(&mut window, 100, true), 32);
        assert_eq!(after_replies(&mut window, 300, true), 8);
    }

    #[test]
    fn overload_halves_it_once_for_the_requests_that_were_open_together() {
        let mut window = Window::new(8, 32);
        let sizes = [(0, 1), (0, 2), (3, 4), (5, 6), (7, 8)].map(|(sent_at, now)| {
            window.note_overload(Duration::from_secs(sent_at), Duration::from_secs(now));
            window.size()
        });
        assert_eq!(sizes, [4, 4, 2, 1, 1]);
        assert_eq!(after_replies(&mut window, 900, false), 8);
    }
}
