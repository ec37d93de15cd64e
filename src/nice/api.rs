//! Single requests to a coordinator: the public server, or ours.

use std::rc::Rc;
use std::time::Duration;

use serde::de::{DeserializeOwned, IgnoredAny};

use super::wire::{self, Claim, ErrorBody, Submission, Validation};
use super::{Span, Tally};
use crate::engine::{Http, Request, RequestError, Response};

const CLAIM_TIMEOUT: Duration = Duration::from_secs(15);
/// The public server counts a repeated submission twice, so giving up on a slow reply is a last resort.
const SUBMIT_TIMEOUT: Duration = Duration::from_secs(120);
const MAX_QUOTED_CHARS: usize = 200;

pub struct Api {
    pub http: Rc<dyn Http>,
    /// Without a trailing slash.
    pub root: String,
    pub username: String,
    pub client_version: String,
}

impl Api {
    pub async fn claim(&self) -> Result<(u128, Span), RequestError> {
        let claim: Claim = self.request("/claim/detailed", None, CLAIM_TIMEOUT).await?;
        Ok((claim.claim_id, claim.field().map_err(malformed)?))
    }

    pub async fn validation(&self) -> Result<(Validation, Span), RequestError> {
        let validation: Validation = self.request("/claim/validate", None, CLAIM_TIMEOUT).await?;
        let field = validation.field().map_err(malformed)?;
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
        let json =
            serde_json::to_string(&submission).map_err(|error| RequestError::Final(error.to_string()))?;
        self.request("/submit", Some(&json), SUBMIT_TIMEOUT).await.map(|IgnoredAny| ())
    }

    async fn request<T: DeserializeOwned>(
        &self,
        path: &str,
        json: Option<&str>,
        timeout: Duration,
    ) -> Result<T, RequestError> {
        let url = format!("{}{path}", self.root);
        let Response { status, body } =
            self.http.send(Request { url: &url, json, timeout }).await.map_err(RequestError::Passing)?;
        if !(200..300).contains(&status) {
            return Err(RequestError::from_status(status, describe_error(status, &body)));
        }
        // A Wi-Fi login page, say, is not the server's answer at all.
        if serde_json::from_str::<IgnoredAny>(&body).is_err() {
            return Err(RequestError::Passing("the reply was not JSON".into()));
        }
        serde_json::from_str(&body).map_err(|error| malformed(error.to_string()))
    }
}

fn malformed(why: String) -> RequestError {
    RequestError::Final(format!("the server's reply was refused: {}", shortened(&why)))
}

fn describe_error(status: u16, body: &str) -> String {
    let message = match serde_json::from_str(body) {
        Ok(ErrorBody::Handler { message, .. }) => message,
        Ok(ErrorBody::Framework { error }) => error.description,
        Err(_) => return format!("the server answered {status}"),
    };
    format!("the server answered {status}: {}", shortened(message.trim_end_matches('.')))
}

/// A server's words, made safe to show anywhere.
fn shortened(text: &str) -> String {
    text.chars().filter(|c| !c.is_control()).take(MAX_QUOTED_CHARS).collect()
}
