//! What a platform lends the engine. Tests lend it fakes.

use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::LocalBoxFuture;

pub trait Clock {
    /// Time since some fixed moment. It never runs backwards.
    fn now(&self) -> Duration;
    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()>;
}

#[async_trait(?Send)]
pub trait Http {
    /// An error means that no whole response came, and says why.
    async fn send(&self, request: Request<'_>) -> Result<Response, String>;
}

pub struct Request<'a> {
    pub url: &'a str,
    /// A POST if present, otherwise a GET.
    pub json: Option<&'a str>,
    pub timeout: Duration,
}

pub struct Response {
    pub status: u16,
    pub body: String,
}

/// Small facts that outlast a run. Forgetting one costs time and nothing else.
#[async_trait(?Send)]
pub trait Memory {
    async fn recall(&self, key: &str) -> Option<String>;
    async fn remember(&self, key: &str, value: &str);
}
