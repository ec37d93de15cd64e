//! A tile of prefixes, and the cross-end test: that a certificate and a residue share no digit. It loses no solution
//! because the two come from different positions. 32 prefixes take it at once, with one OR for each digit of the residue.

use cubecl::prelude::*;

use super::Plan;

pub const TILE: u32 = 384;
/// A thread pairs its residue with this many words of 32 prefixes at a time.
const WORDS_AT_ONCE: usize = 4;
pub const AT_ONCE: u32 = 32 * WORDS_AT_ONCE as u32;

/// How much workgroup memory a tile takes.
pub fn words(plan: Plan) -> u32 {
    TILE * (1 + plan.words() as u32) + TILE / 32 * plan.base
}

#[derive(CubeType)]
pub struct Tile {
    pub tops: SharedMemory<u32>,
    certificates: SharedMemory<u32>,
    /// For each 32 prefixes and each digit, a bit for each prefix that has it. The first is the highest.
    holders: SharedMemory<u32>,
}

#[cube]
impl Tile {
    pub fn new(#[comptime] plan: Plan) -> Tile {
        Tile {
            tops: SharedMemory::<u32>::new(comptime!(TILE as usize)),
            certificates: SharedMemory::<u32>::new(comptime!(TILE as usize * plan.words())),
            holders: SharedMemory::<u32>::new(comptime!((TILE / 32 * plan.base) as usize)),
        }
    }

    pub fn put(&mut self, place: u32, top: u32, certificate: &Array<u32>, #[comptime] plan: Plan) {
        self.tops[place as usize] = top;
        #[unroll]
        for word in 0..comptime!(plan.words()) {
            self.certificates[(comptime!(word as u32 * TILE) + place) as usize] = certificate[word];
        }
    }

    pub fn certificate(&self, place: u32, #[comptime] plan: Plan) -> Array<u32> {
        let mut certificate = Array::<u32>::new(comptime!(plan.words()));
        #[unroll]
        for word in 0..comptime!(plan.words()) {
            certificate[word] = self.certificates[(comptime!(word as u32 * TILE) + place) as usize];
        }
        certificate
    }

    /// Fills in the holders. A thread takes 32 prefixes, and one digit from each byte of a word of their sets.
    pub fn transpose(&mut self, prefixes: u32, #[comptime] plan: Plan) {
        let tasks_per_row = comptime!(8 * plan.words() as u32);
        let rows = prefixes.div_ceil(AT_ONCE) * comptime!(WORDS_AT_ONCE as u32);
        for task in range_stepped(UNIT_POS, rows * tasks_per_row, plan.threads) {
            let row = task / tasks_per_row;
            let word = task % tasks_per_row / 8;
            let bit = task % 8;
            let mut eights = Array::<u32>::new(4usize);
            #[unroll]
            for eight in 0..4usize {
                eights[eight] = 0;
                #[unroll]
                for place in 0..8usize {
                    let set =
                        self.certificates[(word * TILE + 32 * row) as usize + comptime!(8 * eight + place)];
                    eights[eight] = 2 * eights[eight] + (set >> bit & 0x0101_0101);
                }
            }
            // Places with no prefix clash with everything.
            let filled = u32::max(prefixes, 32 * row) - 32 * row;
            let empty = select(filled < 32, u32::MAX.runtime() >> (filled & 31), 0u32);
            #[unroll]
            for byte in 0..4u32 {
                let mut holders = 0u32;
                #[unroll]
                for eight in 0..4usize {
                    holders = holders << 8 | eights[eight] >> comptime!(8 * byte) & 0xff;
                }
                let digit = 32 * word + comptime!(8 * byte) + bit;
                if digit < plan.base {
                    self.holders[(row * plan.base + digit) as usize] = holders | empty;
                }
            }
        }
    }

    /// A bit for each of this turn's prefixes that has none of these digits. With no residue, none fits.
    pub fn fitting(
        &self,
        turn: u32,
        digits: &Array<u32>,
        has_residue: bool,
        #[comptime] plan: Plan,
    ) -> Array<u32> {
        let mut words = Array::<u32>::new(WORDS_AT_ONCE);
        #[unroll]
        for word in 0..WORDS_AT_ONCE {
            // The remainders change nothing. They show the compiler that the four words can share each address.
            let first = turn % 4 * comptime!(WORDS_AT_ONCE as u32 * plan.base);
            let mut clashes = select(has_residue, 0u32, u32::MAX);
            #[unroll]
            for position in 0..comptime!(2 * plan.digits_below_top) {
                clashes |= self.holders
                    [(first + digits[position] % 128 + comptime!(word as u32 * plan.base)) as usize];
            }
            words[word] = clashes ^ u32::MAX;
        }
        words
    }
}
