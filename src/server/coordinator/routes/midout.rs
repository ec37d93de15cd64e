//! Mid-out's two routes. `lendwatt_nice::midout::wire` has their messages.

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use lendwatt_nice::midout::wire::{self, Claim, Standing, Submission};

use super::super::now;
use super::super::store::{Caller, Entry, Recorded, Store};
use super::super::stored_field::{FieldMode, StoredField};
use super::{Shared, read_sender, refusal_for, refuse};
use crate::body::{self, Body};
use crate::error::Refusal;
use crate::limits::Address;
use crate::lock;

/// 204 sends the client to the consecutive fields.
pub async fn claim(
    State(shared): Shared,
    Extension(address): Extension<Address>,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    let Some(grant) = shared.hand_out(FieldMode::Midout, address, &headers, None).await? else {
        return Ok(StatusCode::NO_CONTENT.into_response());
    };
    let claim = Claim::new(grant.claim, &grant.field.midout()?);
    Ok(Json(Claim { contributor: Some(grant.secret), ..claim }).into_response())
}

pub async fn submit(
    State(shared): Shared,
    Extension(address): Extension<Address>,
    body: Body,
) -> Result<Json<wire::Recorded>, Refusal> {
    let mut submission: Submission = body::read(body, "a mid-out submission")?;
    read_sender(&mut submission.username, &mut submission.client_version)?;
    let (claim, recorded) = shared.write(move |store| accept(store, submission, address)).await?;
    lock(&shared.open_claims).close(claim);
    Ok(Json(recorded))
}

fn accept(
    store: &mut Store,
    submission: Submission,
    address: Address,
) -> Result<(i64, wire::Recorded), Refusal> {
    let unknown =
        || Refusal::new(StatusCode::NOT_FOUND, format!("There is no claim {}.", submission.claim_id));
    let claim = i64::try_from(submission.claim_id).map_err(|_| unknown())?;
    let field =
        store.claimed_field(claim, StoredField::stated_midout(&submission.field))?.ok_or_else(unknown)?;
    let (answer, spot) = field.verify_midout(&submission, &mut store.random).map_err(refuse)?;

    let caller = Caller { secret: submission.contributor.clone(), address: address.to_string(), rate: 0.0 };
    let sender = store.sender(&caller, submission.username.clone());
    let entry = Entry { claim, sender, version: submission.client_version.clone(), answer, spot };
    let is_repeat = store.place_of_result(claim)?.is_some();
    match store.record(&entry, &field, now())? {
        Recorded::Different => {
            return Err(Refusal::new(StatusCode::CONFLICT, "This claim has another result."));
        }
        recorded => refusal_for(recorded, unknown)?,
    }
    let (id, is_first) = store.place_of_result(claim)?.ok_or_else(unknown)?;
    let status = match (is_repeat, is_first) {
        (true, _) => Standing::AlreadyRecorded,
        (false, true) => Standing::Canon,
        (false, false) => Standing::Check,
    };
    Ok((claim, wire::Recorded { submission_id: id.unsigned_abs(), status }))
}
