//! The third workload's work: it counts the primes in a range.

use std::fmt;
use std::ops::Range;

use lendwatt_engine::Work;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Primes(pub Range<u64>);

impl fmt::Display for Primes {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "the numbers {:?}", self.0)
    }
}

impl Work for Primes {
    const NAME: &str = "primes";
    const HAS_COUNTS: bool = true;
    type Kind = ();
    type Findings = u64;
    type Flaw = std::convert::Infallible;

    fn kind(&self) {}
    fn size(&self) -> u64 {
        self.0.end - self.0.start
    }
    fn slice(&self, offsets: Range<u64>) -> Self {
        Self(self.0.start + offsets.start..self.0.start + offsets.end)
    }
    fn merge(total: &mut u64, part: &u64) {
        *total += part;
    }
    fn search_plainly(&self) -> u64 {
        self.0.clone().filter(|&n| n > 1 && (2..=n.isqrt()).all(|factor| n % factor != 0)).count() as u64
    }
    fn search_with_simd(&self, _: fearless_simd::Level) -> u64 {
        self.search_plainly()
    }
    fn known_answer_cases((): ()) -> Vec<Self> {
        vec![Self(0..30), Self(90..100)]
    }
    fn verify(&self, _: &u64, _: bool) -> Result<(), Self::Flaw> {
        Ok(())
    }
    fn agree(left: &u64, right: &u64) -> bool {
        left == right
    }
}
