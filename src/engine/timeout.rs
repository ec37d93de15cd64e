//! Time limits that a frozen tab or a sleeping machine does not use up.

use std::time::Duration;

use futures_util::future::LocalBoxFuture;

use super::Clock;

/// Limits are counted in ticks, so a jump of the clock costs one, however long it is.
pub const TICK: Duration = Duration::from_secs(1);

pub async fn ticks(clock: &dyn Clock, count: u32) {
    for _ in 0..count {
        clock.sleep(TICK).await;
    }
}

pub async fn within<T>(clock: &dyn Clock, seconds: u32, task: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        biased;
        value = task => Some(value),
        () = ticks(clock, seconds) => None,
    }
}

/// A limit that is renewed too often to make a timer for each renewal.
pub struct Watchdog<'a> {
    clock: &'a dyn Clock,
    tick: LocalBoxFuture<'static, ()>,
    quiet_ticks: u32,
}

impl<'a> Watchdog<'a> {
    pub fn new(clock: &'a dyn Clock) -> Self {
        Self { clock, tick: clock.sleep(TICK), quiet_ticks: 0 }
    }

    pub fn renew(&mut self) {
        self.quiet_ticks = 0;
    }

    /// Safe to cancel.
    pub async fn quiet_for(&mut self, seconds: u32) {
        while self.quiet_ticks <= seconds {
            self.tick.as_mut().await;
            self.tick = self.clock.sleep(TICK);
            self.quiet_ticks += 1;
        }
    }
}
