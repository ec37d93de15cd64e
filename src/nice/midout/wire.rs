//! Mid-out over HTTP, as upstream has proposed it. Its maintainer has not approved the proposal, so all that
//! depends on it is in this file. What our own server adds is marked.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_with::{As, DisplayFromStr};

use super::{Coordinate, Counts, Field, Findings, MidoutError, Shape};
use crate::api::{CLAIM_TIMEOUT, Offer, Receipt, SUBMIT_TIMEOUT, is_ban};
use crate::wire::Contributor;
use crate::{Api, Base, NoWork};
use lendwatt_client::RequestError;

pub const CLAIM_ROUTE: &str = "/claim/midout";
pub const SUBMIT_ROUTE: &str = "/submit/midout";
/// Ours: the numbers that the claimant searches in a second, so that its field can be sized to suit.
pub const RATE_HEADER: &str = "lendwatt-rate";

/// A decimal in quotes. Every other number is bare.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quoted(#[serde(with = "As::<DisplayFromStr>")] pub u128);

#[derive(Debug, Serialize, Deserialize)]
pub struct Claim {
    pub claim_id: u128,
    pub base: u32,
    pub coordinate: String,
    /// This and the next are values of v.
    pub range_start: u128,
    pub range_end: u128,
    /// How many n there are, without padding.
    pub range_size: u128,
    /// Ours.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contributor: Option<Contributor>,
}

