//! Sets up the environment for the libraries that read it themselves.

use std::env;

const OUR_PREFIXES: [&str; 3] = ["NICE_", "MINER_", "LENDWATT_"];

/// # Safety
/// No other thread may have been started.
#[expect(unsafe_code, reason = "clap and the Vulkan loader read the environment themselves")]
pub unsafe fn prepare() {
    // A file saved on Windows leaves a carriage return after each value.
    let mut changes = Vec::from_iter(env::vars_os().filter_map(|(name, value)| {
        let name =
            name.into_string().ok().filter(|name| OUR_PREFIXES.iter().any(|it| name.starts_with(it)))?;
        Some((name, value.to_str()?.trim().to_owned()))
    }));
    // Mesa's layer asks Wayland which card drives the screen, and Wayland prints `error:` if there is no desktop.
    if cfg!(target_os = "linux") && env::var_os("XDG_RUNTIME_DIR").is_none_or(|folder| folder.is_empty()) {
        changes.push(("NODEVICE_SELECT".into(), "1".into()));
    }
    for (name, value) in changes {
        // SAFETY: The caller vouches that nothing else reads the environment meanwhile.
        unsafe { env::set_var(name, value) };
    }
}
