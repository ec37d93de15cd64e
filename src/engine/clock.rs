//! Time, which tests can fake.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use web_time::SystemTime;

cfg_select! {
    target_arch = "wasm32" => { use {gloo_timers::future::sleep, web_time::Instant}; }
    _ => { use tokio::time::{Instant, sleep}; }
}

pub trait Clock {
    /// Time since some fixed moment. It never runs backwards.
    fn now(&self) -> Duration;
    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()>;

    fn date(&self) -> SystemTime {
        SystemTime::now()
    }
}

/// Natively this is Tokio's clock, which tests can pause.
pub struct SystemClock(Instant);

impl Default for SystemClock {
    fn default() -> Self {
        Self(Instant::now())
    }
}

impl Clock for SystemClock {
    fn now(&self) -> Duration {
        self.0.elapsed()
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
        sleep(duration).boxed_local()
    }
}
