//! What a platform lends a run. Tests lend it fakes.

use std::any::Any;
use std::time::Duration;

use async_trait::async_trait;

/// A platform stops reading a reply that is longer, and fails the request.
pub const MAX_REPLY_BYTES: usize = 1 << 20;

#[async_trait(?Send)]
pub trait Http {
    async fn send(&self, request: Request<'_>) -> Result<Response, NoReply>;

    /// Whether a server must agree beforehand to any header of our own, as a page's other origins must.
    fn needs_preflight(&self) -> bool {
        false
    }
}

/// Why no whole response came.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum NoReply {
    #[error("the server did not answer in time")]
    TimedOut,
    #[error("{0}")]
    Unreachable(String),
    /// Such as an untrusted certificate. If it is the first that is heard of a server, a setting is wrong.
    #[error("{0}")]
    Misconfigured(String),
}

pub struct Request<'a> {
    pub url: &'a str,
    /// A POST if present, otherwise a GET.
    pub json: Option<&'a str>,
    /// Names and values, beside the usual ones.
    pub headers: &'a [(&'a str, &'a str)],
    pub timeout: Duration,
}

pub struct Response {
    pub status: u16,
    /// The header of that name, as it came.
    pub retry_after: Option<String>,
    pub body: String,
}

/// Records that outlast a run, shared with other tabs or processes. Keys and the names of locks are short,
/// and made of `a` to `z`, digits, dots and hyphens.
#[async_trait(?Send)]
pub trait Store {
    async fn keys(&self, prefix: &str) -> Result<Vec<String>, StoreError>;
    async fn read(&self, key: &str) -> Result<Option<String>, StoreError>;
    /// Whole or not at all, and durable on return.
    async fn write(&self, key: &str, value: &str) -> Result<(), StoreError>;
    async fn remove(&self, key: &str) -> Result<(), StoreError>;
    /// `None` while anyone holds it.
    async fn try_lock(&self, name: &str) -> Result<Option<Lock>, StoreError>;
}

/// Why storage cannot be used. Each may pass, so it is tried again at the next write.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{0}: {1}")]
    File(std::path::PathBuf, std::io::Error),
    /// In the browser's words.
    #[error("{0}")]
    Browser(String),
    #[error("it does not answer")]
    Silent,
    #[error("too many runs are using it")]
    Crowded,
}

/// Held until it is dropped, or its tab or process dies.
pub type Lock = Box<dyn Any>;

/// A browser tells a script no more than that a request failed.
pub const UNREACHABLE: &str =
    "the server could not be reached. Check the connection and the address, and that the server is running";
/// For a page that has asked its own site because no server was named, and has had no API's reply.
pub const NO_SERVER_NAMED: &str = "no server is named, and this site is not a Lendwatt server. Its owner must set \
    the server attribute or option to the address of one";
