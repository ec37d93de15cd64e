//! Who may call a run's routes.

use std::io;

use axum::extract::{Request, State};
use axum::http::{HeaderName, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use subtle::ConstantTimeEq;

type Outcome = Result<Response, (StatusCode, &'static str)>;

pub fn new_key() -> io::Result<String> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).map_err(io::Error::other)?;
    Ok(const_hex::encode(bytes))
}

fn text_of(request: &Request, name: HeaderName) -> Option<&str> {
    request.headers().get(name).map(|value| value.to_str().unwrap_or_default())
}

/// Another site can send requests to loopback, and can read the replies if it points its own name there.
pub async fn require_own_site(request: Request, next: Next) -> Outcome {
    let host = text_of(&request, header::HOST).unwrap_or_default();
    let is_loopback = matches!(host.split(':').next(), Some("127.0.0.1" | "localhost"));
    if !is_loopback
        || text_of(&request, header::ORIGIN).is_some_and(|origin| origin != format!("http://{host}"))
    {
        return Err((StatusCode::FORBIDDEN, "Lendwatt answers only its own page, at 127.0.0.1."));
    }
    Ok(next.run(request).await)
}

pub async fn require_key(State(key): State<String>, request: Request, next: Next) -> Outcome {
    let given = text_of(&request, header::AUTHORIZATION).and_then(|text| text.strip_prefix("Bearer "));
    if !bool::from(given.unwrap_or_default().as_bytes().ct_eq(key.as_bytes())) {
        return Err((
            StatusCode::UNAUTHORIZED,
            "This page has no key. Start Lendwatt again to open one that has.",
        ));
    }
    Ok(next.run(request).await)
}
