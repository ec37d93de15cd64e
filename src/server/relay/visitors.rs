//! Who has joined, and the nonce space that each one owns.

use std::collections::HashMap;
use std::time::Duration;

use axum::http::StatusCode;
use tokio::time::Instant;

use super::visitor::Visitor;
use crate::error::Refusal;
use crate::limits::Address;
use lendwatt_quantus::Bytes;
use lendwatt_quantus::upstream::MAX_EXTRANONCE_BYTES;
use lendwatt_quantus::wire::{NoncePrefix, VisitorId};

const MAX_VISITORS: usize = 10_000;
const IDLE_LIMIT: Duration = Duration::from_secs(120);
const RETRY_AFTER: Duration = Duration::from_secs(30);
/// A prefix is random bytes, which keep runs and relays apart, and then the visitor's number.
const RANDOM_BYTES: usize = size_of::<NoncePrefix>() - size_of::<u64>();
const _: () = assert!(RANDOM_BYTES - MAX_EXTRANONCE_BYTES >= 8, "an extranonce must leave 64 random bits");

struct Seat {
    visitor: Visitor,
    address: Address,
    last_seen: Instant,
}

pub struct Visitors {
    visitors: HashMap<VisitorId, Seat>,
    max_each: u32,
    run: NoncePrefix,
    admitted: u64,
}

impl Visitors {
    pub fn new(max_each: u32) -> Result<Self, getrandom::Error> {
        Ok(Self { visitors: HashMap::new(), max_each, run: random()?, admitted: 0 })
    }

    pub fn admit(&mut self, address: Address) -> Result<VisitorId, Refusal> {
        let now = Instant::now();
        self.visitors.retain(|_, seat| now - seat.last_seen < IDLE_LIMIT);
        if self.visitors.values().filter(|seat| seat.address == address).count() >= self.max_each as usize {
            let why = format!("One address may have {} visitors.", self.max_each);
            return Err(Refusal::unavailable(why, RETRY_AFTER));
        }
        if self.visitors.len() >= MAX_VISITORS {
            return Err(Refusal::unavailable("The relay is full.", RETRY_AFTER));
        }
        let id =
            random().map_err(|_| Refusal::unavailable("The relay has no random numbers.", RETRY_AFTER))?;
        self.admitted += 1;
        let mut prefix = self.run;
        prefix.0[RANDOM_BYTES..].copy_from_slice(&self.admitted.to_be_bytes());
        self.visitors.insert(id, Seat { visitor: Visitor::new(prefix), address, last_seen: now });
        Ok(id)
    }

    pub fn find(&mut self, id: VisitorId) -> Result<&mut Visitor, Refusal> {
        match self.visitors.get_mut(&id) {
            Some(Seat { visitor, last_seen, .. }) if last_seen.elapsed() < IDLE_LIMIT => {
                *last_seen = Instant::now();
                Ok(visitor)
            }
            _ => Err(Refusal::new(
                StatusCode::NOT_FOUND,
                "This visitor is unknown or has expired. Join again.",
            )),
        }
    }
}

fn random<const N: usize>() -> Result<Bytes<N>, getrandom::Error> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map(|()| Bytes(bytes))
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_full_relay_refuses_until_idle_visitors_expire() {
        let mut visitors = Visitors::new(u32::MAX).unwrap();
        let address = Address::from(std::net::IpAddr::from([192, 0, 2, 1]));
        let ids = Vec::from_iter((0..MAX_VISITORS).map(|_| visitors.admit(address).unwrap()));
        advance(IDLE_LIMIT / 2).await;
        assert_eq!(visitors.admit(address).unwrap_err().status, StatusCode::SERVICE_UNAVAILABLE);
        assert!(visitors.find(ids[0]).is_ok());

        advance(IDLE_LIMIT / 2).await;
        assert_eq!(visitors.find(ids[1]).err().unwrap().status, StatusCode::NOT_FOUND);
        assert!(visitors.admit(address).is_ok() && visitors.find(ids[0]).is_ok());
        assert_eq!(visitors.visitors.len(), 2);
    }
}
