//! One run's way to the server. It fails at random, and checks every submission that sets out.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use fastrand::Rng;
use lendwatt_client::{Http, NoReply, Request, Response};
use lendwatt_engine::Work;
use lendwatt_nice::Span;
use lendwatt_nice::wire::{Claim, Submission};
use tokio::time::sleep;

use super::world::World;
use crate::fakes::{FakeStore, truth};

/// A crash this soon after a reply may come before storage has heard of it.
const WRITING_TIME: Duration = Duration::from_millis(600);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Down,
    Hanging,
    Slow,
    TooManyRequests,
    ServerError,
    Html,
    /// A proxy or portal answers in the server's place.
    Gateway,
    Refusal,
    LostReply,
    CutOff,
}

use Fault::*;
pub const FAULTS: [Fault; 10] =
    [Down, Hanging, Slow, TooManyRequests, ServerError, Html, Gateway, Refusal, LostReply, CutOff];

pub struct Link {
    world: Rc<World>,
    store: FakeStore,
    random: RefCell<Rng>,
    /// When each claim reached this run, unless it has been sent since.
    claimed: RefCell<BTreeMap<u128, Duration>>,
    judged: RefCell<BTreeMap<u128, Duration>>,
}

impl Link {
    pub fn new(world: Rc<World>, store: FakeStore, random: Rng) -> Self {
        Self { world, store, random: random.into(), claimed: RefCell::default(), judged: RefCell::default() }
    }

    /// Writes off what the documentation says that such an end may lose or repeat, and nothing more.
    pub fn note_end(&self, is_crash: bool) {
        let World { owed, settled, .. } = &*self.world;
        if self.store.has_met_trouble.get() {
            self.world.has_storage_failed.set(true);
            self.world.note("runs that met storage trouble".into());
            owed.borrow_mut().clear();
            settled.borrow_mut().clear();
        }
        let is_too_recent = |at: &Duration| is_crash && self.world.waking_time() < *at + WRITING_TIME;
        owed.borrow_mut().retain(|claim| !self.claimed.borrow().get(claim).is_some_and(is_too_recent));
        settled.borrow_mut().retain(|claim| !self.judged.borrow().get(claim).is_some_and(is_too_recent));
    }

    fn next_fault(&self, is_submission: bool) -> Option<Fault> {
        let (world, mut random) = (&self.world, self.random.borrow_mut());
        let (from, to) = world.outage.get();
        let fault = if (from..to).contains(&world.waking_time().as_secs()) {
            Some(Down)
        } else {
            (random.f64() < world.flakiness.get()).then(|| FAULTS[random.usize(..FAULTS.len())])
        };
        let fault = fault.filter(|&fault| !world.is_calm.get() && (is_submission || fault != Refusal))?;
        world.note(format!("server: {fault:?}"));
        Some(fault)
    }

    fn check(&self, submission: &Submission) {
        let (world, claim) = (&self.world, submission.claim_id);
        let field = world.server.field(claim);
        assert!(Span::agree(&submission.tally(field.base()).unwrap(), &truth(&field)), "{field} is wrong");
        assert!(!world.settled.borrow().contains(&claim), "claim {claim} is sent again");
        let receipt = format!(r#"{{"claim_id":{claim},"username":"{}"}}"#, submission.username);
        let is_stored = world.has_stored(|line| line.contains(&receipt) && line.contains(r#""left":[]"#));
        assert!(is_stored || self.store.has_met_trouble.get(), "claim {claim} is sent before it is stored");
        self.claimed.borrow_mut().remove(&claim);
    }

    fn note_reply(&self, url: &str, submission: Option<Submission>, reply: &Response) {
        let world = &self.world;
        if let Some(Submission { claim_id, .. }) = submission {
            world.owed.borrow_mut().remove(&claim_id);
            assert!(world.settled.borrow_mut().insert(claim_id), "two tabs sent claim {claim_id}");
            self.judged.borrow_mut().insert(claim_id, world.waking_time());
        } else if url.ends_with("/claim/detailed") {
            let Claim { claim_id, .. } = serde_json::from_str(&reply.body).unwrap();
            world.owed.borrow_mut().insert(claim_id);
            self.claimed.borrow_mut().insert(claim_id, world.waking_time());
        }
    }
}

#[async_trait(?Send)]
impl Http for Link {
    async fn send(&self, request: Request<'_>) -> Result<Response, NoReply> {
        let Request { url, json, timeout, .. } = request;
        let submission: Option<Submission> = json.map(|json| serde_json::from_str(json).unwrap());
        submission.iter().for_each(|submission| self.check(submission));
        let reply =
            |status, body: &str| Response { status, retry_after: Some("3".into()), body: body.into() };
        if self.world.is_calm.get() && url.ends_with("/claim/detailed") {
            return Ok(reply(503, ""));
        }

        let fault = self.next_fault(submission.is_some());
        let response = match fault {
            Some(Down) => return Err(NoReply::Unreachable("no network".into())),
            Some(Hanging) => {
                sleep(timeout).await;
                return Err(NoReply::TimedOut);
            }
            Some(TooManyRequests) => return Ok(reply(429, "")),
            Some(ServerError) => return Ok(reply(500, r#"{"error":"internal"}"#)),
            Some(Html) => return Ok(reply(200, "<html>Log in</html>")),
            Some(Gateway) => {
                let mut random = self.random.borrow_mut();
                let status = [200, 204, 400, 401, 403, 404, 405, 407, 413, 422, 502][random.usize(..11)];
                let bodies = ["", "OK", "<h1>Blocked</h1>", "{}", "null", r#"{"error":"Forbidden"}"#];
                return Ok(reply(status, bodies[random.usize(..bodies.len())]));
            }
            // The claim is still owed: a later run must offer the result again.
            Some(Refusal) => return Ok(reply(400, r#"{"error":"bad_request"}"#)),
            _ => self.world.server.send(request).await?,
        };
        sleep(if fault == Some(Slow) { Duration::from_secs(8) } else { self.world.server.latency }).await;
        match fault {
            Some(LostReply) => Err(NoReply::Unreachable("the connection was reset".into())),
            Some(CutOff) => Ok(reply(200, &response.body[..response.body.len() / 2])),
            _ => {
                self.note_reply(url, submission, &response);
                Ok(response)
            }
        }
    }
}
