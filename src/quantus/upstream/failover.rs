//! Stays connected to the first of some servers that works.

use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::time::{Instant, sleep};

use super::desk::Desk;
use super::{Ended, Offer, PATIENCE};
use crate::engine::Retries;

/// Only a connection this old resets the delays, so a server that accepts and hangs up is not hammered.
const STEADY_AFTER: Duration = Duration::from_secs(30);
/// While a backup is in use, the servers before it are tried this often.
const LOOK_BACK_EVERY: Duration = Duration::from_secs(120);

pub(super) trait Server {
    /// Such as "pool". Unlike the name, anyone may see it.
    const NOUN: &str;
    fn name(&self) -> String;
    /// One connection, from its start to its end.
    async fn run(&self, desk: &mut Desk) -> Ended;
}

/// Returns when the last server has failed in a way that trying again cannot cure.
pub(super) async fn stay_connected<S: Server>(mut servers: Vec<S>, mut desk: Desk) -> String {
    let fresh_retries = || Retries::new(getrandom::u64().unwrap_or_default());
    let (mut retries, mut index) = (fresh_retries(), 0);
    loop {
        let (began, name) = (Instant::now(), servers[index].name());
        let error = tokio::select! {
            Err(error) = servers[index].run(&mut desk) => error,
            recovered = first_to_recover(&servers[..index]) => {
                index = recovered;
                desk.withdraw(format!("Connecting to the {}.", S::NOUN));
                (desk.log)(&format!("Going back to {}.", servers[index].name()));
                continue;
            }
        };
        desk.withdraw(format!("The {} cannot be reached. Trying again.", S::NOUN));
        if began.elapsed() > STEADY_AFTER {
            retries = fresh_retries();
        }
        if !error.may_pass {
            servers.remove(index);
            if servers.is_empty() {
                return error.message;
            }
            index %= servers.len();
            (desk.log)(&format!("Giving up on {name}: {error}."));
        } else if index + 1 < servers.len() {
            index += 1;
            (desk.log)(&format!("No link to {name}: {error}. Trying {}.", servers[index].name()));
        } else {
            index = 0;
            let delay = retries.next_delay();
            (desk.log)(&format!("No link to {name}: {error}. Next try in {delay:.1?}."));
            sleep(delay).await;
        }
    }
}

/// Never ends if there are no servers.
async fn first_to_recover(servers: &[impl Server]) -> usize {
    loop {
        sleep(LOOK_BACK_EVERY).await;
        let mut trials = FuturesUnordered::new();
        for (index, server) in servers.iter().enumerate() {
            trials.push(async move { gives_a_job(server).await.then_some(index) });
        }
        while let Some(trial) = trials.next().await {
            if let Some(index) = trial {
                return index;
            }
        }
    }
}

/// On a connection of its own, so that mining goes on meanwhile.
async fn gives_a_job(server: &impl Server) -> bool {
    let (mut desk, mut link) = Desk::new(String::new(), |_| ());
    tokio::select! {
        _ = server.run(&mut desk) => false,
        job = link.offers.wait_for(|offer| matches!(offer, Offer::Work { .. })) => job.is_ok(),
        () = sleep(3 * PATIENCE) => false,
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::super::desk::Job;
    use super::super::{Puzzle, passing};
    use super::*;
    use crate::engine::RequestError;
    use crate::quantus::{Bytes, Difficulty};

    /// Its header is all its number. It is down for some seconds, or with none it refuses the login.
    struct Scripted(u8, Option<Range<u64>>, Instant);

    impl Server for Scripted {
        const NOUN: &str = "pool";

        fn name(&self) -> String {
            self.0.to_string()
        }

        async fn run(&self, desk: &mut Desk) -> Ended {
            let down = self.1.clone().ok_or(RequestError::lasting(format!("{} refused", self.0)))?;
            while !down.contains(&self.2.elapsed().as_secs()) {
                let target = Difficulty::at_least_one(1).target();
                let puzzle = Puzzle { header: Bytes([self.0; 32]), target, extranonce: vec![] };
                desk.offer(Job { id: String::new(), puzzle });
                sleep(Duration::from_secs(1)).await;
            }
            Err(passing("it is down"))
        }
    }

    /// The second at which each job came, and whose it was, in the first ten minutes.
    async fn jobs_from(outages: &[Option<Range<u64>>]) -> (Vec<(u64, u8)>, Option<String>) {
        let (began, mut jobs) = (Instant::now(), Vec::new());
        let servers = (0..).zip(outages).map(|(number, down)| Scripted(number, down.clone(), began));
        let (desk, mut link) = Desk::new(String::new(), |_| ());
        let watch = async {
            while link.offers.changed().await.is_ok() {
                if let Offer::Work { puzzle, .. } = &*link.offers.borrow() {
                    jobs.push((began.elapsed().as_secs(), puzzle.header.0[0]));
                }
            }
        };
        let connected =
            tokio::time::timeout(Duration::from_secs(600), stay_connected(servers.collect(), desk));
        let (failure, ()) = tokio::join!(connected, watch);
        (jobs, failure.ok())
    }

    #[tokio::test(start_paused = true)]
    async fn a_backup_takes_over_at_once_and_gives_way_when_the_first_has_recovered() {
        assert_eq!(jobs_from(&[Some(10..200), Some(0..0)]).await, (vec![(0, 0), (10, 1), (250, 0)], None));
    }

    #[tokio::test(start_paused = true)]
    async fn a_refusal_is_final_only_when_no_server_is_left() {
        assert_eq!(jobs_from(&[None, Some(0..0)]).await, (vec![(0, 1)], None));
        assert_eq!(jobs_from(&[None, None]).await, (vec![], Some("1 refused".into())));
    }
}
