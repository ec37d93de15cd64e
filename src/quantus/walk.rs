//! The order in which nonces are tried, and the part of the hash that neighbouring nonces share.
//!
//! A walk is made of stretches. Within one, a nonce's last 32 bytes follow a 32-bit counter and nothing
//! else changes, so two of the five permutations are done once, along with the start of the third.

use qp_poseidon_core::poseidon2::INITIAL_EXTERNAL_CONSTANTS;
use qp_poseidon_core::{Goldilocks, Poseidon2};
use ruint::aliases::U512;
use serde::{Deserialize, Serialize};

use super::{Bytes, Header, LANES, Nonce};

/// Stepping the last eight message words by this moves only lanes 0 and 4 of the external layer's output,
/// which saves ten of the first round's twelve S-boxes.
const LINE_STEP: [i64; 8] = [4, -17, 11, -3, -4, 17, -11, 3];
/// 17 × 2^27 keeps every word within 32 bits.
const LINE_BITS: u32 = 27;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Walk {
    /// The origin, as a big-endian number, plus the position.
    Consecutive,
    /// The origin's first 28 bytes, 4 that number a line, and a point on that line.
    Line,
}

impl Walk {
    pub const LINE_POSITIONS: u64 = 1 << (32 + LINE_BITS);

    pub fn nonce(self, origin: &Nonce, position: u64) -> Nonce {
        match self {
            Self::Consecutive => Bytes((U512::from_be_bytes(origin.0) + U512::from(position)).to_be_bytes()),
            Self::Line => {
                let mut nonce = origin.0;
                nonce[28..32].copy_from_slice(&((position >> LINE_BITS) as u32).to_be_bytes());
                let counter = i64::from(self.counter(origin, position));
                for (word, step) in nonce[32..].chunks_exact_mut(4).zip(LINE_STEP) {
                    let first = if step < 0 { u32::MAX.into() } else { 0 };
                    word.copy_from_slice(&((first + step * counter) as u32).to_le_bytes());
                }
                Bytes(nonce)
            }
        }
    }

    pub fn counter(self, origin: &Nonce, position: u64) -> u32 {
        match self {
            Self::Consecutive => {
                U512::from_be_bytes(origin.0).wrapping_to::<u32>().wrapping_add(position as u32)
            }
            Self::Line => position as u32 % (1 << LINE_BITS),
        }
    }

    /// How many positions, from this one on, share its stretch.
    pub fn left_in_stretch(self, origin: &Nonce, position: u64) -> u64 {
        let bits = if self == Self::Line { LINE_BITS } else { 32 };
        (1 << bits) - u64::from(self.counter(origin, position))
    }

    /// What each lane of the opening state gains for each unit of the coordinate: the counter on the line,
    /// and otherwise the last message word, which is the counter with its bytes swapped.
    pub fn slopes(self) -> [i32; LANES] {
        let step = if self == Self::Line { LINE_STEP } else { [0, 0, 0, 0, 0, 0, 0, 1] };
        std::array::from_fn(|row| {
            step.iter().enumerate().map(|(column, &by)| external(row, column) as i32 * by as i32).sum()
        })
    }

    /// The state of this position's stretch at coordinate 0, after the third permutation's first external
    /// layer. On the line it also has the first round's constants, and the S-boxes of the lanes that stay.
    pub fn opening_state(self, header: &Header, origin: &Nonce, position: u64) -> [u64; LANES] {
        let mut nonce = self.nonce(origin, position);
        match self {
            Self::Consecutive => nonce.0[60..].fill(0),
            Self::Line => nonce = self.nonce(origin, position >> LINE_BITS << LINE_BITS),
        }

        let (poseidon, mut state) = (Poseidon2::new(), [Goldilocks::ZERO; LANES]);
        for block in [&header.0[..], &nonce.0[..32]] {
            absorb(&mut state, block);
            poseidon.permute_mut(&mut state);
        }
        absorb(&mut state, &nonce.0[32..]);

        let slopes = self.slopes();
        std::array::from_fn(|row| {
            let mixed: Goldilocks =
                (0..LANES).map(|column| Goldilocks::new(external(row, column)) * state[column]).sum();
            let shifted = mixed + Goldilocks::new(INITIAL_EXTERNAL_CONSTANTS[0][row]);
            let lane = match self {
                Self::Consecutive => mixed,
                Self::Line if slopes[row] == 0 => shifted.exp7(),
                Self::Line => shifted,
            };
            lane.as_canonical_u64()
        })
    }
}

fn absorb(state: &mut [Goldilocks; LANES], block: &[u8]) {
    for (lane, word) in state.iter_mut().zip(block.as_chunks().0) {
        *lane += Goldilocks::new(u32::from_le_bytes(*word).into());
    }
}

/// An entry of the external layer's matrix.
pub(crate) fn external(row: usize, column: usize) -> u64 {
    [2, 3, 1, 1][(LANES + column - row) % 4] * if row / 4 == column / 4 { 2 } else { 1 }
}
