//! Where things lie in the kernel's two buffers, in 32-bit words. The host's half is `src/quantus/gpu/mod.rs`.

pub mod input {
    use crate::quantus::LANES;

    /// How many nonces to search.
    pub const SIZE: usize = 0;
    /// The first nonce's counter, which does not wrap within a batch.
    pub const COUNTER: usize = 1;
    /// The top 64 bits of the target, high word first.
    pub const TARGET: usize = 2;
    /// Which slice of `SAMPLE_SIZE` nonces also reports its own checksum.
    pub const SAMPLE: usize = 4;
    /// Holds 0. A driver cannot unroll a loop that starts from it, and small code is the faster here.
    pub const ZERO: usize = 5;
    /// 1 if the nonces lie on the line, for a kernel that is not specialised to its walk.
    pub const ON_LINE: usize = 6;
    /// Field elements, each as its three lowest limbs.
    pub const OPENING_STATE: usize = 7;
    /// One permutation's 118 round constants, in the order of use.
    pub const CONSTANTS: usize = OPENING_STATE + 3 * LANES;
    /// The same elements for 64-bit kernels, each as two words, the low one first.
    pub const WIDE_OPENING_STATE: usize = CONSTANTS + 3 * ROUND_CONSTANTS;
    pub const WIDE_CONSTANTS: usize = WIDE_OPENING_STATE + 2 * LANES;
    pub const WORDS: usize = WIDE_CONSTANTS + 2 * ROUND_CONSTANTS;

    pub const ROUND_CONSTANTS: usize = 8 * LANES + 22;
}

pub mod output {
    pub const HASHES: usize = 0;
    /// The wrapping sum of both halves of every hash's top 64 bits.
    pub const CHECKSUM: usize = 1;
    pub const SAMPLE_CHECKSUM: usize = 2;
    /// How many candidates there were. Above `LIST_CAPACITY`, the list is cut short.
    pub const LISTED: usize = 3;
    /// The candidates' offsets, in any order.
    pub const LIST: usize = 4;
    pub const LIST_CAPACITY: usize = 252;
    pub const WORDS: usize = LIST + LIST_CAPACITY;
}
