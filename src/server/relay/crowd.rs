//! Who has joined, and the nonce space that each one owns.

use std::collections::HashMap;
use std::time::Duration;

use axum::http::StatusCode;
use tokio::time::Instant;

use super::visitor::Visitor;
use crate::quantus::Bytes;
use crate::quantus::upstream::MAX_EXTRANONCE_BYTES;
use crate::quantus::wire::{NoncePrefix, VisitorId};
use crate::server::error::Refusal;

const MAX_VISITORS: usize = 10_000;
const IDLE_LIMIT: Duration = Duration::from_secs(120);
/// A prefix is random bytes, which keep runs and relays apart, and then the visitor's number.
const RANDOM_BYTES: usize = size_of::<NoncePrefix>() - size_of::<u64>();
const _: () = assert!(RANDOM_BYTES - MAX_EXTRANONCE_BYTES >= 8, "an extranonce must leave 64 random bits");

pub struct Crowd {
    visitors: HashMap<VisitorId, (Visitor, Instant)>,
    run: NoncePrefix,
    admitted: u64,
}

impl Crowd {
    pub fn new() -> Result<Self, getrandom::Error> {
        Ok(Self { visitors: HashMap::new(), run: random()?, admitted: 0 })
    }

    pub fn admit(&mut self) -> Result<VisitorId, Refusal> {
        let unavailable = |why: &str| Refusal(StatusCode::SERVICE_UNAVAILABLE, why.into());
        if self.visitors.len() >= MAX_VISITORS {
            let now = Instant::now();
            self.visitors.retain(|_, (_, last_seen)| now - *last_seen < IDLE_LIMIT);
        }
        if self.visitors.len() >= MAX_VISITORS {
            return Err(unavailable("The relay is full."));
        }
        let id = random().map_err(|_| unavailable("The relay has no random numbers."))?;
        self.admitted += 1;
        let mut prefix = self.run;
        prefix.0[RANDOM_BYTES..].copy_from_slice(&self.admitted.to_be_bytes());
        self.visitors.insert(id, (Visitor::new(prefix), Instant::now()));
        Ok(id)
    }

    pub fn find(&mut self, id: VisitorId) -> Result<&mut Visitor, Refusal> {
        match self.visitors.get_mut(&id) {
            Some((visitor, last_seen)) if last_seen.elapsed() < IDLE_LIMIT => {
                *last_seen = Instant::now();
                Ok(visitor)
            }
            _ => Err(Refusal(
                StatusCode::NOT_FOUND,
                "This visitor is unknown or has expired. Join again.".into(),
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
        let mut crowd = Crowd::new().unwrap();
        let ids = Vec::from_iter((0..MAX_VISITORS).map(|_| crowd.admit().unwrap()));
        advance(IDLE_LIMIT / 2).await;
        assert_eq!(crowd.admit().unwrap_err().0, StatusCode::SERVICE_UNAVAILABLE);
        assert!(crowd.find(ids[0]).is_ok());

        advance(IDLE_LIMIT / 2).await;
        assert_eq!(crowd.find(ids[1]).err().unwrap().0, StatusCode::NOT_FOUND);
        assert!(crowd.admit().is_ok() && crowd.find(ids[0]).is_ok());
        assert_eq!(crowd.visitors.len(), 2);
    }
}
