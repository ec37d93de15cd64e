//! Where things lie in the three buffers. The host's half is `src/nice/midout/gpu/`.

/// In 32-bit words.
pub mod input {
    /// The pieces to search, counted from the slice's first.
    pub const FIRST_PIECE: usize = 0;
    pub const END_PIECE: usize = 1;
    /// The tops to search them under. Their blocks lie wholly in the base's range.
    pub const FIRST_TOP: usize = 2;
    pub const END_TOP: usize = 3;
    /// Checked numbers with more distinct digits than this are listed.
    pub const CUTOFF: usize = 4;
    /// Which piece also reports its own counts, if any.
    pub const SAMPLE: usize = 5;
    /// The slice, modulo b - 1.
    pub const SLICE_CLASS: usize = 6;
    /// The slice times b^f, in base b², lowest limb first.
    pub const SLICE: usize = 7;
    pub const SLICE_LIMBS: usize = 7;
    pub const ROOTS: usize = SLICE + SLICE_LIMBS;
}

/// In 32-bit words.
pub mod output {
    pub const MOST_CLASSES: usize = 69;

    /// How many workgroups, of all the passes, came to their end.
    pub const ENDED: usize = 0;
    /// Not 0 if a list in the scratch buffer had too little room. The counts are then short.
    pub const OVERFLOWED: usize = 1;
    /// How many numbers await the final test.
    pub const CHECKED: usize = 2;
    /// How many passed the cutoff. Above `LIST_CAPACITY`, the list is cut short.
    pub const LISTED: usize = 3;
    /// How many residues each class has.
    pub const RESIDUES: usize = 4;
    /// The survivors, the checked and their checksum: for each class, and then for the sample.
    pub const COUNTS: usize = RESIDUES + MOST_CLASSES;
    pub const COUNT_WORDS: usize = 3;
    pub const SAMPLE_COUNTS: usize = COUNTS + COUNT_WORDS * MOST_CLASSES;
    /// For each, in any order: its top, low, piece and count of distinct digits.
    pub const LIST: usize = SAMPLE_COUNTS + COUNT_WORDS;
    pub const ENTRY_WORDS: usize = 4;
    pub const LIST_CAPACITY: usize = 64;
    pub const WORDS: usize = LIST + ENTRY_WORDS * LIST_CAPACITY;
}

/// In quads of four words. `records.rs` says what is in them.
pub mod scratch {
    use super::super::Plan;

    pub const QUADS: u32 = crate::SCRATCH_WORDS as u32 / 4;
    /// For each number that awaits the final test: its top, low and piece.
    pub const CHECKED: u32 = 0;
    pub const CHECKED_ROOM: u32 = 1 << 20;
    /// By class.
    pub const STEPS: u32 = CHECKED + CHECKED_ROOM;

    /// By class, in the same order as the steps.
    pub fn lines(plan: Plan) -> u32 {
        STEPS + plan.classes() * plan.residue_room
    }

    /// By class, four values of digit k − 1, and 32 residues: for each value, a word of those that it extends.
    pub fn extensions(plan: Plan) -> u32 {
        lines(plan) + plan.classes() * plan.residue_room
    }

    /// By remainder: a quad that starts with their count, and then the tops. They may fill the buffer.
    pub fn tops(plan: Plan) -> u32 {
        extensions(plan) + plan.classes() * plan.base.div_ceil(4) * (plan.residue_room / 32)
    }
}
