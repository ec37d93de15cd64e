//! The routes of the public server's API that the search needs, and three to read the results.

mod midout;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Context;
use axum::extract::{DefaultBodyLimit, Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use lendwatt_engine::Work;
use lendwatt_input::MAX_NAME_CHARS;
use lendwatt_nice::midout::wire as midout_wire;
use lendwatt_nice::progress::BaseProgress;
use lendwatt_nice::wire::{self, Claim, Contributor, Submission, Validation};
use lendwatt_nice::{Base, Span};
use percent_encoding::percent_decode;
use serde::Deserialize;

use super::health::Health;
use super::open_claims::OpenClaims;
use super::store::{Caller, Entry, Leader, NoField, Ranking, Recorded, Store, StoredResult};
use super::stored_field::{FieldMode, StoredField};
use super::{DatabaseThread, names, now, sample};
use crate::body::{self, Body};
use crate::error::Refusal;
use crate::limits::Address;
use crate::lock;

const MAX_BODY_BYTES: usize = 1 << 20;
const MOST_LEADERS: u32 = 1000;
/// Quick for the reference, and still more than one workgroup.
const VALIDATION_SIZE: u64 = 70_000;
const RETRY_WITH_NO_WORK: Duration = Duration::from_secs(30);
/// The last results may come at any moment, and a batch job waits for them to end.
const RETRY_WHILE_HELD: Duration = Duration::from_secs(1);

struct Coordinator {
    database: DatabaseThread,
    health: Mutex<Health>,
    open_claims: Mutex<OpenClaims>,
    validation: Validation,
}

type Shared = State<Arc<Coordinator>>;

pub fn routes(database: DatabaseThread, first_base: Base, max_open_claims: u32) -> anyhow::Result<Router> {
    // The answer comes from the reference, not from a submission: one wrong client must not stop the rest.
    let known = Span::up_to(first_base, first_base.range().start, VALIDATION_SIZE)?;
    let coordinator = Coordinator {
        database,
        health: Mutex::default(),
        open_claims: Mutex::new(OpenClaims::new(max_open_claims)),
        validation: Validation::new(&known, &known.search_plainly()),
    };
    // A link checker's HEAD would otherwise keep a field from everyone for an hour.
    let claims_of = |mode| {
        get(async move |shared, address, query, headers| claim(shared, address, query, headers, mode).await)
            .head(async || ())
    };
    Ok(Router::new()
        .route("/claim/detailed", claims_of(FieldMode::Detailed))
        .route("/claim/niceonly", claims_of(FieldMode::NiceOnly))
        .route("/claim/validate", get(async |State(shared): Shared| Json(shared.validation.clone())))
        .route("/submit", post(submit).layer(DefaultBodyLimit::max(MAX_BODY_BYTES)))
        .route(midout_wire::CLAIM_ROUTE, get(midout::claim).head(async || ()))
        .route(midout_wire::SUBMIT_ROUTE, post(midout::submit).layer(DefaultBodyLimit::max(MAX_BODY_BYTES)))
        .route("/results", get(results))
        .route("/leaderboard", get(leaderboard))
        .route("/progress", get(progress))
        .route("/status", get(status))
        .route("/ping", get("pong"))
        .with_state(Arc::new(coordinator)))
}

/// Where 0.2.0's client puts its secret.
#[derive(Deserialize)]
struct ClaimQuery {
    contributor: Option<Contributor>,
}

async fn claim(
    State(shared): Shared,
    Extension(address): Extension<Address>,
    Query(query): Query<ClaimQuery>,
    headers: HeaderMap,
    mode: FieldMode,
) -> Result<Json<Claim>, Refusal> {
    let grant = shared.hand_out(mode, address, &headers, query.contributor).await?;
    let Grant { claim, field, secret } = grant.context("a base has no consecutive fields")?;
    Ok(Json(Claim { contributor: Some(secret), ..Claim::of_numbers(claim, field.base, field.range) }))
}

struct Grant {
    claim: u128,
    field: StoredField,
    /// The caller's own, or else a new one.
    secret: Contributor,
}

impl Coordinator {
    /// `None` if the base in hand has no fields of this mode.
    async fn hand_out(
        self: &Arc<Self>,
        mode: FieldMode,
        address: Address,
        headers: &HeaderMap,
        secret_in_query: Option<Contributor>,
    ) -> Result<Option<Grant>, Refusal> {
        let caller = Caller {
            secret: secret_in(headers)?.or(secret_in_query),
            address: address.to_string(),
            rate: rate_in(headers).unwrap_or(0.0),
        };
        let name = name_in(headers);
        let secret = caller.secret.clone().map_or_else(new_contributor, Ok)?;
        let coordinator = self.clone();
        self.write(move |store| {
            let now = now();
            lock(&coordinator.open_claims).check_room(address, now)?;
            let (id, field) = match store.claim(mode, &caller, name, now)? {
                Ok(claim) => claim,
                Err(why) => return explain(why).map_or(Ok(None), Err),
            };
            lock(&coordinator.open_claims).open(id, address, now);
            Ok(Some(Grant { claim: id.unsigned_abs().into(), field, secret }))
        })
        .await
    }
}

fn rate_in(headers: &HeaderMap) -> Option<f64> {
    let rate: u128 = headers.get(midout_wire::RATE_HEADER)?.to_str().ok()?.parse().ok()?;
    Some(rate as f64)
}

fn secret_in(headers: &HeaderMap) -> Result<Option<Contributor>, Refusal> {
    let text =
        headers.get(wire::CONTRIBUTOR_HEADER).map(|it| String::from_utf8_lossy(it.as_bytes()).into_owned());
    let refuse =
        |why| Refusal::new(StatusCode::BAD_REQUEST, format!("In {}, {why}.", wire::CONTRIBUTOR_HEADER));
    text.map(Contributor::try_from).transpose().map_err(refuse)
}

/// A name that cannot be read is refused when it comes with a result.
fn name_in(headers: &HeaderMap) -> Option<String> {
    names::read(&percent_decode(headers.get(wire::NAME_HEADER)?.as_bytes()).decode_utf8().ok()?).ok()
}

fn new_contributor() -> anyhow::Result<Contributor> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)?;
    Ok(Contributor(const_hex::encode(bytes)))
}

