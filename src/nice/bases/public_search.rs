//! What the public search at nicenumbers.net has reported, by its release notes.

use serde::Serialize;

use crate::AnyBase;

#[derive(Serialize)]
pub struct PublicReport {
    pub as_of: &'static str,
    pub status: &'static str,
}

pub const AS_OF: &str = "2026-11-28";

pub fn report(base: AnyBase) -> PublicReport {
    let status = match base.get() {
        _ if base.proof().is_some() => "needs no search",
        ..10 => "not reported",
        10 => "searched: 69",
        58 | 60 => "searched, partly by faulty builds",
        11..=57 => "searched: none",
        62 => "under way",
        64 | 65 => "planned",
        _ => "not searched",
    };
    PublicReport { as_of: AS_OF, status }
}
