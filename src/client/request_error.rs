//! What the failure of a request means.

use std::time::Duration;

use serde::Deserialize;

use crate::{NoReply, Response};

const MAX_QUOTED_CHARS: usize = 200;
/// Whatever a server asks for.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(15 * 60);
const CHECK_THE_ADDRESS: &str = "Check that the address is a Lendwatt or nice numbers server's";

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct RequestError {
    pub message: String,
    /// Of the reply, if one came and was no success.
    pub status: Option<u16>,
    /// The reply, if it had the shape of an API's error. A proxy's page has not.
    pub complaint: Option<Complaint>,
    /// The same request may work later, even if it never has.
    pub may_pass: bool,
    /// The server has more to do than it can: it said so, or did not answer in time.
    pub is_overload: bool,
    /// The least time to leave before trying again.
    pub wait: Option<Duration>,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("Could not {what}: {error}.")]
pub struct FailedRequest {
    pub what: &'static str,
    #[source]
    pub error: RequestError,
}

/// An API's own account of what went wrong.
#[derive(Clone, Debug, PartialEq)]
pub struct Complaint {
    /// Such as `bad_request`.
    pub code: String,
    pub words: String,
    /// Tells apart complaints that have one code. Only our own server gives it.
    pub reason: Option<String>,
}

impl RequestError {
    pub fn passing(message: String) -> Self {
        Self { message, status: None, complaint: None, may_pass: true, is_overload: false, wait: None }
    }

    pub fn lasting(message: String) -> Self {
        Self { may_pass: false, ..Self::passing(message) }
    }

    pub fn malformed(why: impl std::error::Error) -> Self {
        Self::lasting(format!("the server's reply was refused: {}", for_display(&why.to_string())))
    }

    /// As from a Wi-Fi login page, which is not the server's answer at all.
    pub(super) fn web_page() -> Self {
        Self::passing(format!(
            "a web page came in place of the server's reply. {CHECK_THE_ADDRESS}, and that the network needs no login"
        ))
    }

    /// JSON that is not what the API sends, as from a gateway or another service.
    pub(super) fn foreign_reply() -> Self {
        Self::lasting(format!("the reply was not the server's usual one. {CHECK_THE_ADDRESS}"))
    }

    pub(super) fn from_reply(Response { status, retry_after, body }: Response) -> Self {
        let complaint = Complaint::read(&body);
        Self {
            message: in_words(status, complaint.as_ref()),
            status: Some(status),
            complaint,
            may_pass: may_pass(status),
            is_overload: matches!(status, 408 | 429 | 503 | 504),
            wait: retry_after.as_deref().and_then(wait_asked_by),
        }
    }

    pub fn code(&self) -> Option<&str> {
        self.complaint.as_ref().map(|complaint| complaint.code.as_str())
    }

    /// `what` is such as `claim a field`.
    pub fn explain(&self, what: &'static str) -> String {
        FailedRequest { what, error: self.clone() }.to_string()
    }
}

impl From<NoReply> for RequestError {
    fn from(why: NoReply) -> Self {
        Self {
            may_pass: !matches!(why, NoReply::Misconfigured(_)),
            is_overload: why == NoReply::TimedOut,
            ..Self::passing(match why {
                NoReply::TimedOut => format!("{why}. It may be busy, or the address may be wrong"),
                _ => why.to_string(),
            })
        }
    }
}

impl Complaint {
    fn read(body: &str) -> Option<Self> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Shape {
            Flat {
                error: String,
                message: Option<String>,
                reason: Option<String>,
            },
            /// From the public server's framework.
            Nested {
                error: Nested,
            },
        }
        #[derive(Deserialize)]
        struct Nested {
            reason: String,
            description: String,
        }
        Some(match serde_json::from_str(body).ok()? {
            Shape::Flat { error, message, reason } => {
                Self { words: message.unwrap_or_else(|| error.clone()), code: error, reason }
            }
            Shape::Nested { error } => Self {
                code: error.reason.to_ascii_lowercase().replace(' ', "_"),
                words: error.description,
                reason: None,
            },
        })
    }
}

fn may_pass(status: u16) -> bool {
    matches!(status, 408 | 429 | 500..)
}

/// A site's page and the app's show this, and a status code means nothing to their readers.
fn in_words(status: u16, complaint: Option<&Complaint>) -> String {
    match (complaint, status) {
        // The server's own words would be a list of its routes.
        (_, 404 | 405) => format!("the server did not recognise the request. {CHECK_THE_ADDRESS}"),
        (Some(it), _) => format!("the server answered: {}", for_display(&it.words)),
        (None, 407) => "a proxy wants a login. Give it a user and password in the proxy's settings".into(),
        // No wrong address or proxy gives these two.
        (None, 409 | 422) => "the server refused the request".into(),
        (None, _) if may_pass(status) => "the server is busy or restarting".into(),
        (None, _) => {
            format!("the server refused the request. {CHECK_THE_ADDRESS}, and that no proxy blocks it")
        }
    }
}

/// `Retry-After` holds seconds or a date.
fn wait_asked_by(header: &str) -> Option<Duration> {
    let wait = match header.trim().parse() {
        Ok(seconds) => Duration::from_secs(seconds),
        Err(_) => {
            let date = httpdate::parse_http_date(header).ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
            date.checked_sub(web_time::UNIX_EPOCH.elapsed().ok()?)?
        }
    };
    Some(wait.min(LONGEST_RETRY_AFTER))
}

/// A server's words, made safe to show anywhere, and ready to end a sentence.
pub fn for_display(text: &str) -> String {
    text.trim_end_matches('.').chars().filter(|c| !c.is_control()).take(MAX_QUOTED_CHARS).collect()
}
