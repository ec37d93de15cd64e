//! What a platform lends the engine. Tests lend it fakes.

use std::any::Any;
use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use futures_util::future::LocalBoxFuture;

/// A platform stops reading a reply that is longer, and fails the request.
pub const MAX_REPLY_BYTES: usize = 1 << 20;

pub trait Clock {
    /// Time since some fixed moment. It never runs backwards.
    fn now(&self) -> Duration;
    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()>;

    fn date(&self) -> SystemTime {
        calendar_time()
    }
}

/// Only for dates that a server names. `SystemTime::now` panics in a browser.
pub(super) fn calendar_time() -> SystemTime {
    #[cfg(target_arch = "wasm32")]
    return SystemTime::UNIX_EPOCH + Duration::from_millis(js_sys::Date::now() as u64);
    #[cfg(not(target_arch = "wasm32"))]
    SystemTime::now()
}

#[async_trait(?Send)]
pub trait Http {
    async fn send(&self, request: Request<'_>) -> Result<Response, NoReply>;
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
    pub timeout: Duration,
}

pub struct Response {
    pub status: u16,
    /// The header of that name, as it came.
    pub retry_after: Option<String>,
    pub body: String,
}

/// Records that outlast a run, shared with other tabs or processes. Keys and the names of locks are short,
/// and made of `a` to `z`, digits, dots and hyphens. An error says why storage cannot be used.
#[async_trait(?Send)]
pub trait Store {
    async fn keys(&self, prefix: &str) -> Result<Vec<String>, String>;
    async fn read(&self, key: &str) -> Result<Option<String>, String>;
    /// Whole or not at all, and durable on return.
    async fn write(&self, key: &str, value: &str) -> Result<(), String>;
    async fn remove(&self, key: &str) -> Result<(), String>;
    /// `None` while anyone holds it.
    async fn try_lock(&self, name: &str) -> Result<Option<Lock>, String>;
}

/// Held until it is dropped, or its tab or process dies.
pub type Lock = Box<dyn Any>;
