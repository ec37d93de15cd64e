//! Stays connected to the first of some servers that works.

use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::time::{Instant, sleep};
use tracing::instrument::WithSubscriber;
use tracing::subscriber::NoSubscriber;

use super::channel::JobChannel;
use super::watchdog::{Activity, Fault, first_fault};
use super::{Ended, Offer, STEP_TIMEOUT};
use crate::Header;
use lendwatt_client::{RequestError, Retries};

/// Only a connection this old resets the delays, so a server that accepts and hangs up is not hammered.
const STEADY_AFTER: Duration = Duration::from_secs(30);
/// While a backup is in use, the servers before it are tried this often.
const LOOK_BACK_EVERY: Duration = Duration::from_secs(120);
/// Only mining for a server shows whether it takes shares again, so that is tried seldom.
const AVOID_FOR: Duration = Duration::from_secs(30 * 60);

pub(super) trait Server {
    /// Such as "pool". Unlike the name, anyone may see it.
    fn noun(&self) -> &'static str;
    fn name(&self) -> String;
    /// One connection, from its start to its end.
    async fn run(&self, channel: &mut JobChannel) -> Ended;
}

/// What is known of a server from this run.
#[derive(Clone, Copy, Default)]
struct History {
    /// What ended its last connection, if the watchdog did, and when.
    fault: Option<(Fault, Instant)>,
    has_wrong_setting: bool,
}

struct Failover<S> {
    servers: Vec<(S, History)>,
    index: usize,
    channel: JobChannel,
    retries: Retries,
    /// Once this is false, no failure is final.
    is_first_contact: bool,
}

/// Returns only if every server refuses this client's settings before any has worked.
pub(super) async fn stay_connected<S: Server>(servers: Vec<S>, channel: JobChannel) -> RequestError {
    let servers = servers.into_iter().map(|server| (server, History::default())).collect();
    let is_first_contact = !channel.has_worked;
    let mut failover = Failover { servers, index: 0, channel, retries: fresh_retries(), is_first_contact };
    loop {
        if let Err(why) = failover.connect_once().await {
            return why;
        }
    }
}

fn fresh_retries() -> Retries {
    Retries::new(getrandom::u64().unwrap_or_default())
}

impl<S: Server> Failover<S> {
    async fn connect_once(&mut self) -> Result<(), RequestError> {
        self.channel.activity.send_replace(Activity::default());
        let began = Instant::now();
        let activity = self.channel.activity.subscribe();
        let ending = tokio::select! {
            Err(error) = self.servers[self.index].0.run(&mut self.channel) => Err(error),
            fault = first_fault(activity.clone()) => Ok(fault),
            recovered = first_to_recover(&self.servers[..self.index]) => {
                self.index = recovered;
                self.channel.withdraw(format!("Connecting to the {}.", self.noun()));
                tracing::info!("Going back to {}.", self.name());
                return Ok(());
            }
        };
        let activity = activity.borrow().clone();
        self.is_first_contact &= !activity.has_had_job() && ending.is_err();
        if began.elapsed() > STEADY_AFTER {
            self.retries = fresh_retries();
        }
        match ending {
            Ok(fault) => self.after_fault(fault, &activity),
            Err(error) => self.after_error(error).await?,
        }
        Ok(())
    }

    /// There is no delay, since on a quiet chain the server is right to repeat its job.
    fn after_fault(&mut self, fault: Fault, activity: &Activity) {
        let name = self.name();
        let (_, history) = &mut self.servers[self.index];
        let last = history.fault.replace((fault, Instant::now())).map(|(last, _)| last);
        let is_repeat = match fault {
            Fault::SameHeader(_) => last == Some(fault),
            _ => last.is_some() && !activity.has_accepted,
        };
        if matches!(fault, Fault::Refusals | Fault::NoAnswers) {
            self.channel.set_refusing(true);
        }
        self.channel.withdraw(format!("Logging in to the {} again, since {fault}.", self.noun()));
        if is_repeat && self.servers.len() > 1 {
            self.index = (self.index + 1) % self.servers.len();
            tracing::warn!("Leaving {name}: {fault}. Trying {}.", self.name());
        } else {
            tracing::warn!("Logging in to {name} again: {fault}.");
        }
    }

    async fn after_error(&mut self, error: RequestError) -> Result<(), RequestError> {
        let name = self.name();
        self.servers[self.index].1.has_wrong_setting = !error.may_pass;
        if self.is_first_contact && self.servers.iter().all(|(_, history)| history.has_wrong_setting) {
            return Err(error);
        }
        self.channel
            .withdraw(format!("The {} cannot be reached, or refuses the login. Trying again.", self.noun()));
        self.index = (self.index + 1) % self.servers.len();
        if self.index > 0 {
            tracing::warn!("No link to {name}: {error}. Trying {}.", self.name());
            return Ok(());
        }
        // By now a relay's visitors may depend on its site.
        self.is_first_contact &= !self.channel.is_relay;
        let delay = self.retries.next_delay();
        tracing::warn!("No link to {name}: {error}. Next try in {delay:.1?}.");
        sleep(delay).await;
        Ok(())
    }

    fn noun(&self) -> &'static str {
        self.servers[self.index].0.noun()
    }

    fn name(&self) -> String {
        self.servers[self.index].0.name()
    }
}

/// Never ends if there are no servers.
async fn first_to_recover(servers: &[(impl Server, History)]) -> usize {
    loop {
        sleep(LOOK_BACK_EVERY).await;
        let mut trials = FuturesUnordered::new();
        for (index, (server, history)) in servers.iter().enumerate() {
            let old_header = match history.fault {
                Some((Fault::Refusals | Fault::NoAnswers, at)) if at.elapsed() < AVOID_FOR => continue,
                Some((Fault::SameHeader(header), _)) => Some(header),
                _ => None,
            };
            trials.push(async move { gives_a_new_job(server, old_header).await.then_some(index) });
        }
        while let Some(trial) = trials.next().await {
            if let Some(index) = trial {
                return index;
            }
        }
    }
}

/// Quietly, and on a connection of its own, so that mining goes on meanwhile.
async fn gives_a_new_job(server: &impl Server, old_header: Option<Header>) -> bool {
    let (mut channel, mut link) = JobChannel::new(String::new());
    let is_new =
        |offer: &Offer| matches!(offer, Offer::Work { puzzle, .. } if Some(puzzle.header) != old_header);
    tokio::select! {
        _ = server.run(&mut channel).with_subscriber(NoSubscriber::new()) => false,
        job = link.offers.wait_for(is_new) => job.is_ok(),
        () = sleep(3 * STEP_TIMEOUT) => false,
    }
}

#[cfg(test)]
mod tests;
