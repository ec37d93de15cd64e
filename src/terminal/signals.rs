//! One Ctrl-C finishes the work in hand. A second, or a request to terminate, saves it and leaves.

use std::io;
use std::time::Duration;

use lendwatt_client::Command;
#[cfg(unix)]
use tokio::signal::unix::{Signal as Interrupt, Signal as Terminate, SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{CtrlC as Interrupt, CtrlClose as Terminate, ctrl_c, ctrl_close};
use tokio::sync::watch;

/// Saving takes milliseconds, unless the disk hangs.
const TIME_TO_SAVE: Duration = Duration::from_secs(20);

pub struct Signals(Interrupt, Terminate);

impl Signals {
    pub fn listen() -> io::Result<Self> {
        #[cfg(unix)]
        return Ok(Self(signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?));
        #[cfg(windows)]
        return Ok(Self(ctrl_c()?, ctrl_close()?));
    }

    pub async fn first(mut self) {
        tokio::select! {
            _ = self.0.recv() => {}
            _ = self.1.recv() => {}
        }
    }

    /// Returns only if the run does not leave when told to.
    pub async fn pass_on(self, commands: &watch::Sender<Command>) -> &'static str {
        let Self(mut interrupt, mut terminate) = self;
        let interrupted_twice = async {
            interrupt.recv().await;
            commands.send_replace(Command::Finish);
            tracing::warn!("Finishing the work in hand. Press Ctrl-C again to save it and leave now.");
            interrupt.recv().await;
        };
        tokio::select! {
            () = interrupted_twice => {}
            _ = terminate.recv() => {}
        }
        commands.send_replace(Command::Leave);
        tokio::time::sleep(TIME_TO_SAVE).await;
        "Saving took too long, so the next run will go on from an earlier point."
    }
}
