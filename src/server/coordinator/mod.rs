//! The nice numbers coordinator: the routes of the public server's API that the search needs, and three to
//! read the results.

mod answer;
mod database_thread;
mod health;
mod open_claims;
mod sample;
mod spare_thread;
pub mod store;
mod stored_field;

use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use axum::extract::{DefaultBodyLimit, Query, State};
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde::Deserialize;

use super::body::{self, Body};
use super::error::Refusal;
use super::limits::Address;
use super::lock;
use answer::Answer;
pub use database_thread::DatabaseThread;
use health::Health;
use lendwatt_engine::Work;
use lendwatt_input::{MAX_NAME_CHARS, username};
use lendwatt_nice::progress::BaseProgress;
use lendwatt_nice::wire::{Claim, Contributor, Submission, Validation};
use lendwatt_nice::{Mode, Span};
use open_claims::OpenClaims;
pub use spare_thread::spawn as spawn_spare_thread;
use store::{Caller, Course, Entry, Leader, NoField, Ranking, Recorded, Store, StoredResult};
pub use stored_field::field_size;

const MAX_BODY_BYTES: usize = 1 << 20;
const MOST_LEADERS: u32 = 1000;
/// Quick for the reference, and still more than one workgroup.
const VALIDATION_SIZE: u64 = 70_000;

struct Coordinator {
    database: DatabaseThread,
    health: Mutex<Health>,
    open_claims: Mutex<OpenClaims>,
    course: Course,
    validation: Validation,
}

type Shared = State<Arc<Coordinator>>;

pub fn routes(database: DatabaseThread, course: Course, max_open_claims: u32) -> anyhow::Result<Router> {
    // The answer comes from the reference, not from a submission: one wrong client must not stop the rest.
    let known = Span::up_to(course.first, course.first.range().start, VALIDATION_SIZE)?;
    let validation = Validation::new(&known, &known.search_plainly());
    let (health, open_claims) = (Mutex::default(), Mutex::new(OpenClaims::new(max_open_claims)));
    // A link checker's HEAD would otherwise keep a field from everyone for an hour.
    let claims_of = |mode| {
        get(async move |shared, address, query, headers| claim(shared, address, query, headers, mode).await)
            .head(async || ())
    };
    Ok(Router::new()
        .route("/claim/detailed", claims_of(Mode::Detailed))
        .route("/claim/niceonly", claims_of(Mode::NiceOnly))
        .route("/claim/validate", get(async |State(shared): Shared| Json(shared.validation.clone())))
        .route("/submit", post(submit).layer(DefaultBodyLimit::max(MAX_BODY_BYTES)))
        .route("/results", get(results))
        .route("/leaderboard", get(leaderboard))
        .route("/progress", get(progress))
        .route("/status", get(status))
        .route("/ping", get("pong"))
        .with_state(Arc::new(Coordinator { database, health, open_claims, course, validation })))
}

#[derive(Deserialize)]
struct Claimant {
    contributor: Option<Contributor>,
}

async fn claim(
    State(shared): Shared,
    Extension(address): Extension<Address>,
    Query(mut claimant): Query<Claimant>,
    headers: axum::http::HeaderMap,
    mode: Mode,
) -> Result<Json<Claim>, Refusal> {
    let secret = headers.get(lendwatt_nice::wire::CONTRIBUTOR_HEADER).and_then(|it| it.to_str().ok());
    claimant.contributor = secret.and_then(|it| it.to_owned().try_into().ok()).or(claimant.contributor);
    let coordinator = shared.clone();
    shared
        .write(move |store| coordinator.hand_out(store, address, claimant.contributor, mode))
        .await
        .map(Json)
}

async fn submit(
    State(shared): Shared,
    Extension(address): Extension<Address>,
    body: Body,
) -> Result<Json<&'static str>, Refusal> {
    let mut submission: Submission = body::read(body, "a submission")?;
    submission.username =
        username(&submission.username).map_err(|why| refuse(format!("as to its name, {why}")))?;
    if submission.client_version.chars().count() > MAX_NAME_CHARS {
        return Err(refuse(format!("a version may have at most {MAX_NAME_CHARS} characters")));
    }
    let claim = shared.write(move |store| accept(store, submission, address)).await?;
    lock(&shared.open_claims).close(claim);
    Ok(Json("OK"))
}

