use std::io;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
pub use tokio::signal::unix::Signal as Interrupt;
use tokio::signal::unix::{SignalKind, signal};

pub fn interrupt() -> io::Result<Interrupt> {
    signal(SignalKind::interrupt())
}

pub fn terminations() -> io::Result<Vec<BoxFuture<'static, ()>>> {
    let kinds = [SignalKind::terminate()].into_iter().chain((!is_under_nohup()).then(SignalKind::hangup));
    kinds.map(|kind| signal(kind).map(|mut signal| async move { _ = signal.recv().await }.boxed())).collect()
}

/// Listening for SIGHUP would undo what `nohup` has done.
#[expect(unsafe_code, reason = "the standard library cannot ask how a signal is handled")]
fn is_under_nohup() -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
