//! On Windows and macOS a tray icon lives in the main thread's event loop.

use std::time::Instant;

use anyhow::Result;
use tokio::sync::watch;
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use super::{INTERVAL, Tray};
use crate::status::Status;

pub fn run(status: watch::Receiver<Status>) -> Result<()> {
    let mut builder = EventLoop::builder();
    // No icon in the Dock.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_activation_policy(
        &mut builder,
        winit::platform::macos::ActivationPolicy::Accessory,
    );
    let mut handler = Handler { status, tray: None };
    builder.build()?.run_app(&mut handler)?;
    handler.tray.transpose().map(drop)
}

struct Handler {
    status: watch::Receiver<Status>,
    /// macOS wants it made once the loop is running.
    tray: Option<Result<Tray>>,
}

impl ApplicationHandler for Handler {
    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        #[cfg(target_os = "macos")]
        if cause == StartCause::Init {
            super::reopen::listen();
        }
        if matches!(cause, StartCause::Init | StartCause::ResumeTimeReached { .. }) {
            if self
                .tray
                .get_or_insert_with(|| Tray::new(self.status.clone()))
                .as_mut()
                .is_ok_and(Tray::refresh)
            {
                events.set_control_flow(ControlFlow::WaitUntil(Instant::now() + INTERVAL));
            } else {
                events.exit();
            }
        }
    }

    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
}
