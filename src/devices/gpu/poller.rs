//! Natively, a device says that it has finished only when it is asked. The drivers' own ways of waiting either
//! spin, or hold up submissions. Each waking costs the host, so a launch sleeps through most of the time that
//! the last one took.

use std::rc::Rc;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::Instant;

const INTERVAL: Duration = Duration::from_millis(2);
const LONGEST_NAP: Duration = Duration::from_millis(50);

#[derive(Clone, Default)]
pub struct Poller {
    /// Launches complete in order, so only the oldest holds this, and asks.
    nap: Rc<Mutex<Duration>>,
}

impl Poller {
    pub async fn until<T>(&self, mut ask: impl FnMut() -> Option<T>) -> T {
        let mut next_nap = self.nap.lock().await;
        // Mesa's software driver finishes earlier work within a submission. Every answer then comes at once,
        // and timers and signals would never get a turn. Yielding before the lock would shuffle the launches.
        tokio::task::yield_now().await;
        // An answer straight after the nap may have been long in waiting, so the next nap is then shorter.
        let (began, mut pause) = (Instant::now(), *next_nap);
        *next_nap = pause * 3 / 4;
        let mut answer = ask();
        loop {
            if let Some(answer) = answer {
                return answer;
            }
            sleep(pause.max(INTERVAL)).await;
            (answer, pause) = (ask(), INTERVAL);
            if answer.is_none() {
                *next_nap = (began.elapsed() * 9 / 10).min(LONGEST_NAP);
            }
        }
    }
}

/// On Windows, Tokio's timer ticks every 15.6 ms, which is longer than a batch. A thread's sleep is exact.
async fn sleep(time: Duration) {
    cfg_select! {
        windows => { _ = tokio::task::spawn_blocking(move || std::thread::sleep(time)).await; }
        _ => { tokio::time::sleep(time).await; }
    }
}
