//! The reply to our own server's `GET /progress`. Counts of numbers are decimal text.

use serde::Serialize;
use ts_rs::TS;

use crate::{Base, Mode};

#[derive(Serialize, TS)]
pub struct BaseProgress {
    pub mode: Mode,
    pub base: Base,
    /// Every field has a result that shows a search, and no second search is pending.
    pub finished: bool,
    pub size: String,
    pub searched: String,
    pub confirmed: String,
    /// The sum of the results that stand. Only the detailed mode has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub bins: Option<Vec<String>>,
    /// For equal parts of the base in order, the shares that are searched and confirmed, from 0 to 1.
    pub map: Vec<[f64; 2]>,
    /// The names with a claim or a result in the last ten minutes.
    pub active: Vec<String>,
    /// Numbers a second, over the last five to ten minutes. It is 0 while no one works on the base.
    pub rate: f64,
    pub seconds_left: Option<f64>,
    pub best: Vec<CreditedFind>,
}

#[derive(Serialize, TS)]
pub struct CreditedFind {
    pub mode: Mode,
    pub base: Base,
    pub number: String,
    pub num_uniques: u32,
    /// Of the first to send it.
    pub username: String,
    /// In Unix seconds.
    pub found_at: i64,
}
