//! The routes of the public server's API that a detailed search needs, and one to read the results.

use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use axum::extract::{DefaultBodyLimit, Query, State};
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;

use super::body::{self, Body};
use super::error::Refusal;
use super::store::{Store, StoredResult};
use crate::engine::Work;
use crate::input::MAX_NAME_CHARS;
use crate::nice::wire::{Claim, Submission, Validation};
use crate::nice::{Base, Span};

const MAX_BODY_BYTES: usize = 1 << 20;
/// Quick for the reference, and still more than one workgroup.
const VALIDATION_SIZE: u64 = 70_000;

struct Coordinator {
    store: Mutex<Store>,
    base: Base,
    field_size: u64,
    validation: Validation,
}

type Shared = State<Arc<Coordinator>>;

pub fn routes(store: Store, base: Base, field_size: u64) -> anyhow::Result<Router> {
    // The answer comes from the reference, not from a submission: one wrong client must not stop the rest.
    let known = Span::up_to(base, base.range().start, VALIDATION_SIZE).map_err(anyhow::Error::msg)?;
    let validation = Validation::new(&known, &known.search_plainly());
    Ok(Router::new()
        .route("/claim/detailed", get(claim))
        .route("/claim/validate", get(async |State(shared): Shared| Json(shared.validation.clone())))
        .route("/submit", post(submit).layer(DefaultBodyLimit::max(MAX_BODY_BYTES)))
        .route("/results", get(results))
        .route("/status", get(status))
        .route("/ping", get("pong"))
        .with_state(Arc::new(Coordinator { store: Mutex::new(store), base, field_size, validation })))
}

async fn claim(State(shared): Shared) -> Result<Json<Claim>, Refusal> {
    let (base, size) = (shared.base, shared.field_size);
    match shared.with_store(move |store| Ok(store.claim(base, size, now())?)).await? {
        Some((id, field)) => Ok(Json(Claim::new(id.unsigned_abs().into(), &field))),
        None => Err(Refusal(
            StatusCode::SERVICE_UNAVAILABLE,
            format!("Every field of base {base} is done or claimed."),
        )),
    }
}

async fn submit(State(shared): Shared, body: Body) -> Result<Json<&'static str>, Refusal> {
    let submission: Submission = body::read(body, "a submission")?;
    shared.with_store(move |store| accept(store, &submission)).await?;
    Ok(Json("OK"))
}

fn accept(store: &mut Store, submission: &Submission) -> Result<(), Refusal> {
    let refuse =
        |why: String| Refusal(StatusCode::UNPROCESSABLE_ENTITY, format!("The result was refused: {why}."));
    let Submission { claim_id, username, client_version, .. } = submission;
    let unknown = || Refusal(StatusCode::BAD_REQUEST, format!("There is no claim {claim_id}."));
    let claim = i64::try_from(*claim_id).map_err(|_| unknown())?;
    let field = store.claimed_field(claim)?.ok_or_else(unknown)?;

    if [username, client_version].iter().any(|text| text.chars().count() > MAX_NAME_CHARS) {
        return Err(refuse(format!("a name or version may have at most {MAX_NAME_CHARS} characters")));
    }
    let tally = submission.tally(field.base()).map_err(refuse)?;
    tally.verify(&field, false).map_err(refuse)?;
    if !store.record(claim, username, client_version, &tally, now())? {
        return Err(refuse("this claim already has a different one".into()));
    }
    Ok(())
}

#[derive(Deserialize)]
struct Page {
    #[serde(default)]
    after: i64,
}

async fn results(
    State(shared): Shared,
    Query(Page { after }): Query<Page>,
) -> Result<Json<Vec<StoredResult>>, Refusal> {
    shared.with_store(move |store| Ok(store.results_after(after)?)).await.map(Json)
}

/// The public server's keys. This one makes each field when it is asked for, so it has no queues.
async fn status() -> Json<serde_json::Value> {
    Json(serde_json::json!({ "status": "ok", "niceonly_queue_size": 0, "detailed_thin_queue_size": 0 }))
}

impl Coordinator {
    /// Off the network's thread, since a write waits for the disk.
    async fn with_store<T: Send + 'static>(
        self: Arc<Self>,
        task: impl FnOnce(&mut Store) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let locked = move || task(&mut super::lock(&self.store));
        tokio::task::spawn_blocking(locked).await.map_err(anyhow::Error::from)?
    }
}

fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs() as i64)
}
