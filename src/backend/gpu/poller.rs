//! Natively, a device says that it has finished only when it is asked. The drivers' own ways of waiting either
//! spin, or hold up submissions.

use std::rc::Rc;
use std::time::Duration;

use tokio::sync::Mutex;

use crate::engine::Clock;

#[derive(Clone)]
pub struct Poller {
    clock: Rc<dyn Clock>,
    /// Flights land in order, so only the oldest asks. Each waking costs the host.
    turn: Rc<Mutex<()>>,
}

impl Poller {
    pub fn new(clock: Rc<dyn Clock>) -> Self {
        Self { clock, turn: Rc::default() }
    }

    /// Asks until there is an answer, and less often for a longer flight.
    pub async fn until<T>(&self, dispatches: usize, mut ask: impl FnMut() -> Option<T>) -> T {
        let _turn = self.turn.lock().await;
        loop {
            if let Some(answer) = ask() {
                return answer;
            }
            self.clock.sleep(Duration::from_millis(dispatches.clamp(2, 4) as u64)).await;
        }
    }
}
