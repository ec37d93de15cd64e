//! Refusals, in the shape that the public server gives them.

use std::time::Duration;

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

const MAX_MESSAGE_BYTES: usize = 1024;

#[derive(Debug)]
pub struct Refusal {
    pub status: StatusCode,
    message: String,
    retry_after: Option<Duration>,
    /// For programs, where one status has several causes.
    reason: Option<&'static str>,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), retry_after: None, reason: None }
    }

    pub fn because(self, reason: &'static str) -> Self {
        Self { reason: Some(reason), ..self }
    }

    /// The server's own, and no fault of the request's.
    pub fn is_failure(&self) -> bool {
        self.status == StatusCode::INTERNAL_SERVER_ERROR
    }

    /// The client should ask again later. That is never a 429, on which upstream's client exits.
    pub fn unavailable(message: impl Into<String>, retry_after: Duration) -> Self {
        Self { retry_after: Some(retry_after), ..Self::new(StatusCode::SERVICE_UNAVAILABLE, message) }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Self { status, message, retry_after, reason } = self;
        let kind = match status {
            StatusCode::BAD_REQUEST => "bad_request",
            StatusCode::FORBIDDEN => "forbidden",
            StatusCode::NOT_FOUND => "not_found",
            StatusCode::METHOD_NOT_ALLOWED => "method_not_allowed",
            StatusCode::REQUEST_TIMEOUT => "request_timeout",
            StatusCode::CONFLICT => "conflict",
            StatusCode::PAYLOAD_TOO_LARGE => "payload_too_large",
            StatusCode::UNPROCESSABLE_ENTITY => "unprocessable_entity",
            StatusCode::SERVICE_UNAVAILABLE => "service_unavailable",
            _ if status.is_client_error() => "bad_request",
            _ => "internal",
        };
        let retry_after = retry_after.map(|wait| [(header::RETRY_AFTER, wait.as_secs())]);
        let mut body = serde_json::json!({ "error": kind, "message": message });
        if let Some(reason) = reason {
            body["reason"] = reason.into();
        }
        (status, retry_after, Json(body)).into_response()
    }
}

/// Gives the same shape to the errors that the framework makes.
pub async fn as_json(response: Response) -> Response {
    let is_json = response.headers().get(header::CONTENT_TYPE).is_some_and(|it| it == "application/json");
    if response.status().as_u16() < 400 || is_json {
        return response;
    }
    let (head, body) = response.into_parts();
    let words = axum::body::to_bytes(body, MAX_MESSAGE_BYTES).await.unwrap_or_default();
    let message = match String::from_utf8_lossy(&words) {
        words if words.is_empty() => head.status.canonical_reason().unwrap_or_default().into(),
        words => words,
    };
    let allowed = head.headers.get(header::ALLOW).map(|methods| [(header::ALLOW, methods.clone())]);
    (allowed, Refusal::new(head.status, format!("{message}."))).into_response()
}
