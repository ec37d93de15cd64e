//! Where a pool's redirects have led, and the way back to its own address.

use std::time::Duration;

use tokio::time::Instant;

use super::super::Address;

/// With no steady connection between them.
const MAX_REDIRECTS_IN_A_ROW: u32 = 3;
const STEADY_AFTER: Duration = Duration::from_secs(30);
/// A pool may name a dead port at every login, and still give work where it is.
const AVOID_FOR: Duration = Duration::from_secs(5 * 60);

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("it keeps asking for a new connection")]
pub struct TooManyRedirects;

pub struct Route {
    own_address: Address,
    address: Address,
    /// When `address` was last set.
    since: Instant,
    redirects: u32,
    /// The last address that failed before it gave a job, and when.
    failed: Option<(Address, Instant)>,
}

impl Route {
    pub fn new(own_address: &Address) -> Self {
        Self {
            own_address: own_address.clone(),
            address: own_address.clone(),
            since: Instant::now(),
            redirects: 0,
            failed: None,
        }
    }

    pub fn address(&self) -> &Address {
        &self.address
    }

    pub fn is_at_own_address(&self) -> bool {
        self.address == self.own_address
    }

    pub fn has_just_failed(&self, address: &Address) -> bool {
        self.failed.as_ref().is_some_and(|(failed, at)| failed == address && at.elapsed() < AVOID_FOR)
    }

    /// A connection that only took long to fail was not steady.
    pub fn note_end(&mut self, has_given_job: bool) {
        if has_given_job && self.since.elapsed() >= STEADY_AFTER {
            self.redirects = 0;
        }
    }

    pub fn follow(&mut self, address: Address) -> Result<(), TooManyRedirects> {
        self.redirects += 1;
        if self.redirects > MAX_REDIRECTS_IN_A_ROW {
            return Err(TooManyRedirects);
        }
        self.move_to(address);
        Ok(())
    }

    pub fn go_back(&mut self, has_given_job: bool) {
        if !has_given_job {
            self.failed = Some((self.address.clone(), Instant::now()));
        }
        self.move_to(self.own_address.clone());
    }

    fn move_to(&mut self, address: Address) {
        self.address = address;
        self.since = Instant::now();
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;

    fn port(number: u32) -> Address {
        format!("pool.example:{number}").parse().unwrap()
    }

    #[tokio::test(start_paused = true)]
    async fn only_a_port_that_gave_no_job_is_avoided_and_only_for_a_while() {
        for has_given_job in [true, false] {
            let mut route = Route::new(&port(1));
            route.follow(port(2)).unwrap();
            route.go_back(has_given_job);
            assert!(route.is_at_own_address() && !route.has_just_failed(&port(3)));
            assert_eq!(route.has_just_failed(&port(2)), !has_given_job);
            advance(AVOID_FOR).await;
            assert!(!route.has_just_failed(&port(2)));
        }
    }

    #[tokio::test(start_paused = true)]
    async fn redirects_may_go_on_only_with_steady_work_between_them() {
        for (has_given_job, time, last) in [
            (true, STEADY_AFTER, Ok(())),
            (true, STEADY_AFTER / 2, Err(TooManyRedirects)),
            (false, STEADY_AFTER, Err(TooManyRedirects)),
        ] {
            let mut route = Route::new(&port(1));
            for turn in 0..MAX_REDIRECTS_IN_A_ROW {
                route.follow(port(2 + turn)).unwrap();
                advance(time).await;
                route.note_end(has_given_job);
                route.go_back(has_given_job);
            }
            assert_eq!(route.follow(port(9)), last);
        }
    }
}
