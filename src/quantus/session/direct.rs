//! Mining for a node or a stratum pool, with no relay between.

use std::cell::Cell;
use std::pin::pin;
use std::time::Duration;

use futures_util::future::join;
use futures_util::{FutureExt, StreamExt, stream};
use tokio::sync::mpsc;

use super::{LAST_CALL, Session, next_hits};
use lendwatt_client::{Command, Event, Stage, for_display};
use lendwatt_engine::{Tier};
use crate::upstream::{Fate, Link, Offer, Puzzle, Ticket, Upstream};
use crate::{AcceptedShare, Bytes, Span};

/// After this long, a share is shown as unanswered.
const USUAL_ANSWER_TIME: Duration = Duration::from_secs(3);

struct Miner<'a> {
    session: &'a Session<'a>,
    link: Link,
    handed_in: mpsc::UnboundedSender<(AcceptedShare, Ticket)>,
    /// Numbers the spans, so that even a repeated job repeats no nonce.
    turns: Cell<u32>,
}

impl Session<'_> {
    pub(super) async fn mine_directly(&self, upstream: Upstream, log: fn(&str), tiers: Vec<Tier<Span>>) {
        self.progress.borrow_mut().terms = Some(upstream.terms());
        let (link, connection) = upstream.open(log);
        // The work needs to know if it fails, and the deliveries need it after the work has ended.
        let connection = connection.shared();
        let (handed_in, mut tickets) = mpsc::unbounded_channel();
        let work = async {
            let miner = Miner { session: self, link, handed_in, turns: Cell::default() };
            self.run.engine.opened_device().await;
            self.run.enter(Stage::Working);
            tokio::select! {
                biased;
                why = connection.clone() => Err(why),
                () = self.run.commanded(|command| command == Command::Finish) => Ok(()),
                result = miner.follow() => result,
            }
        };
        let deliveries = async {
            let settled = stream::poll_fn(|context| tickets.poll_recv(context))
                .for_each_concurrent(None, |(share, ticket)| self.settle(share, ticket));
            let last_call = self.run.stopped().then(|()| self.run.engine.clock.sleep(LAST_CALL));
            tokio::select! {
                biased;
                _ = join(connection.clone(), self.run.stopped()) => {}
                () = settled => {}
                () = last_call => {}
            }
        };
        self.run.conduct(tiers, work, deliveries, || self.status(), self.emit).await;
    }

    async fn settle(&self, share: AcceptedShare, ticket: Ticket) {
        let mut fate = pin!(ticket.fate());
        let fate = tokio::select! {
            biased;
            fate = &mut fate => fate,
            () = self.run.engine.clock.sleep(USUAL_ANSWER_TIME) => {
                self.count(|shares| shares.unanswered += 1);
                fate.inspect(|_| self.count(|shares| shares.unanswered -= 1)).await
            }
        };
        match fate {
            Fate::Accepted => self.accept(share),
            Fate::Sent => {
                self.count(|shares| {
                    (shares.sent, shares.forwarded) = (shares.sent + 1, shares.forwarded + 1)
                });
                (self.emit)(Event::Accepted(share));
            }
            Fate::Unanswered => self.count(|shares| shares.unanswered += 1),
            Fate::Stale => self.count(|shares| shares.stale += 1),
            Fate::Refused => self.count(|shares| shares.rejected += 1),
        }
    }
}

impl Miner<'_> {
    async fn follow(&self) -> Result<(), String> {
        let mut offers = self.link.offers.clone();
        loop {
            let offer = offers.borrow_and_update().clone();
            tokio::select! {
                biased;
                changed = offers.changed() => changed.map_err(|_| "The connection has ended.")?,
                Err(why) = self.take_up(offer) => return Err(why),
            }
        }
    }

    async fn take_up(&self, offer: Offer) -> Result<(), String> {
        match offer {
            Offer::Waiting(why) => {
                let mut progress = self.session.progress.borrow_mut();
                (progress.target, progress.waiting) = (None, Some(for_display(&why)));
                Ok(())
            }
            Offer::Work { round, puzzle } => {
                self.session.progress.borrow_mut().target = Some(puzzle.target);
                loop {
                    self.search_until_ahead(round, self.fresh_span(&puzzle)?).await;
                }
            }
        }
    }

    /// Every miner of a node gets the same job, so only the random bytes keep them apart.
    fn fresh_span(&self, Puzzle { header, target, extranonce }: &Puzzle) -> Result<Span, String> {
        let mut prefix = Bytes([0; _]);
        getrandom::fill(&mut prefix.0).map_err(|error| format!("There are no random numbers: {error}."))?;
        prefix.0[..extranonce.len()].copy_from_slice(extranonce);
        Ok(Span::on_line(*header, *target, &prefix, self.turns.replace(self.turns.get().wrapping_add(1))))
    }

    /// If solutions come faster than they can be sent, the devices rest while the last ones wait for room.
    async fn search_until_ahead(&self, round: u64, span: Span) {
        let mut job = Some(self.session.run.engine.stream(span));
        while let Some(searching) = &job {
            let hits = next_hits(&span, searching).await;
            if hits.len() > self.link.room() {
                job = None;
            }
            for nonce in hits {
                let share = AcceptedShare { header: span.header, nonce, forwarded: true, token: None };
                // The receiver outlasts the work.
                let _ = self.handed_in.send((share, self.link.hand_in(round, nonce).await));
            }
        }
    }
}
