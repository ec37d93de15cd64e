//! A coordinator that lives on Tokio's paused clock, and misbehaves on request.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use async_trait::async_trait;
use lendwatt_client::{Http, NoReply, Request, Response};
use lendwatt_engine::Work;
use lendwatt_nice::Span;
use lendwatt_nice::wire::{Claim, Submission, Validation};
use tokio::time::{Instant, sleep};

use crate::fakes::truth;

/// Given a path and how often it has been asked for, a reply to give in place of the right one.
type Script = dyn Fn(&str, usize) -> Option<Result<(u16, String), String>>;

pub struct FakeServer {
    pub first_field: Span,
    pub latency: Duration,
    pub script: Box<Script>,
    /// Goes with each reply from the script.
    pub retry_after: Option<String>,
    pub requests: RefCell<Vec<(String, Instant)>>,
    pub claimed: Cell<u128>,
    /// The raw bodies that were accepted.
    pub accepted: RefCell<Vec<String>>,
}

impl FakeServer {
    pub fn new(first_field: Span) -> Self {
        Self {
            first_field,
            latency: Duration::from_millis(100),
            script: Box::new(|_, _| None),
            retry_after: None,
            requests: RefCell::default(),
            claimed: Cell::default(),
            accepted: RefCell::default(),
        }
    }

    pub fn field(&self, claim_id: u128) -> Span {
        let size = u128::from(self.first_field.size());
        Span::new(self.first_field.base(), self.first_field.numbers().start + claim_id * size, size).unwrap()
    }

    pub fn times_of(&self, path: &str) -> Vec<Instant> {
        self.requests.borrow().iter().filter(|(asked, _)| asked == path).map(|&(_, at)| at).collect()
    }

    /// The claims that were answered, after checking that each answer is right.
    pub fn answered(&self) -> Vec<u128> {
        let check = |body: &String| {
            let submission: Submission = serde_json::from_str(body).unwrap();
            let field = self.field(submission.claim_id);
            assert!(Span::agree(&submission.tally(field.base()).unwrap(), &truth(&field)), "{field}");
            submission.claim_id
        };
        let mut claims: Vec<_> = self.accepted.borrow().iter().map(check).collect();
        claims.sort();
        claims
    }
}

#[async_trait(?Send)]
impl Http for FakeServer {
    async fn send(&self, Request { url, json, .. }: Request<'_>) -> Result<Response, NoReply> {
        let path = &url[url.find("/claim").or(url.find("/submit")).unwrap()..];
        let earlier = self.times_of(path).len();
        self.requests.borrow_mut().push((path.into(), Instant::now()));
        sleep(self.latency).await;
        if let Some(reply) = (self.script)(path, earlier) {
            return reply.map_err(NoReply::Unreachable).map(|(status, body)| Response {
                status,
                retry_after: self.retry_after.clone(),
                body,
            });
        }
        let body = match path {
            "/claim/detailed" | "/claim/niceonly" => {
                let id = self.claimed.replace(self.claimed.get() + 1);
                serde_json::to_string(&Claim::new(id, &self.field(id)))
            }
            "/claim/validate" => {
                let known = crate::span(10, 47, 53);
                serde_json::to_string(&Validation::new(&known, &truth(&known)))
            }
            _ => {
                self.accepted.borrow_mut().push(json.unwrap().into());
                serde_json::to_string("OK")
            }
        };
        Ok(Response { status: 200, retry_after: None, body: body.unwrap() })
    }
}
