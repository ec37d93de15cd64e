//! Carries that run through many digits, which too few real blocks have for a search to test them.

use std::collections::BTreeSet;

use cubecl::prelude::*;

use super::super::Power;
use super::super::sums::Sums;
use super::add_shared;
use crate::nice::digit_set;

const LIMBS: usize = 6;
const POWER: Power = Power { digits: 2 * LIMBS, high_from: 1 };
const CASES: usize = 64 * 64;
/// The length, and then the set.
const ANSWER_WORDS: usize = 4;

/// A case is a carry, and then a power's limbs.
#[cube]
fn exercise(input: &Array<u32>, output: &mut Array<Atomic<u32>>, #[comptime] base: u32) {
    let case = (CUBE_POS_X * 64 + UNIT_POS) as usize;
    let mut limbs = Array::<u32>::new(LIMBS);
    #[unroll]
    for limb in 0..LIMBS {
        limbs[limb] = input[(LIMBS + 1) * case + 1 + limb];
    }
    let mut sums = Sums::new(1u32);
    let length = add_shared(&mut sums, &limbs, input[(LIMBS + 1) * case], comptime!(POWER), base);
    output[ANSWER_WORDS * case].store(length);
    let set = sums.set(base);
    #[unroll]
    for word in 0..comptime!(digit_set::words(base)) {
        output[ANSWER_WORDS * case + 1 + word].store(set[word]);
    }
}

fn shared_digits(power: u128, carry: u128, base: u128) -> Vec<u128> {
    let last = power + carry * base.pow(POWER.high_from as u32);
    let weights = (POWER.high_from..POWER.digits).map(|position| base.pow(position as u32));
    weights.filter(|weight| power / weight == last / weight).map(|weight| power / weight % base).collect()
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a GPU")]
async fn a_carry_takes_just_the_digits_that_it_reaches() {
    for base in [40, 64, 65, 70] {
        let mut random = fastrand::Rng::with_seed(base as u64);
        let cases = Vec::from_iter((0..CASES).map(|_| {
            let full = POWER.high_from + 1..random.usize(..=POWER.digits);
            let digit = |position| if full.contains(&position) { base - 1 } else { random.u128(..base) };
            let power = (0..POWER.digits).rev().map(digit).fold(0, |power, digit| power * base + digit);
            (power, random.u128(..base))
        }));
        let mut words = Vec::new();
        for &(power, carry) in &cases {
            words.push(carry as i32);
            words.extend((0..LIMBS as u32).map(|limb| (power / base.pow(2 * limb) % base.pow(2)) as i32));
        }
        let shader = crate::Shader::new(64, |scope, input, output| {
            exercise::expand(scope, input, output, base as u32)
        });
        let output = crate::test_gpu::run(shader, CASES / 64, &words, ANSWER_WORDS * CASES).await;

        let mut lengths = BTreeSet::new();
        for (&(power, carry), [length, set @ ..]) in cases.iter().zip(output.as_chunks::<ANSWER_WORDS>().0) {
            let digits = shared_digits(power, carry, base);
            let expected = digits.iter().fold(0u128, |set, digit| set | 1 << digit);
            let set = set.iter().rev().fold(0, |set, word| set << 32 | u128::from(word.cast_unsigned()));
            assert_eq!(*length as usize, digits.len(), "{power} and {carry} in base {base}");
            if expected.count_ones() as usize == digits.len() {
                assert_eq!(set, expected, "{power} and {carry} in base {base}");
                lengths.insert(digits.len());
            } else {
                assert!((set.count_ones() as usize) < digits.len(), "{power} and {carry} in base {base}");
            }
        }
        assert_eq!(lengths, BTreeSet::from_iter(0..=POWER.digits - POWER.high_from));
    }
}
