//! What the system asks of a process: Ctrl-C, and all the ways of telling it to end.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::io;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Fuse, select_all};

pub enum Signal {
    Interrupt,
    /// It comes once.
    Terminate,
}

pub struct Signals {
    interrupt: system::Interrupt,
    terminate: Fuse<BoxFuture<'static, ()>>,
}

impl Signals {
    pub fn listen() -> io::Result<Self> {
        let terminate = select_all(system::terminations()?).map(drop).boxed().fuse();
        Ok(Self { interrupt: system::interrupt()?, terminate })
    }

    /// Safe to cancel.
    pub async fn next(&mut self) -> Signal {
        tokio::select! {
            _ = self.interrupt.recv() => Signal::Interrupt,
            () = &mut self.terminate => Signal::Terminate,
        }
    }
}
