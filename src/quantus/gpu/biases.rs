//! The constants of the kernels whose elements are two signed words. `cuda/tensor/signed.cu` has that arithmetic.
//!
//! Its products start from biases that keep them positive, and a field constant can ride in those for nothing.

use qp_poseidon_core::Goldilocks;

use super::constants::{Constants, SECOND_OPENING_LAYER, inverse};
use crate::LANES;

const F: u64 = 1 << 32;
const SIGN: u64 = 1 << 31;
/// What an element gains when the signs of its words are flipped and they are read as unsigned.
pub const FLIP: u64 = SIGN + SIGN * F;
/// Of the external matrix.
const ROW_SUM: u64 = 28;

/// For the bottom and the top product, so that a multiplication that is left unreduced adds this.
/// The cross products start from 2^63, and the high words of these are within 1 of 2^31.
pub fn product_bias(addend: Goldilocks) -> [u64; 2] {
    // Those two high words are worth 2^31 × (2 - F), and the bottom's low word -F.
    let rest = addend - Goldilocks::new(F) + Goldilocks::new(SIGN * F);
    let bottom = (SIGN as u32).wrapping_sub((rest.as_canonical_u64() >> 32) as u32);
    let top = rest + Goldilocks::new(u64::from(bottom) * F);
    [SIGN * F + u64::from(bottom), top.as_canonical_u64()]
}

/// For half the cross term, and then for the result, so that a square adds this.
pub fn square_bias(addend: Goldilocks) -> [u64; 2] {
    // With no more than 2^62 in the cross term, worth 2^30, the result is this much too large.
    let excess = Goldilocks::new(SIGN * F + (1 << 30)) - Goldilocks::new(SIGN) - addend;
    let excess = excess.as_canonical_u64();
    // The cross term is worth 1 - F.
    let half = excess / (F - 1) / 2;
    [(1 << 61) + half, (2 * half * (F - 1)).wrapping_sub(excess)]
}

/// What each layer's S-boxes add: the round constants, and what the external layer loses by flipping its signs.
/// Nothing is lost in the layers whose results are read as unsigned.
pub fn before_layers(read_as_unsigned: &[usize]) -> Vec<[Goldilocks; LANES]> {
    let mut layers = Constants::new().before_layer;
    for (next, constants) in (1..).zip(&mut layers) {
        let gain = match next {
            _ if read_as_unsigned.contains(&next) => continue,
            SECOND_OPENING_LAYER => ROW_SUM * ROW_SUM,
            _ => ROW_SUM,
        };
        let offset = Goldilocks::new(FLIP) * inverse(gain);
        *constants = constants.map(|constant| constant + offset);
    }
    layers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bias_is_worth_its_addend_and_keeps_its_product_in_range() {
        let (new, mut random) = (Goldilocks::new, fastrand::Rng::with_seed(11));
        let edges = [0, 1, F - 1, F, FLIP, SIGN * F, u64::MAX - F, u64::MAX - F + 1];
        for addend in edges.into_iter().chain((0..1000).map(|_| random.u64(..))).map(new) {
            let [bottom, top] = product_bias(addend);
            assert_eq!(new(top) + new(SIGN) - new(bottom) * new(F), addend);
            assert!([bottom, top].iter().all(|bias| bias.abs_diff(1 << 63) < 4 * F));

            let [half, after] = square_bias(addend);
            let taken = after.wrapping_neg();
            let flip = new(SIGN * F) - new(SIGN);
            assert_eq!(new(2 * half) * (new(1) - new(F)) - new(taken) + flip, addend);
            assert!(half - (1 << 61) < F && taken < 2 * F);
        }
    }
}
