//! A node or a stratum pool, with no relay between.

use std::convert::Infallible;
use std::future::pending;

use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, Shared};
use lendwatt_client::RequestError;
use lendwatt_engine::FallbackGroup;

use super::miner::{Queue, Source};
use super::{MiningError, Session};
use crate::upstream::{InUse, Link, Offer, Puzzle, Upstream};
use crate::wire::NoncePrefix;
use crate::{Bytes, Nonce, ShareOutcome, Span};

struct Direct<'a> {
    session: &'a Session<'a>,
    link: Link,
    connection: Shared<LocalBoxFuture<'static, RequestError>>,
}

impl Session<'_> {
    pub(super) async fn mine_directly(&self, upstream: Upstream, groups: Vec<FallbackGroup<Span>>) {
        self.state.borrow_mut().terms = Some(upstream.terms());
        let (link, connection) = upstream.open(self.run.has_reached_server());
        // The work needs to know if it fails, and the deliveries need it after the work has ended.
        let connection = connection.boxed_local().shared();
        tokio::select! {
            biased;
            () = connection.clone().then(|_| pending()) => {}
            () = self.mine_from(Direct { session: self, link, connection }, groups) => {}
        }
    }
}

impl Source for Direct<'_> {
    /// With its round.
    type Job = (u64, Puzzle, NoncePrefix);
    const REQUESTS_AT_ONCE: usize = 256;

    async fn follow(&self, queue: &Queue<Self::Job>) -> Result<Infallible, MiningError> {
        let mut offers = self.link.offers.clone();
        loop {
            self.note_server();
            let job = match offers.borrow_and_update().clone() {
                Offer::Work { round, puzzle } => {
                    self.session.run.note_server_reached();
                    // Every miner of a node gets the same job, so only the random bytes keep them apart.
                    let mut prefix = Bytes([0; _]);
                    getrandom::fill(&mut prefix.0).map_err(MiningError::NoRandomness)?;
                    prefix.0[..puzzle.extranonce.len()].copy_from_slice(&puzzle.extranonce);
                    Some((round, puzzle, prefix))
                }
                Offer::Waiting(why) => {
                    self.session.note_waiting(Some(&why));
                    None
                }
            };
            queue.send_modify(|backlog| backlog.job = job);
            if offers.changed().await.is_err() {
                return Err(MiningError::Upstream(self.connection.clone().await));
            }
        }
    }

    fn span((_, puzzle, prefix): &Self::Job, turn: u32) -> Span {
        Span::on_line(puzzle.header, puzzle.target, prefix, turn)
    }

    async fn submit(
        &self,
        &(round, ..): &Self::Job,
        nonces: &[Nonce],
        _: &Queue<Self::Job>,
    ) -> Vec<ShareOutcome> {
        let outcome = self.link.hand_in(round, nonces[0]).await;
        self.note_server();
        vec![outcome]
    }
}

impl Direct<'_> {
    fn note_server(&self) {
        if let Some(InUse { address, terms, latency }) = self.link.in_use.borrow().clone() {
            let state = &mut *self.session.state.borrow_mut();
            (state.pool, state.terms, state.latency) = (Some(address), Some(terms), latency);
        }
    }
}
