//! JSON request bodies.

use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::http::StatusCode;
use serde::de::DeserializeOwned;

use super::error::Refusal;

pub type Body = Result<Bytes, BytesRejection>;

/// Like the public server, this reads JSON whatever the content type says.
pub fn read<T: DeserializeOwned>(body: Body, what: &str) -> Result<T, Refusal> {
    let body = body.map_err(|rejection| Refusal::new(rejection.status(), rejection.body_text()))?;
    serde_json::from_slice(&body).map_err(|error| {
        let status = if error.is_data() { StatusCode::UNPROCESSABLE_ENTITY } else { StatusCode::BAD_REQUEST };
        Refusal::new(status, format!("The body is not {what}: {error}."))
    })
}
