//! Which parts of one job are still to be searched, by offset.

use std::collections::VecDeque;
use std::ops::Range;

/// A start and an end, as they are stored.
pub type Stretch = (u64, u64);

pub struct Coverage {
    /// Ascending, with the parts that are out with a device.
    left: Vec<Stretch>,
    /// Without them.
    pub to_hand_out: VecDeque<Range<u64>>,
}

impl Coverage {
    pub fn new(left: Vec<Stretch>) -> Self {
        Self { to_hand_out: left.iter().map(|&(start, end)| start..end).collect(), left }
    }

    pub fn all_of(size: u64) -> Vec<Stretch> {
        if size == 0 { Vec::new() } else { vec![(0, size)] }
    }

    pub fn fits(left: &[Stretch], size: u64) -> bool {
        left.iter().all(|&(start, end)| start < end && end <= size)
            && left.is_sorted_by(|earlier, later| earlier.1 <= later.0)
    }

    pub fn left(&self) -> &[Stretch] {
        &self.left
    }

    pub fn complete(&mut self, done: &Range<u64>) {
        let at = self.left.partition_point(|&(_, end)| end <= done.start);
        let (start, end) = self.left.remove(at);
        for rest in [(done.end, end), (start, done.start)] {
            if rest.0 < rest.1 {
                self.left.insert(at, rest);
            }
        }
    }
}
