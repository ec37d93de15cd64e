#![expect(unsafe_code, reason = "only a window hears that its user is logging off")]

use std::io;
use std::ptr::{null, null_mut};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
pub use tokio::signal::windows::{CtrlC as Interrupt, ctrl_c as interrupt};
use tokio::signal::windows::{ctrl_break, ctrl_close};
use tokio::sync::Notify;
use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CreateWindowExW, DefWindowProcW, DispatchMessageW, GetMessageW, MSG, RegisterClassW, WM_ENDSESSION,
    WNDCLASSW,
};

static SESSION_END: Notify = Notify::const_new();

pub fn terminations() -> io::Result<Vec<BoxFuture<'static, ()>>> {
    let mut closed = ctrl_close()?;
    let mut broken = ctrl_break()?;
    std::thread::Builder::new().name("session".into()).spawn(watch_session)?;
    Ok(vec![
        async move { _ = closed.recv().await }.boxed(),
        async move { _ = broken.recv().await }.boxed(),
        SESSION_END.notified().boxed(),
    ])
}

/// A program that loads user32.dll, as any that uses a GPU does, gets no console event for logging off or shutting down.
fn watch_session() {
    let name = windows_sys::w!("Lendwatt");
    let class = WNDCLASSW { lpfnWndProc: Some(on_message), lpszClassName: name, ..Default::default() };
    let mut message = MSG::default();
    // SAFETY: the class has a name and a procedure, both static. The window is never shown, and only this thread has it.
    unsafe {
        RegisterClassW(&class);
        CreateWindowExW(0, name, name, 0, 0, 0, 0, 0, null_mut(), null_mut(), null_mut(), null());
        while GetMessageW(&mut message, null_mut(), 0, 0) > 0 {
            DispatchMessageW(&message);
        }
    }
}

unsafe extern "system" fn on_message(window: HWND, message: u32, is_ending: WPARAM, more: LPARAM) -> LRESULT {
    if message == WM_ENDSESSION && is_ending != 0 {
        SESSION_END.notify_one();
        // Windows may end the process once this returns, so it waits for the process to end itself.
        loop {
            std::thread::park();
        }
    }
    // SAFETY: these are the system's own arguments.
    unsafe { DefWindowProcW(window, message, is_ending, more) }
}
