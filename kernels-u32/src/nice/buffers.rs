//! Where things lie in the kernel's two buffers, in 32-bit words. The host's half is `src/nice/gpu.rs`.

const MAX_BASE: usize = 97;

pub mod input {
    /// How many numbers to search.
    pub const SIZE: usize = 0;
    /// Numbers with more distinct digits than this are listed.
    pub const CUTOFF: usize = 1;
    /// Which slice of `SAMPLE_SIZE` numbers also reports its own histogram.
    pub const SAMPLE: usize = 2;
    /// The number `LEAD` before the first, in base b², lowest limb first.
    pub const START: usize = 3;
    pub const WORDS: usize = START + 10;
    /// A run ends up to this far before the first number.
    pub const LEAD: u32 = 32;
}

/// The three tables have an entry for each count of distinct digits, from 1 up.
pub mod output {
    use super::MAX_BASE;

    pub const BINS: usize = 0;
    pub const SAMPLE_BINS: usize = BINS + MAX_BASE;
    /// The offset of a number with that count. Always filled in for the highest count.
    pub const WITNESSES: usize = SAMPLE_BINS + MAX_BASE;
    /// Not 0 if a thread's run did not end where it should have.
    pub const DRIFTED: usize = WITNESSES + MAX_BASE;
    /// How many numbers passed the cutoff. Above `LIST_CAPACITY`, the list is cut short.
    pub const LISTED: usize = DRIFTED + 1;
    /// Pairs of offset and count, in any order.
    pub const LIST: usize = LISTED + 1;
    pub const LIST_CAPACITY: usize = 256;
    pub const WORDS: usize = LIST + 2 * LIST_CAPACITY;
}
