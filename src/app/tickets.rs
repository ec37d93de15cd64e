//! Gets the key to a browser. Its address is on its command line, which every account can read, so that holds only a
//! ticket: good once, for two minutes, and on Linux only for this user.

use std::net::SocketAddr;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use lendwatt_control::{Listing, new_key};

const LIFETIME: Duration = Duration::from_secs(120);

pub struct Tickets {
    listing: Listing,
    issued: Mutex<Vec<(String, Instant)>>,
}

impl Tickets {
    pub fn new(listing: Listing) -> Self {
        Self { listing, issued: Mutex::default() }
    }

    pub fn new_url(&self) -> Result<String> {
        let ticket = new_key()?;
        self.issued.lock().unwrap_or_else(PoisonError::into_inner).push((ticket.clone(), Instant::now()));
        Ok(format!("{}/#ticket={ticket}", self.listing.root()))
    }

    pub fn redeem(&self, ticket: &str, caller: SocketAddr) -> Option<String> {
        let mut issued = self.issued.lock().unwrap_or_else(PoisonError::into_inner);
        issued.retain(|(_, at)| at.elapsed() < LIFETIME);
        let place = issued
            .iter()
            .position(|(it, _)| it == ticket)
            .filter(|_| !is_another_account(caller.port(), self.listing.port))?;
        issued.remove(place);
        Some(self.listing.key.clone())
    }
}

/// Linux lists each end of a connection, with its account. Other systems hide a browser's address instead.
fn is_another_account(caller: u16, ours: u16) -> bool {
    let tables = ["/proc/net/tcp", "/proc/net/tcp6"]
        .map(|table| std::fs::read_to_string(table).unwrap_or_default())
        .concat();
    let accounts = |local: u16, remote: u16| {
        let ends = [local, remote].map(|port| format!(":{port:04X}"));
        let rows = tables.lines().map(|line| Vec::from_iter(line.split_whitespace()));
        rows.filter(move |row| row.len() > 7 && row[1].ends_with(&ends[0]) && row[2].ends_with(&ends[1]))
            .map(|row| row[7])
    };
    accounts(caller, ours).any(|theirs| accounts(ours, 0).any(|own| own != theirs))
}
