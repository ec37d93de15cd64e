//! Where things lie in the kernels' two buffers, in 32-bit words. The host's half is `src/nice/only/gpu.rs`.

pub mod input {
    /// Numbers are in base b², lowest limb first.
    pub const LIMBS: usize = 10;

    /// The join's piece for the first workgroup.
    pub const FIRST_PIECE: usize = 0;
    /// How many tops there are, from the origin's.
    pub const TOPS: usize = 1;
    /// Witnesses with more distinct digits than this are listed.
    pub const CUTOFF: usize = 2;
    /// Which workgroup also reports its own tally.
    pub const SAMPLE: usize = 3;
    /// The origin, modulo b - 1.
    pub const ORIGIN_CLASS: usize = 4;
    /// For the join, the set of the leading digits that all its numbers share, in three words.
    pub const TAKEN: usize = 5;
    /// How far a block can carry the square and the cube: see the host's `Scheme::reaches` and `Growth`.
    pub const REACHES: usize = 8;
    /// For the join: see the host's `Growth`.
    pub const PER_TOP: usize = 10;
    pub const PER_MIDDLE: usize = 11;
    pub const WHOLES: usize = 12;
    pub const FRACTIONS: usize = 14;
    pub const SCALES: usize = 16;
    /// The first number of the first top.
    pub const ORIGIN: usize = 18;
    /// The field's first number and its last.
    pub const FIRST: usize = ORIGIN + LIMBS;
    pub const LAST: usize = FIRST + LIMBS;
    pub const ROOTS: usize = LAST + LIMBS;
    pub const WORDS: usize = ROOTS + 32;
}

/// What the host has worked out for one of the join's stretches. It follows the input, from which places count.
pub mod table {
    /// The place of the tops: a row of them, a row for each power's leading digits, and one for each word of a set.
    pub const TOPS: usize = super::input::WORDS;
    /// A row has this many for each class. Those that are only padding are `u32::MAX`.
    pub const TOPS_PER_CLASS: usize = TOPS + 1;
    /// The place of each class's lows, and then the end of the last.
    pub const LOWS: usize = TOPS_PER_CLASS + 1;
}

pub mod output {
    /// A tally is a count of witnesses, and then their checksum.
    pub const TALLY: usize = 0;
    pub const SAMPLE_TALLY: usize = 2;
    /// How many workgroups came to their end.
    pub const PIECES: usize = 4;
    /// How many witnesses passed the cutoff. Above `LIST_CAPACITY`, the list is cut short.
    pub const LISTED: usize = 5;
    /// For each, in any order: its workgroup, top, middle, low and count of distinct digits.
    pub const LIST: usize = 6;
    pub const ENTRY_WORDS: usize = 5;
    pub const LIST_CAPACITY: usize = 128;
    pub const WORDS: usize = LIST + ENTRY_WORDS * LIST_CAPACITY;
}
