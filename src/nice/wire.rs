//! The JSON of the search's HTTP API. Every integer is a bare number, 128-bit ones too, so these are
//! only ever read and written as their own types: a generic JSON value would round them.

use std::collections::BinaryHeap;
use std::ops::Range;

use crate::{Flaw, RangeError};
use serde::{Deserialize, Serialize};

use super::{Base, Find, Mode, Search, Span, Tally};

/// Where our own server keeps all that it is sent.
pub const DATABASE_FILE: &str = "coordinator.sqlite";
/// After this long, a server may give a claimed field to someone else.
pub const CLAIM_SECONDS: i64 = 3600;
/// Of a claim to our own server: the contributor's secret, which a proxy would log if it were in the URL.
pub const CONTRIBUTOR_HEADER: &str = "lendwatt-contributor";
/// Likewise: the name that the result will bear, percent-encoded.
pub const NAME_HEADER: &str = "lendwatt-name";
/// The `reason` with which our own server refuses a banned name's claim or result.
pub const BANNED: &str = "banned";

/// 32 hex digits, so that it is safe in a header.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Contributor(pub String);

impl TryFrom<String> for Contributor {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_token = text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_token { Ok(Self(text)) } else { Err("a contributor is 32 hex digits") }
    }
}

/// What a nice-only search met on its way, by which two searches of a field can be compared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Witnesses {
    /// Which numbers count. Tallies of two definitions say nothing of each other.
    pub definition: u32,
    pub count: u64,
    pub checksum: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Claim {
    /// From our own server alone: a secret that tells it whose results are whose, whatever names they bear.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contributor: Option<Contributor>,
    pub claim_id: u128,
    pub base: u32,
    pub range_start: u128,
    pub range_end: u128,
    pub range_size: u128,
    /// Marks a proposed mode whose range is not a range of n.
    #[serde(default, skip_serializing, deserialize_with = "is_present")]
    pub coordinate: bool,
}

impl Claim {
    pub fn new(claim_id: u128, field: &Span) -> Self {
        Self::of_numbers(claim_id, field.base(), field.numbers())
    }

    pub fn of_numbers(claim_id: u128, base: Base, numbers: Range<u128>) -> Self {
        Self {
            contributor: None,
            claim_id,
            base: base.get(),
            range_start: numbers.start,
            range_end: numbers.end,
            range_size: numbers.end - numbers.start,
            coordinate: false,
        }
    }

    pub fn field<W: Search>(&self) -> Result<W, RangeError> {
        if self.coordinate {
            return Err(RangeError::Coordinate);
        }
        field(self.base, self.range_start, self.range_end, self.range_size)
    }
}

fn is_present<'de, D: serde::Deserializer<'de>>(value: D) -> Result<bool, D::Error> {
    Option::<serde::de::IgnoredAny>::deserialize(value).map(|value| value.is_some())
}

/// A finished field with its accepted answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Validation {
    pub base: u32,
    pub field_id: u128,
    pub range_start: u128,
    pub range_end: u128,
    pub range_size: u128,
    pub unique_distribution: Vec<Bin>,
    pub nice_numbers: Vec<Find>,
}

impl Validation {
    pub fn new(field: &Span, tally: &Tally) -> Self {
        let Claim { base, range_start, range_end, range_size, .. } = Claim::new(0, field);
        Self {
            base,
            field_id: 0,
            range_start,
            range_end,
            range_size,
            unique_distribution: distribution(tally),
            nice_numbers: tally.listed.clone(),
        }
    }

    pub fn field<W: Search>(&self) -> Result<W, RangeError> {
        field(self.base, self.range_start, self.range_end, self.range_size)
    }

    /// Order and empty bins make no difference.
    pub fn matches(&self, tally: &Tally) -> bool {
        let filled = |bins: &[Bin]| sorted(bins.iter().filter(|bin| bin.count > 0).copied().collect());
        filled(&self.unique_distribution) == filled(&distribution(tally))
            && sorted(self.nice_numbers.clone()) == tally.listed
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Submission {
    pub claim_id: u128,
    pub username: String,
    pub client_version: String,
    pub unique_distribution: Option<Vec<Bin>>,
    pub nice_numbers: Vec<Find>,
    /// These three go only to a server that has given a contributor.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contributor: Option<Contributor>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub witnesses: Option<Witnesses>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub claimed: Option<Claimed>,
}

/// What a claim was for. A server that has been restored from a backup may no longer know.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Claimed {
    pub mode: Mode,
    pub base: Base,
    pub range_start: u128,
    pub range_end: u128,
}

impl Submission {
    pub fn tally(&self, base: Base) -> Result<Tally, Flaw> {
        let bins = sorted(self.unique_distribution.clone().ok_or(Flaw::Bins(base))?);
        if !bins.iter().map(|bin| bin.num_uniques).eq(1..=base.get()) {
            return Err(Flaw::Bins(base));
        }
        let counts = bins.iter().map(|bin| bin.count.try_into().map_err(|_| Flaw::HugeCount));
        Ok(Tally {
            bins: counts.collect::<Result<_, _>>()?,
            listed: sorted(self.nice_numbers.clone()),
            ..Tally::default()
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Bin {
    pub num_uniques: u32,
    pub count: u128,
}

/// Empty bins are included: the public server's consensus compares whole lists.
pub fn distribution(tally: &Tally) -> Vec<Bin> {
    (1..).zip(&tally.bins).map(|(num_uniques, &count)| Bin { num_uniques, count: count.into() }).collect()
}

fn field<W: Search>(base: u32, start: u128, end: u128, size: u128) -> Result<W, RangeError> {
    if size == 0 || end.checked_sub(start) != Some(size) {
        return Err(RangeError::WrongSize { start, end, size });
    }
    W::field(base.try_into()?, start, size)
}

/// Far less code than `sort`, in the wasm.
fn sorted<T: Ord>(items: Vec<T>) -> Vec<T> {
    BinaryHeap::from(items).into_sorted_vec()
}
