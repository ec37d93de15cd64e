//! What surrounds the hash in any Quantus kernel: which nonce a thread takes, and how it reports.

use cubecl::prelude::*;

use super::buffers::{input, output};
use super::{NONCES_PER_WORKGROUP, SAMPLE_SIZE};

#[derive(CubeType)]
pub struct Frame {
    /// Of this thread's nonce in the batch. It may lie past the end.
    pub offset: u32,
    totals: SharedMemory<Atomic<u32>>,
}

/// The whole workgroup must open and close the frame.
#[cube]
impl Frame {
    pub fn open() -> Frame {
        let totals = SharedMemory::<Atomic<u32>>::new(2usize);
        if UNIT_POS < 2 {
            totals[UNIT_POS as usize].store(0);
        }
        sync_cube();
        Frame { offset: CUBE_POS_X * NONCES_PER_WORKGROUP + UNIT_POS, totals }
    }

    /// Takes the two words of the first squeeze's lane 0, fully reduced.
    pub fn count(&self, input: &Array<u32>, output: &mut Array<Atomic<u32>>, lane_low: u32, lane_high: u32) {
        // The lane is written little-endian, and the hash is read big-endian.
        let high = swap_bytes(lane_low);
        let low = swap_bytes(lane_high);
        self.totals[output::HASHES].fetch_add(1);
        self.totals[output::CHECKSUM].fetch_add(high + low);
        if self.offset / SAMPLE_SIZE == input[input::SAMPLE] {
            output[output::SAMPLE_CHECKSUM].fetch_add(high + low);
        }
        let target_high = input[input::TARGET];
        if high < target_high || high == target_high && low <= input[input::TARGET + 1] {
            let slot = output[output::LISTED].fetch_add(1) as usize;
            if slot < output::LIST_CAPACITY {
                output[output::LIST + slot].store(self.offset);
            }
        }
    }

    pub fn close(&self, output: &mut Array<Atomic<u32>>) {
        sync_cube();
        if UNIT_POS < 2 {
            output[UNIT_POS as usize].fetch_add(self.totals[UNIT_POS as usize].load());
        }
    }
}

/// What the slopes are multiplied by. A consecutive nonce counts big-endian, and the hash reads it
/// little-endian.
#[cube]
pub fn coordinate(input: &Array<u32>, offset: u32, #[comptime] on_line: bool) -> u32 {
    let counter = input[input::COUNTER] + offset;
    if comptime!(on_line) { counter } else { swap_bytes(counter) }
}

#[cube]
fn swap_bytes(word: u32) -> u32 {
    word << 24 | (word & 0xff00) << 8 | (word >> 8) & 0xff00 | word >> 24
}
