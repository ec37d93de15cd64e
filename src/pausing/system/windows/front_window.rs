//! Whether the window in front covers its monitor, as a game does with or without exclusive use of it.

use std::ptr::null_mut;

use windows_sys::Win32::Foundation::{HWND, RECT};
use windows_sys::Win32::Graphics::Gdi::{
    GetMonitorInfoW, MONITOR_DEFAULTTONULL, MONITORINFO, MapWindowPoints, MonitorFromWindow,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    GWL_STYLE, GetClientRect, GetDesktopWindow, GetForegroundWindow, GetWindowLongW, GetWindowTextW,
    GetWindowThreadProcessId, WS_CAPTION, WS_MAXIMIZE,
};

use crate::machine::FullScreen;
use crate::programs::{ProgramName, is_own_page};

/// The desktop, the task switcher and the lock screen cover the monitor too.
const SHELL_PROGRAMS: [&str; 3] = ["explorer", "lockapp", "logonui"];
const SCREEN_SAVER_ENDING: &str = ".scr";

pub fn full_screen_sensor() -> impl FnMut() -> Option<Option<FullScreen>> {
    // Looking a process up takes a list of them all, so the latest is remembered.
    let mut known: Option<(HWND, Option<ProgramName>)> = None;
    move || {
        // SAFETY: They take nothing.
        let (window, desktop) = unsafe { (GetForegroundWindow(), GetDesktopWindow()) };
        if window.is_null() || window == desktop || !covers_monitor(window) || is_own_page(&title(window)) {
            return Some(None);
        }
        known.take_if(|(last, _)| *last != window);
        let (_, program) = known.get_or_insert_with(|| (window, program_of(window)));
        let name = program.as_ref().map_or("", ProgramName::as_str);
        let is_shell = SHELL_PROGRAMS.contains(&name) || name.ends_with(SCREEN_SAVER_ENDING);
        Some((!is_shell).then(|| FullScreen(program.clone())))
    }
}

fn covers_monitor(window: HWND) -> bool {
    let mut inside = RECT::default();
    let mut monitor = MONITORINFO { cbSize: size_of::<MONITORINFO>() as u32, ..MONITORINFO::default() };
    // SAFETY: Each pointer is to a variable of its type, and a `RECT` is two points. For a window that has closed
    // meanwhile, the calls only fail.
    let style = unsafe {
        if GetClientRect(window, &raw mut inside) == 0
            || GetMonitorInfoW(MonitorFromWindow(window, MONITOR_DEFAULTTONULL), &raw mut monitor) == 0
        {
            return false;
        }
        MapWindowPoints(window, null_mut(), (&raw mut inside).cast(), 2);
        GetWindowLongW(window, GWL_STYLE) as u32
    };
    // Where the taskbar hides itself, a maximised window that draws its own title bar covers the monitor.
    let is_only_maximised = style & (WS_MAXIMIZE | WS_CAPTION) == WS_MAXIMIZE | WS_CAPTION;
    let screen = monitor.rcMonitor;
    !is_only_maximised
        && inside.left <= screen.left
        && inside.top <= screen.top
        && inside.right >= screen.right
        && inside.bottom >= screen.bottom
}

fn title(window: HWND) -> String {
    let mut letters = [0; 64];
    // SAFETY: The array has the length that is given.
    let length = unsafe { GetWindowTextW(window, letters.as_mut_ptr(), letters.len() as i32) };
    String::from_utf16_lossy(&letters[..length.max(0) as usize])
}

fn program_of(window: HWND) -> Option<ProgramName> {
    let mut id = 0;
    // SAFETY: The pointer is to a variable of that type.
    unsafe { GetWindowThreadProcessId(window, &raw mut id) };
    Some(crate::system::process(id)?.name)
}
