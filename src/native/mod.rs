//! What the operating system lends the engine.

#[cfg(feature = "network")]
mod http;
mod store;
#[cfg(feature = "network")]
pub(crate) mod tls;

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use tokio::time::Instant;

use crate::engine::Clock;
#[cfg(feature = "network")]
pub use http::{Network, nice_server_url, server_url};
pub use store::Folder;

/// Tokio's clock, which tests can pause.
pub struct TokioClock(Instant);

impl Default for TokioClock {
    fn default() -> Self {
        Self(Instant::now())
    }
}

impl Clock for TokioClock {
    fn now(&self) -> Duration {
        self.0.elapsed()
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
        tokio::time::sleep(duration).boxed_local()
    }
}