fn refuse(why: impl std::fmt::Display) -> Refusal {
    Refusal::new(StatusCode::UNPROCESSABLE_ENTITY, format!("The result was refused: {why}."))
}

/// Returns the claim that was answered.
fn accept(store: &mut Store, submission: Submission, address: Address) -> Result<i64, Refusal> {
    let Submission { claim_id, username, client_version: version, .. } = &submission;
    let unknown = || Refusal::new(StatusCode::BAD_REQUEST, format!("There is no claim {claim_id}."));
    let claim = i64::try_from(*claim_id).map_err(|_| unknown())?;
    let field = store.claimed_field(claim)?.ok_or_else(unknown)?;

    let tally = field.verify(&submission).map_err(refuse)?;
    if field.mode == Mode::Detailed && sample::is_absurd(&field, &tally.bins, &mut store.random) {
        tracing::warn!("Refused: a histogram from {username} that cannot be that of {field}.");
        return Err(refuse(
            "its histogram does not fit a sample of the field that the server has worked out",
        ));
    }
    // A client with no secret, such as upstream's, is known by its address and its name together.
    let contributor =
        submission.contributor.as_ref().map_or_else(|| format!("{address} {username}"), |it| it.0.clone());
    let (contributor, origin) = (store.key_of(&contributor), store.key_of(&address.to_string()));
    let answer = Answer::new(tally, submission.witnesses.clone());
    match store.record(&Entry { claim, username, version, contributor, origin, answer }, now())? {
        Recorded::Kept => Ok(claim),
        Recorded::Different => Err(refuse("this claim already has a different one")),
        Recorded::NotTheirs => Err(refuse("this claim is another contributor's")),
        Recorded::Banned => Err(refuse("the organiser has banned this name")),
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
    shared.database.ask(move |store| Ok(store.results_after(after, false)?)).await.map(Json)
}

async fn leaderboard(
    State(shared): Shared,
    Query(mut ranking): Query<Ranking>,
) -> Result<Json<Vec<Leader>>, Refusal> {
    if ranking.limit > MOST_LEADERS {
        let why = format!("The limit may be at most {MOST_LEADERS}. An offset gives the names after those.");
        return Err(Refusal::new(StatusCode::BAD_REQUEST, why));
    }
    ranking.name = ranking.name.and_then(|name| username(&name).ok());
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

    fn hand_out(
        &self,
        store: &mut Store,
        address: Address,
        shown: Option<Contributor>,
        mode: Mode,
    ) -> Result<Claim, Refusal> {
        let (now, is_known) = (now(), shown.is_some());
        lock(&self.open_claims).check_room(address, now)?;
        let secret = shown.map_or_else(new_contributor, Ok)?;
        let caller = Caller {
            contributor: store.key_of(&secret.0),
            is_known,
            origin: store.key_of(&address.to_string()),
        };
        let (id, field) = store.claim(mode, self.course, caller, now)?.map_err(|why| {
            let (reason, why) = match why {
                NoField::Held(base) => (
                    "held",
                    format!("Every field that is left of base {base} is claimed, or is being checked."),
                ),
                NoField::Finished(base) => ("finished", format!("Base {base} is finished.")),
            };
            Refusal::unavailable(why, Duration::from_secs(30)).because(reason)
        })?;
        lock(&self.open_claims).open(id, address, now);
        Ok(Claim {
            contributor: Some(secret),
            ..Claim::of_numbers(id.unsigned_abs().into(), field.base, field.numbers)
        })
    }
}

fn new_contributor() -> anyhow::Result<Contributor> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)?;
    Ok(Contributor(const_hex::encode(bytes)))
}

pub fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs() as i64)
}
