//! Keeps a session from sending more requests than the server can take.

use std::cell::RefCell;
use std::time::Duration;

use tokio::sync::{Mutex, watch};

use super::window::Window;
use super::{Plan, Session};
use crate::Search;
use lendwatt_client::{RequestError, Retries};
use lendwatt_engine::until;

const FIRST_CLAIMS: usize = 4;
const FIRST_SUBMITS: usize = 8;
/// Enough for a hundred fields a second from a server that takes a fifth of a second to answer.
const MOST_CLAIMS: usize = 24;
const MOST_SUBMITS: usize = 32;

pub struct Throttle {
    pub claims: Lane,
    pub submits: Lane,
}

/// The requests of one kind.
pub struct Lane {
    /// Such as `claim a field`.
    pub what: &'static str,
    /// Makes the wait for room first come, first served.
    queue: Mutex<()>,
    window: watch::Sender<Window>,
    outage: RefCell<Option<Outage>>,
}

/// While every request fails, they share one series of delays.
struct Outage {
    retries: Retries,
    since: Duration,
    retried: u32,
    /// The last failure, once the retry limit has been reached.
    given_up: Option<RequestError>,
}

/// The right to have one request open.
pub struct Turn<'a> {
    lane: &'a Lane,
    began: Duration,
    was_last_room: bool,
}

impl Throttle {
    /// The public server is shared by everyone, so it gets more only if the user asks.
    pub fn new(plan: &Plan, is_public: bool) -> Self {
        let (claims, submits) =
            if is_public { (FIRST_CLAIMS, FIRST_SUBMITS) } else { (MOST_CLAIMS, MOST_SUBMITS) };
        Self {
            claims: Lane::new("claim a field", FIRST_CLAIMS, plan.prefetch.concurrency.unwrap_or(claims)),
            submits: Lane::new("submit a result", FIRST_SUBMITS, plan.max_sending.unwrap_or(submits)),
        }
    }
}

impl Lane {
    fn new(what: &'static str, start: usize, ceiling: usize) -> Self {
        let window = watch::Sender::new(Window::new(start, ceiling));
        Self { what, queue: Mutex::default(), window, outage: RefCell::default() }
    }

    pub fn size(&self) -> usize {
        self.window.borrow().size()
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub async fn all_answered(&self) {
        until(&self.window, |window| window.open == 0).await;
    }

    /// Why no more requests are made, if the retry limit has been reached.
    pub fn given_up(&self) -> Option<RequestError> {
        self.outage.borrow().as_ref()?.given_up.clone()
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.lane.window.send_modify(|window| window.open -= 1);
    }
}

impl<W: Search> Session<'_, W> {
    pub(super) async fn turn<'l>(&self, lane: &'l Lane) -> Turn<'l> {
        let _first_in_line = lane.queue.lock().await;
        loop {
            until(&lane.window, Window::has_room).await;
            self.run.wait_as_asked(lane.what).await;
            if lane.window.borrow().has_room() {
                break;
            }
        }
        lane.window.send_modify(|window| window.open += 1);
        Turn { lane, began: self.run.engine.clock.now(), was_last_room: !lane.window.borrow().has_room() }
    }

    /// `failure` is `None` if the server dealt with the request, even by refusing it.
    pub(super) fn end_turn(&self, turn: Turn, failure: Option<&RequestError>) {
        let engine = self.run.engine;
        let lane = turn.lane;
        let now = engine.clock.now();
        let Some(error) = failure else {
            lane.window.send_modify(|window| window.note_reply(now - turn.began, turn.was_last_room));
            if lane.outage.take().is_some() {
                self.run.try_now();
            }
            return;
        };
        if error.is_overload {
            for lane in [&self.throttle.claims, &self.throttle.submits] {
                lane.window.send_modify(|window| window.note_overload(turn.began, now));
            }
        }
        let mut is_down = false;
        lane.window.send_modify(|window| is_down = window.note_failure());
        if is_down {
            self.wait_out_outage(&turn, error);
        }
    }

    fn wait_out_outage(&self, turn: &Turn, error: &RequestError) {
        let now = self.run.engine.clock.now();
        let mut outage = turn.lane.outage.borrow_mut();
        // Requests that were open together fail together, and count as one try.
        if outage.as_ref().is_some_and(|outage| turn.began <= outage.since) {
            return;
        }
        let outage = outage.get_or_insert_with(|| Outage {
            retries: self.run.retries(),
            since: now,
            retried: 0,
            given_up: None,
        });
        if self.run.may_retry(outage.retried) {
            (outage.retried, outage.since) = (outage.retried + 1, now);
            self.run.hold(turn.lane.what, error, outage.retries.next_delay());
        } else {
            outage.given_up = Some(error.clone());
            self.run.try_now();
        }
    }
}
