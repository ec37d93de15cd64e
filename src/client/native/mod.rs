//! What the operating system lends the engine.

#[cfg(feature = "network")]
mod http;
pub mod output;
mod store;
#[cfg(feature = "network")]
pub mod tls;

use std::rc::Rc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use tokio::time::Instant;

use lendwatt_engine::{Clock, Engine, Work};
#[cfg(feature = "network")]
pub use http::{Network, server_url};
pub use store::Folder;

/// How this program names itself to servers and pools.
#[cfg(feature = "network")]
pub const AGENT: &str = concat!("lendwatt/", env!("CARGO_PKG_VERSION"));

/// `listener` is given each notice.
pub fn engine<W: Work>(listener: fn(&str)) -> anyhow::Result<Engine<W>> {
    let engine = Engine::new(Rc::new(TokioClock::default()), getrandom::u64().map_err(anyhow::Error::msg)?);
    engine.on_notice(listener);
    Ok(engine)
}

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
