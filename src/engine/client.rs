//! JSON requests to a server, and what their failures mean.

use std::rc::Rc;
use std::time::Duration;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::platform::calendar_time;
use super::{Http, Request, Response};

const MAX_QUOTED_CHARS: usize = 200;
/// Whatever a server asks for.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(15 * 60);

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct RequestError {
    pub message: String,
    /// Of the server's refusal, if it was one.
    pub status: Option<u16>,
    /// The same request may work later.
    pub may_pass: bool,
    /// The least time to leave before that.
    pub wait: Option<Duration>,
}

impl RequestError {
    pub fn passing(message: String) -> Self {
        Self { message, status: None, may_pass: true, wait: None }
    }

    pub fn lasting(message: String) -> Self {
        Self { may_pass: false, ..Self::passing(message) }
    }

    pub fn malformed(why: String) -> Self {
        Self::lasting(format!("the server's reply was refused: {}", for_display(&why)))
    }

    /// The server has understood the request, and will never take it.
    pub fn is_refusal(&self) -> bool {
        !self.may_pass && matches!(self.status, Some(400..500))
    }

    /// `what` is such as `claim a field`.
    pub fn explain(&self, what: &str) -> String {
        format!("Could not {what}: {self}.")
    }
}

/// The shapes in which servers say what went wrong.
#[derive(Deserialize)]
#[serde(untagged)]
enum Complaint {
    Explained { message: String },
    Named { error: String },
    Nested { error: Described },
}

#[derive(Deserialize)]
struct Described {
    description: String,
}

pub struct Client {
    pub http: Rc<dyn Http>,
    /// Without a trailing slash.
    pub root: String,
}

impl Client {
    pub async fn get<T: DeserializeOwned>(&self, path: &str, timeout: Duration) -> Result<T, RequestError> {
        parse(&self.send(path, None, timeout).await?)
    }

    pub(crate) async fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl serde::Serialize,
        timeout: Duration,
    ) -> Result<T, RequestError> {
        let json = serde_json::to_string(body).map_err(|error| RequestError::lasting(error.to_string()))?;
        parse(&self.send(path, Some(&json), timeout).await?)
    }

    pub(crate) async fn post_empty<T: DeserializeOwned>(
        &self,
        path: &str,
        timeout: Duration,
    ) -> Result<T, RequestError> {
        parse(&self.send(path, Some(""), timeout).await?)
    }

    async fn send(&self, path: &str, json: Option<&str>, timeout: Duration) -> Result<String, RequestError> {
        let url = format!("{}{path}", self.root);
        let Response { status, retry_after, body } =
            self.http.send(Request { url: &url, json, timeout }).await.map_err(RequestError::passing)?;
        if !(200..300).contains(&status) {
            let may_pass = matches!(status, 408 | 429 | 500..);
            return Err(RequestError {
                message: describe(status, &body),
                status: Some(status),
                may_pass,
                wait: retry_after.as_deref().and_then(wait_asked_by),
            });
        }
        // A Wi-Fi login page, say, is not the server's answer at all.
        match serde_json::from_str(&body) {
            Ok(IgnoredAny) => Ok(body),
            Err(_) => Err(RequestError::passing("the reply was not JSON".into())),
        }
    }
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T, RequestError> {
    serde_json::from_str(json).map_err(|error| RequestError::malformed(error.to_string()))
}

/// `Retry-After` holds seconds or a date.
fn wait_asked_by(header: &str) -> Option<Duration> {
    let wait = match header.trim().parse() {
        Ok(seconds) => Duration::from_secs(seconds),
        Err(_) => httpdate::parse_http_date(header).ok()?.duration_since(calendar_time()).ok()?,
    };
    Some(wait.min(LONGEST_RETRY_AFTER))
}

fn describe(status: u16, body: &str) -> String {
    let words = match serde_json::from_str(body) {
        Ok(Complaint::Explained { message: words } | Complaint::Named { error: words }) => words,
        Ok(Complaint::Nested { error }) => error.description,
        Err(_) => return format!("the server answered {status}"),
    };
    format!("the server answered {status}: {}", for_display(&words))
}

/// A server's words, made safe to show anywhere, and ready to end a sentence.
pub fn for_display(text: &str) -> String {
    text.trim_end_matches('.').chars().filter(|c| !c.is_control()).take(MAX_QUOTED_CHARS).collect()
}
