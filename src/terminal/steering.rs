//! Makes one command for a run out of all that bears on it: signals, the user's orders, and reasons to pause.

use std::time::Duration;

use lendwatt_client::{Command, Run};
use lendwatt_engine::Work;
use tokio::sync::{mpsc, watch};

use lendwatt_console::signals::{Signal, Signals};
use lendwatt_control::Order;

/// Saving takes milliseconds, unless the disk hangs.
const TIME_TO_SAVE: Duration = Duration::from_secs(20);

pub struct Steering {
    pub signals: Signals,
    pub orders: mpsc::UnboundedReceiver<Order>,
    pub reasons_to_pause: watch::Receiver<Option<String>>,
}

impl Steering {
    /// Returns only if the run does not leave when told to.
    pub async fn steer<W: Work>(
        mut self,
        run: &Run<'_, W>,
        commands: &watch::Sender<Command>,
    ) -> &'static str {
        let (mut wish, mut is_paused) = (Command::Run, false);
        while wish != Command::Leave {
            let reason = self.reasons_to_pause.borrow_and_update().clone();
            let is_held = (is_paused || reason.is_some()) && wish != Command::Stop;
            run.pause_reason.replace(reason.filter(|_| !is_paused));
            commands.send_replace(if is_held { Command::Pause } else { wish });
            let order = tokio::select! {
                Ok(()) = self.reasons_to_pause.changed() => continue,
                Some(order) = self.orders.recv() => order,
                signal = self.signals.next() => match signal {
                    // Finishing would wait for the pause to end.
                    Signal::Interrupt if wish == Command::Run && !is_held => {
                        tracing::warn!("Finishing the work in hand. Press Ctrl-C again to save it and leave now.");
                        Order::Finish
                    }
                    _ => Order::Leave,
                },
            };
            match order {
                Order::Pause | Order::Resume => is_paused = order == Order::Pause,
                Order::Finish if wish == Command::Run => wish = Command::Finish,
                Order::Finish => {}
                Order::Stop => wish = Command::Stop,
                Order::Leave => wish = Command::Leave,
                Order::TryNow => run.try_now(),
            }
        }
        commands.send_replace(Command::Leave);
        tokio::time::sleep(TIME_TO_SAVE).await;
        "Saving took too long, so the next run will go on from an earlier point."
    }
}
