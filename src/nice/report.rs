//! What the search tells people. Big numbers become decimal text
//! here, so that no reader rounds them.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Base, Find, KeptFind, Tally, reference};
use lendwatt_client::Overview;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct NearMiss {
    /// In decimal.
    pub number: String,
    pub num_uniques: u32,
}

impl NearMiss {
    pub fn list(tally: &Tally) -> Vec<Self> {
        tally.listed.iter().map(Self::from).collect()
    }
}

impl From<&Find> for NearMiss {
    fn from(find: &Find) -> Self {
        Self { number: find.number.to_string(), num_uniques: find.num_uniques }
    }
}

#[derive(Debug, Serialize, TS)]
#[ts(rename = "DetailedScan")]
pub struct ScanReport {
    #[ts(type = r#""webgpu" | "cpu""#)]
    pub backend: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    /// `bins[i]` counts the numbers whose square and cube have `i + 1` distinct digits.
    pub bins: Vec<u64>,
    pub numbers: Vec<NearMiss>,
}

impl ScanReport {
    pub fn new(backend: &'static str, base: Base, found: &Tally) -> Self {
        let mut tally = Tally::empty(base);
        tally.merge(found);
        Self { backend, numbers: NearMiss::list(&tally), bins: tally.bins }
    }

    pub fn nice_only(backend: &'static str, listed: &[Find]) -> Self {
        Self { backend, numbers: listed.iter().map(NearMiss::from).collect(), bins: Vec::new() }
    }
}

/// `start` and `size` are in decimal.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Field {
    pub base: Base,
    pub start: String,
    pub size: String,
    /// Only for a mid-out field, whose `start` is then a place in this coordinate, and not one of its numbers.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub coordinate: Option<String>,
}

impl From<(Base, Range<u128>)> for Field {
    fn from((base, Range { start, end }): (Base, Range<u128>)) -> Self {
        Self { base, start: start.to_string(), size: (end - start).to_string(), coordinate: None }
    }
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct AcceptedField {
    #[serde(flatten)]
    pub field: Field,
    /// Empty in the nice-only mode.
    pub bins: Vec<u64>,
    pub numbers: Vec<NearMiss>,
}

impl AcceptedField {
    pub fn new(field: Field, tally: &Tally) -> Self {
        Self { field, bins: tally.bins.clone(), numbers: NearMiss::list(tally) }
    }
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FieldInHand {
    #[serde(flatten)]
    pub field: Field,
    /// From 0 to 1.
    pub progress: f64,
    /// At the present rate, if there is one.
    pub seconds_left: Option<f64>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Histogram {
    pub base: Base,
    pub bins: Vec<u64>,
}

/// The number with the most distinct digits so far, near miss or not.
#[derive(Clone, Debug, Serialize, TS)]
pub struct BestFind {
    #[serde(flatten)]
    pub find: NearMiss,
    pub base: Base,
    /// Most significant digit first.
    pub square: Vec<u8>,
    pub cube: Vec<u8>,
}

impl BestFind {
    pub fn new(base: Base, find: &Find) -> Self {
        let [square, cube] =
            reference::powers(base, find.number).map(|digits| digits.into_iter().rev().collect());
        Self { find: find.into(), base, square, cube }
    }
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "NiceStatus")]
pub struct Status {
    #[serde(flatten)]
    pub overview: Overview,
    #[ts(skip)]
    pub username: String,
    /// The oldest that is still being searched.
    pub field: Option<FieldInHand>,
    /// Fields are unfinished or unsent, or may be. It holds also once the run has stopped.
    #[serde(skip)]
    pub has_work_in_hand: bool,
    /// Of all that was searched in the current base. Absent in the nice-only mode, as is `best`.
    pub histogram: Option<Histogram>,
    pub best: Option<BestFind>,
    /// What those two are taken from.
    #[serde(skip)]
    pub tallies: Option<crate::Tallies>,
    /// The nice numbers that this run has found.
    pub nice: Vec<KeptFind>,
    /// Numbers, in this run. JavaScript rounds it above 2^53.
    pub searched: u128,
    /// Fields that the server has accepted.
    pub accepted: u64,
    /// With those that are kept for a later run.
    pub unsent: usize,
    /// Results that the server has refused. Each is kept for 30 days, and offered again by later runs.
    pub refused: usize,
    /// Why the server gives out no field, if it has said so.
    pub no_work: Option<super::NoWork>,
    /// Only in the mode `auto`.
    #[cfg(not(target_arch = "wasm32"))]
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(skip)]
    pub auto: Option<crate::auto::AutoStatus>,
}
