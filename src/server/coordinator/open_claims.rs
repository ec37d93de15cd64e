//! Who holds the claims that have no result yet. Addresses are kept only here, in memory.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use crate::error::Refusal;
use crate::limits::Address;
use lendwatt_nice::wire::CLAIM_SECONDS;

const MAX_IN_ALL: usize = 500_000;
/// Room comes as soon as any result does, so a client should not wait for a claim to run out.
const RETRY_AFTER: Duration = Duration::from_secs(10);

pub struct OpenClaims {
    max_each: u32,
    /// Each claim's holder, and when it runs out. Ids grow with time.
    claims: BTreeMap<i64, (Address, i64)>,
    counts: HashMap<Address, u32>,
}

impl OpenClaims {
    pub fn new(max_each: u32) -> Self {
        Self { max_each, claims: BTreeMap::new(), counts: HashMap::new() }
    }

    pub fn check_room(&mut self, address: Address, now: i64) -> Result<(), Refusal> {
        while let Some((&oldest, &(_, expiry))) = self.claims.first_key_value()
            && expiry <= now
        {
            self.close(oldest);
        }
        if self.counts.get(&address).is_some_and(|&count| count >= self.max_each) {
            let why = format!("One address may hold {} claims that have no result.", self.max_each);
            return Err(Refusal::unavailable(why, RETRY_AFTER));
        }
        if self.claims.len() >= MAX_IN_ALL {
            return Err(Refusal::unavailable("Too many claims have no result yet.", RETRY_AFTER));
        }
        Ok(())
    }

    pub fn open(&mut self, claim: i64, address: Address, now: i64) {
        // An id comes again if its first claim never reached the disk.
        self.close(claim);
        self.claims.insert(claim, (address, now + CLAIM_SECONDS));
        *self.counts.entry(address).or_default() += 1;
    }

    pub fn close(&mut self, claim: i64) {
        let Some((address, _)) = self.claims.remove(&claim) else { return };
        if let Some(count @ 2..) = self.counts.remove(&address) {
            self.counts.insert(address, count - 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use super::*;

    #[test]
    fn a_result_or_an_hour_makes_room() {
        let [one, other] = [1, 2].map(|host| Address::from(IpAddr::from([192, 0, 2, host])));
        let mut claims = OpenClaims::new(2);
        claims.open(1, one, 0);
        claims.open(2, one, 10);
        assert!(claims.check_room(one, 10).is_err() && claims.check_room(other, 10).is_ok());
        claims.close(2);
        claims.close(2);
        assert!(claims.check_room(one, 10).is_ok());
        claims.open(3, one, 20);
        assert!(claims.check_room(one, 3599).is_err() && claims.check_room(one, 3600).is_ok());
        assert!(claims.check_room(one, 3620).is_ok() && claims.counts.is_empty());
    }
}
