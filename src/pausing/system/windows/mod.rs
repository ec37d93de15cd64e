//! Windows: the window in front, the power manager, and the GPUs' performance counters.

#![expect(unsafe_code, reason = "the Windows API is a C library")]

mod front_window;
mod gpu_counters;

use std::ptr::null;

use windows_sys::Win32::System::Power::{
    CallNtPowerInformation, ES_DISPLAY_REQUIRED, GetSystemPowerStatus, SYSTEM_POWER_STATUS,
    SystemExecutionState,
};

pub use front_window::full_screen_sensor;
pub use gpu_counters::GpuMeter;

const ADAPTER_OFFLINE: u8 = 0;

/// It asks the adapter, since a battery may discharge under load while it is plugged in.
pub fn is_on_battery() -> Option<bool> {
    let mut status = SYSTEM_POWER_STATUS::default();
    // SAFETY: The pointer is to a variable of that type.
    let is_read = unsafe { GetSystemPowerStatus(&raw mut status) } != 0;
    is_read.then_some(status.ACLineStatus == ADAPTER_OFFLINE)
}

/// Lendwatt's own request is for the system, and never for the display.
pub fn screen_kept_on_sensor() -> impl FnMut() -> Option<bool> {
    || {
        let mut state = 0u32;
        let size = size_of_val(&state) as u32;
        // SAFETY: This question takes no input, and the output has the size that is given.
        let status =
            unsafe { CallNtPowerInformation(SystemExecutionState, null(), 0, (&raw mut state).cast(), size) };
        (status == 0).then_some(state & ES_DISPLAY_REQUIRED != 0)
    }
}
