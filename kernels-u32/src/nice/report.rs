//! What a workgroup found, on its way into the output.

use cubecl::prelude::*;

use super::buffers::{input, output};
use super::{HISTOGRAM_COPIES, RUN, SAMPLE_SIZE, THREADS};

/// It holds the histogram: a row of copies for each count of distinct digits, from 1 up.
pub type Memory = SharedMemory<Atomic<u32>>;

/// A thread's consecutive numbers. It steps down from the last.
#[derive(CubeType, Clone, Copy)]
pub struct Run {
    pub last: u32,
    pub steps: u32,
    pub cutoff: u32,
}

#[cube]
impl Run {
    pub fn of_this_thread(input: &Array<u32>) -> Run {
        let slice = CUBE_POS_X * HISTOGRAM_COPIES + UNIT_POS_X % HISTOGRAM_COPIES;
        let first = slice * SAMPLE_SIZE + UNIT_POS_X / HISTOGRAM_COPIES * RUN;
        let end = u32::max(first, u32::min(first + RUN, input[input::SIZE]));
        Run { last: u32::max(end, 1) - 1, steps: end - first, cutoff: input[input::CUTOFF] }
    }

    pub fn list(&self, output: &mut Array<Atomic<u32>>, step: u32, uniques: u32) {
        if uniques > self.cutoff {
            let slot = output[output::LISTED].fetch_add(1) as usize;
            if slot < output::LIST_CAPACITY {
                output[output::LIST + 2 * slot].store(self.last - step);
                output[output::LIST + 2 * slot + 1].store(uniques);
            }
        }
    }

    /// Threads race to write here, and any winner will do.
    pub fn witness(&self, output: &mut Array<Atomic<u32>>, best_score: u32) {
        if self.steps > 0 {
            output[output::WITNESSES + (best_score / RUN - 1) as usize].store(self.last - best_score % RUN);
        }
    }
}

#[cube]
pub fn count(histogram: &Memory, uniques: u32, numbers: u32) {
    histogram[((uniques - 1) * HISTOGRAM_COPIES + UNIT_POS_X % HISTOGRAM_COPIES) as usize].fetch_add(numbers);
}

#[cube]
pub fn drift(output: &mut Array<Atomic<u32>>, is_right: bool) {
    if !is_right {
        output[output::DRIFTED].store(1);
    }
}

/// Of two numbers in a run, the one with more distinct digits has the higher score.
#[cube]
pub fn score(uniques: u32, step: u32) -> u32 {
    uniques * RUN + step
}

/// The whole workgroup calls this, once it has counted everything.
#[cube]
pub fn bins(input: &Array<u32>, output: &mut Array<Atomic<u32>>, histogram: &Memory, #[comptime] base: u32) {
    for bin in range_stepped(UNIT_POS_X, base, THREADS) {
        let mut total = 0u32;
        for turn in 0..HISTOGRAM_COPIES {
            // Each thread starts at another copy, and so in another memory bank.
            let copy = (bin + turn) % HISTOGRAM_COPIES;
            let count = histogram[(bin * HISTOGRAM_COPIES + copy) as usize].load();
            total += count;
            if CUBE_POS_X * HISTOGRAM_COPIES + copy == input[input::SAMPLE] {
                output[output::SAMPLE_BINS + bin as usize].store(count);
            }
        }
        if total > 0 {
            output[output::BINS + bin as usize].fetch_add(total);
        }
    }
}
