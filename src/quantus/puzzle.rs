//! The values that make up a puzzle, and the reference hash that every hit is verified with.

use std::fmt;
use std::str::FromStr;

use crate::PuzzleError;
use ruint::aliases::U512;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use lendwatt_input::{hex_digits, wide_number};

pub type Header = Bytes<32>;
/// Big-endian, where it is taken as a number.
pub type Nonce = Bytes<64>;

pub fn hash(header: &Header, nonce: &Nonce) -> U512 {
    U512::from_be_bytes(qp_poseidon_core::hash_squeeze_twice(&[&header.0[..], &nonce.0].concat()))
}

/// Written as exactly 2N hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bytes<const N: usize>(pub [u8; N]);

impl<const N: usize> Bytes<N> {
    /// Reads a hex number, which need not have its leading zeros.
    pub fn from_number(text: &str) -> Result<Self, PuzzleError> {
        match hex_digits(text)? {
            digits if digits.len() > 2 * N => Err(PuzzleError::TooLong(2 * N)),
            digits => format!("{digits:0>width$}", width = 2 * N).parse(),
        }
    }
}

impl<const N: usize> FromStr for Bytes<N> {
    type Err = PuzzleError;

    fn from_str(text: &str) -> Result<Self, PuzzleError> {
        let digits = hex_digits(text)?;
        let bytes = const_hex::decode_to_array(&digits);
        bytes.map(Self).map_err(|_| PuzzleError::Length { found: digits.len(), wanted: 2 * N })
    }
}

impl<const N: usize> fmt::Display for Bytes<N> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&const_hex::encode(self.0))
    }
}

impl<const N: usize> fmt::Debug for Bytes<N> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl<const N: usize> Serialize for Bytes<N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de, const N: usize> Deserialize<'de> for Bytes<N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

/// A hash must be strictly below this. The bytes are big-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Target(pub Bytes<64>);

impl Target {
    pub fn is_met_by(self, hash: U512) -> bool {
        hash < U512::from_be_bytes(self.0.0)
    }

    /// How many hashes a hit takes on average.
    pub fn expected_hashes(self) -> f64 {
        2f64.powi(512) / self.0.0.iter().fold(0.0, |value, &byte| value * 256.0 + f64::from(byte))
    }
}

/// At least 1. Written as decimal text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Difficulty(U512);

impl Difficulty {
    pub fn at_least_one(difficulty: u64) -> Self {
        Self(U512::from(difficulty.max(1)))
    }

    pub fn target(self) -> Target {
        Target(Bytes((U512::MAX / self.0).to_be_bytes()))
    }
}

impl FromStr for Difficulty {
    type Err = PuzzleError;

    fn from_str(text: &str) -> Result<Self, PuzzleError> {
        match wide_number(text)? {
            U512::ZERO => Err(PuzzleError::NoDifficulty),
            difficulty => Ok(Self(difficulty)),
        }
    }
}

impl TryFrom<String> for Difficulty {
    type Error = PuzzleError;

    fn try_from(text: String) -> Result<Self, PuzzleError> {
        text.parse()
    }
}

impl From<Difficulty> for String {
    fn from(difficulty: Difficulty) -> Self {
        difficulty.0.to_string()
    }
}