fn explain(why: NoField) -> Option<Refusal> {
    Some(match why {
        NoField::OnlyConsecutive => return None,
        NoField::Held(base) => {
            let why = format!("Every field that is left of base {base} is claimed, or is being checked.");
            Refusal::unavailable(why, RETRY_WHILE_HELD).because("held")
        }
        NoField::Finished(base) => {
            Refusal::unavailable(format!("Base {base} is finished."), RETRY_WITH_NO_WORK).because("finished")
        }
        NoField::Banned => {
            Refusal::new(StatusCode::FORBIDDEN, "The organiser has banned this name.").because(wire::BANNED)
        }
        NoField::Slowed(seconds) => slow_down(seconds),
    })
}

fn slow_down(seconds: i64) -> Refusal {
    let why = "Several of your results were wrong, so you get fields more slowly. Check this machine with `lendwatt selftest`.";
    Refusal::unavailable(why, Duration::from_secs(seconds.unsigned_abs())).because("slowed")
}

async fn submit(
    State(shared): Shared,
    Extension(address): Extension<Address>,
    body: Body,
) -> Result<Json<&'static str>, Refusal> {
    let mut submission: Submission = body::read(body, "a submission")?;
    read_sender(&mut submission.username, &mut submission.client_version)?;
    let claim = shared.write(move |store| accept(store, submission, address)).await?;
    lock(&shared.open_claims).close(claim);
    Ok(Json("OK"))
}

/// Puts a submission's name and version in the form in which they are kept.
fn read_sender(username: &mut String, version: &mut String) -> Result<(), Refusal> {
    *username = names::read(username).map_err(|why| refuse(format!("as to its name, {why}")))?;
    if version.chars().count() > MAX_NAME_CHARS {
        return Err(refuse(format!("a version may have at most {MAX_NAME_CHARS} characters")));
    }
    *version = names::plain(version);
    Ok(())
}

fn refuse(why: impl std::fmt::Display) -> Refusal {
    Refusal::new(StatusCode::UNPROCESSABLE_ENTITY, format!("The result was refused: {why}."))
}

