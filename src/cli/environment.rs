//! Sets up the environment for the libraries that read it themselves.

use std::env;

/// # Safety
/// No other thread may have been started.
#[expect(unsafe_code, reason = "the Vulkan loader reads the environment itself")]
pub unsafe fn prepare() {
    // Mesa's layer asks Wayland which card drives the screen, and Wayland prints `error:` if there is no desktop.
    if cfg!(target_os = "linux") && env::var_os("XDG_RUNTIME_DIR").is_none_or(|folder| folder.is_empty()) {
        // SAFETY: The caller vouches that nothing else reads the environment meanwhile.
        unsafe { env::set_var("NODEVICE_SELECT", "1") };
    }
}