#[derive(Debug, thiserror::Error)]
pub enum Misfit {
    #[error(transparent)]
    Json(serde_json::Error),
    #[error(transparent)]
    Base(#[from] crate::RangeError),
    #[error(transparent)]
    Field(#[from] MidoutError),
    #[error("the field is said to have {said} numbers, but has {real}")]
    Size { said: u128, real: u128 },
}

impl Claim {
    pub fn new(claim_id: u128, field: &Field) -> Self {
        Self {
            claim_id,
            base: field.base().get(),
            coordinate: field.coordinate().to_string(),
            range_start: field.v_range().start,
            range_end: field.v_range().end,
            range_size: field.range_size(),
            contributor: None,
        }
    }

    pub fn field(&self) -> Result<Field, Misfit> {
        let v = self.range_start..self.range_end;
        of_size(Field::new(self.base.try_into()?, self.coordinate.parse()?, &v)?, self.range_size)
    }
}

/// A server that counts otherwise means other numbers by the same names.
fn of_size(field: Field, said: u128) -> Result<Field, Misfit> {
    let real = field.range_size();
    if said == real { Ok(field) } else { Err(Misfit::Size { said, real }) }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Submission {
    pub claim_id: u128,
    pub username: String,
    pub client_version: String,
    pub field: FieldName,
    pub nice_numbers: Vec<Quoted>,
    pub shape: Shape,
    pub survivors: u64,
    pub checked: u64,
    pub slices: u64,
    /// Always null, since nothing is sent but results.
    #[serde(skip_deserializing)]
    pub telemetry: (),
    /// Ours, as are the parts. Both go only to a server that has given a contributor.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contributor: Option<Contributor>,
    /// For each of [`Field::part`]: its survivors, its checked numbers and its checksum.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parts: Option<Vec<(u64, u64, u32)>>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldName {
    pub base: Base,
    pub coordinate: Coordinate,
    pub v_start: Quoted,
    pub v_size: Quoted,
    pub range_size: Quoted,
}

impl FieldName {
    pub fn of(field: &Field) -> Self {
        let v = field.v_range();
        Self {
            base: field.base(),
            coordinate: field.coordinate(),
            v_start: Quoted(v.start),
            v_size: Quoted(v.end - v.start),
            range_size: Quoted(field.range_size()),
        }
    }

    pub fn field(&self) -> Result<Field, Misfit> {
        let v = self.v_start.0..self.v_start.0.saturating_add(self.v_size.0);
        of_size(Field::new(self.base, self.coordinate, &v)?, self.range_size.0)
    }
}

impl Submission {
    fn new(receipt: &Receipt, client_version: &str, field: &Field, findings: &Findings) -> Self {
        let total = findings.total();
        let part = |index| {
            let Counts { survivors, checked, checksum } = findings.of_part(index);
            (survivors, checked, checksum)
        };
        Self {
            claim_id: receipt.claim_id,
            username: receipt.username.clone(),
            client_version: client_version.into(),
            field: FieldName::of(field),
            nice_numbers: findings.listed.iter().map(|find| Quoted(find.number)).collect(),
            shape: field.shape(),
            survivors: total.survivors,
            checked: total.checked,
            slices: field.slices_ended(findings),
            telemetry: (),
            contributor: receipt.contributor.clone(),
            parts: receipt.contributor.is_some().then(|| (0..field.parts()).map(part).collect()),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Recorded {
    pub submission_id: u64,
    pub status: Standing,
}

/// Each means that the server has the result.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// The field's first.
    Canon,
    /// A later one, whether it agrees or not.
    Check,
    AlreadyRecorded,
}

/// Any JSON that comes with a success.
#[derive(Deserialize)]
#[serde(untagged)]
enum SubmitReply {
    Recorded {
        #[serde(rename = "status")]
        _status: Standing,
    },
    Other(IgnoredAny),
}

pub(crate) enum ClaimReply {
    Offer(Offer<Field>),
    /// The server lacks the mode.
    NoRoute,
    Misfit(Misfit),
}

impl Api {
    pub(crate) async fn claim_midout(
        &self,
        contributor: Option<Contributor>,
        rate: f64,
    ) -> Result<ClaimReply, RequestError> {
        let name = self.name_for_header();
        let rate = (rate as u128).to_string();
        let mut headers = self.claim_headers(&contributor, &name);
        if contributor.is_some() {
            headers.push((RATE_HEADER, &rate));
        }
        let json = match self.client.get_if_any(CLAIM_ROUTE, &headers, CLAIM_TIMEOUT).await {
            Ok(Some(json)) => json,
            Ok(None) => return Ok(ClaimReply::Offer(Offer::Nothing(NoWork::None, None))),
            Err(error) if error.status == Some(404) => return Ok(ClaimReply::NoRoute),
            Err(error) if is_ban(&error) => return Ok(ClaimReply::Offer(Offer::Banned)),
            Err(error) => {
                let nothing = NoWork::meant_by(&error).map(|why| Offer::Nothing(why, error.wait));
                return nothing.map(ClaimReply::Offer).ok_or(error);
            }
        };
        let read = || {
            let claim: Claim = serde_json::from_str(&json).map_err(Misfit::Json)?;
            let field = claim.field()?;
            Ok(Offer::Field(self.receipt(claim.claim_id, claim.contributor, contributor), field))
        };
        Ok(read().map_or_else(ClaimReply::Misfit, ClaimReply::Offer))
    }

    pub(crate) async fn submit_midout(
        &self,
        receipt: &Receipt,
        field: &Field,
        findings: &Findings,
    ) -> Result<(), RequestError> {
        let submission = Submission::new(receipt, &self.client_version, field, findings);
        match self.client.post(SUBMIT_ROUTE, &submission, SUBMIT_TIMEOUT).await? {
            SubmitReply::Recorded { .. } => Ok(()),
            SubmitReply::Other(_) => {
                let misfit =
                    RequestError::lasting("the reply did not say that the result was recorded".into());
                Err(RequestError { status: Some(200), ..misfit })
            }
        }
    }
}

/// Whether sending the result again would be of no use for now. A gateway may answer 400, 404 or 413 too, but
/// not as the API does.
pub(crate) fn is_refusal(error: &RequestError) -> bool {
    match error.status {
        Some(200 | 409 | 422) => true,
        Some(400 | 404 | 413) => error.complaint.is_some(),
        _ => false,
    }
}

/// It is not in the API's usual form, so it may be a gateway's, and the result is sent again. But it may also be
/// the API's own, and then every further field would meet the same.
pub(crate) fn may_be_refusal(error: &RequestError) -> bool {
    error.status.is_some() && !error.may_pass && !is_refusal(error)
}
