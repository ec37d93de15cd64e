//! What the public search at nicenumbers.net has reported, by its release notes.

use serde::Serialize;

use crate::AnyBase;

#[derive(Serialize)]
pub struct PublicReport {
    pub as_of: &'static str,
    pub status: &'static str,
}

pub const AS_OF: &str = "2026-11-28";

/// How far it has come in a base.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Coverage {
    /// The base is proved to have no nice number.
    Needless,
    Unreported,
    /// It found 69.
    Found,
    /// Some fields were searched only by builds that could lose candidates.
    Doubtful,
    Searched,
    UnderWay,
    Planned,
    Unsearched,
}

pub fn coverage(base: AnyBase) -> Coverage {
    match base.get() {
        _ if base.proof().is_some() => Coverage::Needless,
        ..10 => Coverage::Unreported,
        10 => Coverage::Found,
        58 | 60 => Coverage::Doubtful,
        11..=57 => Coverage::Searched,
        62 => Coverage::UnderWay,
        64 | 65 => Coverage::Planned,
        _ => Coverage::Unsearched,
    }
}

pub fn report(base: AnyBase) -> PublicReport {
    let status = match coverage(base) {
        Coverage::Needless => "needs no search",
        Coverage::Unreported => "not reported",
        Coverage::Found => "searched: 69",
        Coverage::Doubtful => "searched, partly by faulty builds",
        Coverage::Searched => "searched: none",
        Coverage::UnderWay => "under way",
        Coverage::Planned => "planned",
        Coverage::Unsearched => "not searched",
    };
    PublicReport { as_of: AS_OF, status }
}
