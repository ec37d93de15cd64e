//! Small values that the tests share.

use jiff::Timestamp;
use lendwatt_nice::{Find, Mode};

use crate::file::{Header, Searcher, Source};
use crate::parts::Assignment;
use crate::{Piece, Subject};

pub fn subject(base: u32, mode: Mode) -> Subject {
    Subject::usual(base.to_string().parse().unwrap(), mode)
}

pub fn header(base: u32, mode: Mode, part: &str) -> Header {
    let subject = subject(base, mode);
    Header { subject, assignment: Some(Assignment::usual(subject, part.parse().unwrap())) }
}

pub fn source(host: &str, device: &str) -> Source {
    let since = Timestamp::from_second(1_700_000_000).unwrap();
    [Searcher { host: host.into(), device: Some(device.into()), ..Searcher::here(since) }].into()
}

pub fn whole_of_base_10() -> Piece {
    Piece {
        positions: 47..100,
        counts: vec![0, 0, 0, 4, 5, 15, 20, 7, 1, 1],
        finds: vec![Find { number: 69, num_uniques: 10 }],
    }
}
