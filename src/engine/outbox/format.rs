//! An outbox record as text: a line of JSON that describes it, and then one for each claim.

use serde::{Deserialize, Serialize};

use crate::engine::storage::{Unreadable, read_record, write_record};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Heading {
    server: String,
    /// Of all that follows. A changed digit could otherwise turn a result into a wrong one.
    checksum: String,
}

pub fn key_prefix(workload: &str, server: &str) -> String {
    format!("outbox-{workload}-{}-", fingerprint(server))
}

pub fn write(server: &str, lines: &str) -> String {
    let heading = Heading { server: server.into(), checksum: fingerprint(lines) };
    format!("{}\n{lines}", write_record(&heading, VERSION))
}

/// Gives the lines after the first.
pub fn read<'a>(server: &str, record: &'a str) -> Result<&'a str, Unreadable> {
    let (heading, lines) = record.split_once('\n').unwrap_or((record, ""));
    let heading: Heading = read_record(heading, VERSION)?;
    let is_whole = heading.server == server && heading.checksum == fingerprint(lines);
    if is_whole { Ok(lines) } else { Err(Unreadable::Damaged) }
}

/// FNV-1a. The standard library's hash may change between releases.
fn fingerprint(text: &str) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", text.bytes().fold(0xcbf2_9ce4_8422_2325, step))
}
