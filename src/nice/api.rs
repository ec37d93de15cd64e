//! Single requests to a coordinator: the public server, or ours.

use std::time::Duration;

use serde::de::IgnoredAny;

use super::wire::{self, Claim, Submission, Validation};
use super::{Span, Tally};
use crate::engine::{Client, RequestError};

const CLAIM_TIMEOUT: Duration = Duration::from_secs(15);
/// The public server counts a repeated submission twice, so giving up on a slow reply is a last resort.
const SUBMIT_TIMEOUT: Duration = Duration::from_secs(120);

pub struct Api {
    pub client: Client,
    pub username: String,
    pub client_version: String,
}

impl Api {
    pub async fn claim(&self) -> Result<(u128, Span), RequestError> {
        let claim: Claim = self.client.get("/claim/detailed", CLAIM_TIMEOUT).await?;
        Ok((claim.claim_id, claim.field().map_err(RequestError::malformed)?))
    }

    pub async fn validation(&self) -> Result<(Validation, Span), RequestError> {
        let validation: Validation = self.client.get("/claim/validate", CLAIM_TIMEOUT).await?;
        let field = validation.field().map_err(RequestError::malformed)?;
        Ok((validation, field))
    }

    pub async fn submit(&self, claim_id: u128, tally: &Tally) -> Result<(), RequestError> {
        let submission = Submission {
            claim_id,
            username: self.username.clone(),
            client_version: self.client_version.clone(),
            unique_distribution: Some(wire::distribution(tally)),
            nice_numbers: tally.listed.clone(),
        };
        self.client.post("/submit", &submission, SUBMIT_TIMEOUT).await.map(|IgnoredAny| ())
    }
}
