//! An outbox record as text: a line of JSON that describes it, and then one for each claim.

use std::hash::Hasher;

use fnv::FnvHasher;
use serde::{Deserialize, Serialize};

use super::totals_store::Credit;
use crate::storage::{RECORD_VERSION, Unreadable, read_record, write_record};

#[derive(Serialize, Deserialize)]
struct Heading {
    server: String,
    /// Of all that follows. A changed digit could otherwise turn a result into a wrong one.
    checksum: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    credit: Option<Credit>,
}

pub fn workload_prefix(workload: &str) -> String {
    format!("outbox-{workload}-")
}

pub fn key_prefix(workload: &str, server: &str) -> String {
    format!("{}{}-", workload_prefix(workload), fingerprint(server))
}

pub fn write(server: &str, credit: Credit, lines: &str) -> String {
    let heading = Heading { server: server.into(), checksum: fingerprint(lines), credit: Some(credit) };
    format!("{}\n{lines}", write_record(&heading, RECORD_VERSION))
}

pub fn credit_in(record: &str) -> Option<Credit> {
    read_record::<Heading>(record.lines().next()?, RECORD_VERSION).ok()?.credit
}

/// Gives the lines after the first.
pub fn read<'a>(server: &str, record: &'a str) -> Result<&'a str, Unreadable> {
    let (heading, lines) = record.split_once('\n').unwrap_or((record, ""));
    let heading: Heading = read_record(heading, RECORD_VERSION)?;
    let is_whole = heading.server == server && heading.checksum == fingerprint(lines);
    if is_whole { Ok(lines) } else { Err(Unreadable::Damaged) }
}

/// FNV-1a. The standard library's hash may change between releases.
pub fn fingerprint(text: &str) -> String {
    let mut hasher = FnvHasher::default();
    hasher.write(text.as_bytes());
    format!("{:016x}", hasher.finish())
}