/// Returns the claim that was answered.
fn accept(store: &mut Store, submission: Submission, address: Address) -> Result<i64, Refusal> {
    let Submission { claim_id, username, .. } = &submission;
    let unknown = || Refusal::new(StatusCode::BAD_REQUEST, format!("There is no claim {claim_id}."));
    let claim = i64::try_from(*claim_id).map_err(|_| unknown())?;
    let field = store
        .claimed_field(claim, submission.claimed.as_ref().and_then(StoredField::stated))?
        .ok_or_else(unknown)?;

    let answer = field.verify(&submission).map_err(refuse)?;
    if field.mode == FieldMode::Detailed && sample::is_absurd(&field, &answer.bins, &mut store.random) {
        tracing::warn!("Refused: a histogram from {username} that cannot be that of {field}.");
        return Err(refuse(
            "its histogram does not fit a sample of the field that the server has worked out",
        ));
    }
    let caller = Caller { secret: submission.contributor.clone(), address: address.to_string(), rate: 0.0 };
    let sender = store.sender(&caller, username.clone());
    let entry = Entry { claim, sender, version: submission.client_version.clone(), answer, spot: None };
    refusal_for(store.record(&entry, &field, now())?, unknown)?;
    Ok(claim)
}

fn refusal_for(recorded: Recorded, unknown: impl FnOnce() -> Refusal) -> Result<(), Refusal> {
    match recorded {
        Recorded::Kept => Ok(()),
        Recorded::Different => Err(refuse("this claim already has a different one")),
        Recorded::NotTheirs => Err(refuse("this claim is another contributor's")),
        Recorded::Banned => Err(refuse("the organiser has banned this name").because(wire::BANNED)),
        Recorded::Slowed(seconds) => Err(slow_down(seconds)),
        Recorded::Overlaps => Err(unknown()),
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Page {
    #[serde(default)]
    after: i64,
}

async fn results(
    State(shared): Shared,
    Query(Page { after }): Query<Page>,
) -> Result<Json<Vec<StoredResult>>, Refusal> {
    shared.database.ask(move |store| Ok(store.results_after(after)?)).await.map(Json)
}

async fn leaderboard(
    State(shared): Shared,
    Query(mut ranking): Query<Ranking>,
) -> Result<Json<Vec<Leader>>, Refusal> {
    if ranking.limit > MOST_LEADERS {
        let why = format!("The limit may be at most {MOST_LEADERS}. An offset gives the names after those.");
        return Err(Refusal::new(StatusCode::BAD_REQUEST, why));
    }
    ranking.name = ranking.name.and_then(|name| names::read(&name).ok());
    shared.database.ask(move |store| Ok(store.leaders(&ranking)?)).await.map(Json)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoParameters {}

async fn progress(State(shared): Shared, _: Query<NoParameters>) -> Result<Json<Vec<BaseProgress>>, Refusal> {
    shared.database.ask(|store| Ok(store.progress(now())?)).await.map(Json)
}

/// The public server's keys. This one makes each field when it is asked for, so it has no queues.
async fn status(State(shared): Shared) -> Result<Json<serde_json::Value>, Refusal> {
    let is_due = lock(&shared.health).begin_trial();
    if is_due && shared.database.ask(|store| Ok(store.try_writing()?)).await.is_err_and(|it| it.is_failure())
    {
        lock(&shared.health).note_write(false);
    }
    if !lock(&shared.health).is_good() {
        let why = "The database cannot be written. Its disk may be full: see the server's log.";
        return Err(Refusal::unavailable(why, Duration::from_secs(30)));
    }
    Ok(Json(serde_json::json!({ "status": "ok", "niceonly_queue_size": 0, "detailed_thin_queue_size": 0 })))
}

impl Coordinator {
    async fn write<T: Send + 'static>(
        &self,
        task: impl FnOnce(&mut Store) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let outcome = self.database.ask(task).await;
        if outcome.as_ref().err().is_none_or(Refusal::is_failure) {
            lock(&self.health).note_write(outcome.is_ok());
        }
        outcome
    }
}
