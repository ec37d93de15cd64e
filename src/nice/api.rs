//! Single requests to a coordinator: the public server, or ours.

use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::wire::{self, Claim, Claimed, Contributor, Submission, Validation};
use super::{Mode, Search};
use lendwatt_client::{Client, RequestError};

pub const PUBLIC_SERVER: &str = "https://api.nicenumbers.net";
pub(crate) const CLAIM_TIMEOUT: Duration = Duration::from_secs(15);
/// The public server counts a repeated submission twice, so giving up on a slow reply is a last resort.
pub(crate) const SUBMIT_TIMEOUT: Duration = Duration::from_secs(120);

/// A coordinator's address as it is typed, where `public` stands for the public search's.
pub fn address_of(text: &str) -> &str {
    if text.trim().eq_ignore_ascii_case("public") { PUBLIC_SERVER } else { text }
}

#[derive(Clone)]
pub struct Api {
    pub client: Client,
    pub username: String,
    pub client_version: String,
}

/// What a result is sent with. It goes under the name that claimed it, whichever run sends it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Receipt {
    pub claim_id: u128,
    pub username: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contributor: Option<Contributor>,
}

/// Only this proves that the API has the result. A proxy or a login page can answer 200 too.
#[derive(Deserialize)]
enum Acknowledgement {
    #[serde(rename = "OK")]
    Ok,
}

/// Whether the API itself has turned a field's result down, and not something on the way to it.
pub(crate) fn is_refusal(field: &impl Search, error: &RequestError) -> bool {
    if field.midout().is_some() {
        return crate::midout::wire::is_refusal(error);
    }
    matches!(
        error.status.zip(error.code()),
        Some((400, "bad_request") | (413, "payload_too_large") | (422, "unprocessable_entity"))
    )
}

/// Whether our own server has turned a request down because its organiser has banned the name.
pub(crate) fn is_ban(error: &RequestError) -> bool {
    error.complaint.as_ref().is_some_and(|complaint| complaint.reason.as_deref() == Some(wire::BANNED))
}

pub(crate) enum Offer<W> {
    Field(Receipt, W),
    Banned,
    /// With the least time that the server asks to be left alone.
    Nothing(NoWork, Option<Duration>),
}

/// Why a server that works well gives out no field.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum NoWork {
    /// Every field has been searched.
    Finished,
    /// Every field that is left has been claimed.
    Held,
    /// It has none of this mode, and does not say why.
    None,
}

impl NoWork {
    pub(crate) fn meant_by(error: &RequestError) -> Option<Self> {
        let complaint = error.complaint.as_ref()?;
        match (error.status?, complaint.reason.as_deref()) {
            (503, Some("finished")) => Some(Self::Finished),
            (503, Some("held")) => Some(Self::Held),
            // The public server has no code for this.
            (500, _) if complaint.words.contains("Could not find any") => Some(Self::None),
            _ => None,
        }
    }
}

impl Api {
    pub(crate) fn is_public(&self) -> bool {
        self.client.root == PUBLIC_SERVER
    }

    pub(crate) fn name_for_header(&self) -> String {
        utf8_percent_encode(&self.username, NON_ALPHANUMERIC).to_string()
    }

    /// Only our own server gives a secret, and it allows any header. Another may allow a page none.
    pub(crate) fn claim_headers<'a>(
        &self,
        contributor: &'a Option<Contributor>,
        name: &'a str,
    ) -> Vec<(&'a str, &'a str)> {
        match contributor {
            Some(Contributor(secret)) => vec![(wire::CONTRIBUTOR_HEADER, secret), (wire::NAME_HEADER, name)],
            None if self.is_public() || self.client.http.needs_preflight() => Vec::new(),
            None => vec![(wire::NAME_HEADER, name)],
        }
    }

    /// A server that has not seen the header offers a new secret each time, and takes the old one.
    pub(crate) fn receipt(
        &self,
        claim_id: u128,
        offered: Option<Contributor>,
        own: Option<Contributor>,
    ) -> Receipt {
        let contributor = offered.map(|offered| own.unwrap_or(offered));
        Receipt { claim_id, username: self.username.clone(), contributor }
    }

    pub(crate) async fn claim<W: Search>(
        &self,
        contributor: Option<Contributor>,
    ) -> Result<Offer<W>, RequestError> {
        let name = self.name_for_header();
        let headers = self.claim_headers(&contributor, &name);
        let path = format!("/claim/{}", W::MODE.name());
        let claim: Claim = match self.client.get_with(&path, &headers, CLAIM_TIMEOUT).await {
            Ok(claim) => claim,
            Err(error) if is_ban(&error) => return Ok(Offer::Banned),
            Err(error) => {
                return NoWork::meant_by(&error).map(|why| Offer::Nothing(why, error.wait)).ok_or(error);
            }
        };
        let receipt = self.receipt(claim.claim_id, claim.contributor.clone(), contributor);
        Ok(Offer::Field(receipt, claim.field().map_err(RequestError::malformed)?))
    }

    pub(crate) async fn validation<W: Search>(&self) -> Result<(Validation, W), RequestError> {
        let validation: Validation = self.client.get("/claim/validate", CLAIM_TIMEOUT).await?;
        let field = validation.field().map_err(RequestError::malformed)?;
        Ok((validation, field))
    }

    pub(crate) async fn submit<W: Search>(
        &self,
        receipt: &Receipt,
        field: &W,
        findings: &W::Findings,
    ) -> Result<(), RequestError> {
        if let Some(field) = field.midout() {
            return self.submit_midout(receipt, field, &W::midout_findings(findings)).await;
        }
        let tally = W::tally(findings);
        let (base, numbers) = field.bounds();
        let claimed = Claimed { mode: W::MODE, base, range_start: numbers.start, range_end: numbers.end };
        let submission = Submission {
            claim_id: receipt.claim_id,
            username: receipt.username.clone(),
            client_version: self.client_version.clone(),
            unique_distribution: (W::MODE == Mode::Detailed).then(|| wire::distribution(&tally)),
            nice_numbers: tally.listed,
            contributor: receipt.contributor.clone(),
            witnesses: field.witnesses(findings).filter(|_| receipt.contributor.is_some()),
            claimed: receipt.contributor.is_some().then_some(claimed),
        };
        self.client.post("/submit", &submission, SUBMIT_TIMEOUT).await.map(|Acknowledgement::Ok| ())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_word_public_means_the_public_search() {
        assert_eq!([" Public\n", "public.example"].map(address_of), [PUBLIC_SERVER, "public.example"]);
    }
}
