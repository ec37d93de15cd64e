//! The Quantus relay's routes. A browser can speak neither QUIC nor TCP, so it mines through these.

mod pace;
mod share_checker;
mod visitor;
mod visitors;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use tokio::time::{Instant, sleep_until};

use super::body::{self, Body};
use super::error::Refusal;
use super::limits::Address;
use super::lock;
use lendwatt_quantus::upstream::Link;
use lendwatt_quantus::wire::{
    Assignment, JobRequest, LONG_POLL_SECONDS, MAX_SHARES_PER_REQUEST, Shares, Terms, Verdict, Verdicts,
    Welcome,
};
use share_checker::ShareChecker;
use visitors::Visitors;

const MAX_BODY_BYTES: usize = 16 << 10;
const REFUSAL: &str = "The pool is not taking this relay's shares, so they pay no one just now.";

struct Relay {
    terms: Terms,
    link: Link,
    visitors: Mutex<Visitors>,
    checker: Mutex<ShareChecker>,
}

type Shared = State<Arc<Relay>>;

pub fn routes(link: Link, terms: Terms, max_visitors_each: u32) -> Result<Router, getrandom::Error> {
    let relay = Relay {
        terms,
        link,
        visitors: Mutex::new(Visitors::new(max_visitors_each)?),
        checker: Mutex::default(),
    };
    Ok(Router::new()
        .route("/quantus/info", get(async |State(relay): Shared| Json(relay.terms.clone())))
        .route("/quantus/join", post(join))
        .route("/quantus/job", post(job))
        .route("/quantus/shares", post(shares))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state(Arc::new(relay)))
}

async fn join(
    State(relay): Shared,
    Extension(address): Extension<Address>,
) -> Result<Json<Welcome>, Refusal> {
    Ok(Json(Welcome { visitor: lock(&relay.visitors).admit(address)?, terms: relay.terms.clone() }))
}

async fn job(State(relay): Shared, body: Body) -> Result<Json<Assignment>, Refusal> {
    let JobRequest { visitor, after, rate } = body::read(body, "a request for a job")?;
    lock(&relay.visitors).find(visitor)?.pace.hint(rate.unwrap_or_default());
    let deadline = Instant::now() + Duration::from_secs(LONG_POLL_SECONDS);
    let (mut offers, mut is_refusing) = (relay.link.offers.clone(), relay.link.is_refusing.clone());
    let was_refusing = *is_refusing.borrow_and_update();
    loop {
        let (assignment, mut reassigned) = {
            let mut visitors = lock(&relay.visitors);
            let visitor = visitors.find(visitor)?;
            (visitor.assign(&offers.borrow_and_update()), visitor.watch())
        };
        let refuses = *is_refusing.borrow_and_update();
        if after != Some(assignment.serial) || refuses != was_refusing || Instant::now() >= deadline {
            return Ok(Json(Assignment { upstream_refusal: refuses.then(|| REFUSAL.into()), ..assignment }));
        }
        tokio::select! {
            Ok(()) = offers.changed() => {}
            Ok(()) = is_refusing.changed() => {}
            Ok(()) = reassigned.changed() => {}
            () = sleep_until(deadline) => {}
        }
    }
}

async fn shares(State(relay): Shared, body: Body) -> Result<Json<Verdicts>, Refusal> {
    let Shares { visitor, serial, nonces } = body::read(body, "a list of shares")?;
    if nonces.len() > MAX_SHARES_PER_REQUEST {
        let why = format!("A request may have at most {MAX_SHARES_PER_REQUEST} shares.");
        return Err(Refusal::new(StatusCode::UNPROCESSABLE_ENTITY, why));
    }
    let offer = relay.link.offers.borrow().clone();
    let mut visitors = lock(&relay.visitors);
    let visitor = visitors.find(visitor)?;
    let Some((job, puzzle)) = visitor.live_job(serial, &offer) else {
        return Ok(Json(Verdicts { verdicts: vec![Verdict::Stale; nonces.len()] }));
    };
    let mut checker = lock(&relay.checker);
    let verdicts = Vec::from_iter(nonces.into_iter().map(|nonce| {
        let verdict = checker.verdict(&job, puzzle.target, &nonce, || relay.link.submit(job.round, nonce));
        if matches!(verdict, Verdict::Accepted | Verdict::Forwarded) {
            visitor.pace.credit(job.share_target);
        }
        verdict
    }));
    // If these shares call for another target, the visitor's open poll hears of it now.
    visitor.assign(&offer);
    Ok(Json(Verdicts { verdicts }))
}
