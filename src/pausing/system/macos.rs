//! macOS: the window server's list of windows, and the power manager's assertions.

#![expect(unsafe_code, reason = "Core Graphics and IOKit are C libraries")]

use std::ptr::{NonNull, null};

use objc2_core_foundation::{
    CFArray, CFDictionary, CFNumber, CFRetained, CFString, CFType, CGRect, ConcreteType,
};
use objc2_core_graphics::{
    CGDisplayBounds, CGGetActiveDisplayList, CGRectMakeWithDictionaryRepresentation,
    CGWindowListCopyWindowInfo, CGWindowListOption, kCGNullWindowID,
};
use objc2_io_kit::IOPMCopyAssertionsStatus;

use crate::gpus::{Gpu, Shares};
use crate::machine::FullScreen;
use crate::programs::ProgramName;

const MOST_DISPLAYS: u32 = 16;
/// The layer of programs' own windows. The menu bar, the Dock and the screen saver are above it.
const ORDINARY_LAYER: i64 = 0;
/// Where a window in full screen leaves room for a camera's notch, it begins at most this far down.
const NOTCH_HEIGHT: f64 = 44.0;
/// The menu bar's layer.
const MENU_LAYER: i64 = 24;
/// The newer name and the older. Lendwatt's own assertion is of neither kind.
const DISPLAY_ASSERTIONS: [&str; 2] = ["PreventUserIdleDisplaySleep", "NoDisplaySleepAssertion"];

/// The library says `Discharging` exactly when no adapter is connected.
pub fn is_on_battery() -> Option<bool> {
    super::is_discharging()
}

pub fn screen_kept_on_sensor() -> impl FnMut() -> Option<bool> {
    || {
        let mut levels = null();
        // SAFETY: The pointer is to a variable, which is left null on failure.
        unsafe { IOPMCopyAssertionsStatus(&raw mut levels) };
        // SAFETY: A "Copy" function hands over its reference.
        let levels = unsafe { CFRetained::from_raw(NonNull::new(levels.cast_mut())?) };
        Some(DISPLAY_ASSERTIONS.iter().any(|kind| number(&levels, kind).is_some_and(|level| level > 0)))
    }
}

struct Window {
    layer: i64,
    bounds: CGRect,
    owner: Option<ProgramName>,
}

pub fn full_screen_sensor() -> impl FnMut() -> Option<Option<FullScreen>> {
    || {
        let windows = windows_from_front_to_back()?;
        let displays = displays()?;
        let ordinary = Vec::from_iter(windows.iter().filter(|window| window.layer == ORDINARY_LAYER));
        let Some(front) = ordinary.first() else { return Some(None) };
        // In full screen, a program's toolbar is a window of its own, in front of the main one.
        let mut of_front_program = ordinary.iter().take_while(|window| window.owner == front.owner);
        let is_full = of_front_program.any(|window| displays.iter().any(|&it| fills(window, it, &windows)));
        Some(is_full.then(|| FullScreen(front.owner.clone())))
    }
}

/// A window that is only zoomed has the same bounds as one below a notch, but leaves the menu bar in view.
fn fills(window: &Window, display: CGRect, all: &[Window]) -> bool {
    let bounds = window.bounds;
    let gap = bounds.origin.y - display.origin.y;
    let has_menu_bar = all.iter().any(|it| it.layer == MENU_LAYER && it.bounds.origin == display.origin);
    bounds.origin.x == display.origin.x
        && bounds.size.width == display.size.width
        && gap + bounds.size.height == display.size.height
        && (gap == 0.0 || (0.0..=NOTCH_HEIGHT).contains(&gap) && !has_menu_bar)
}

fn windows_from_front_to_back() -> Option<Vec<Window>> {
    let visible = CGWindowListOption::OptionOnScreenOnly | CGWindowListOption::ExcludeDesktopElements;
    let list = CGWindowListCopyWindowInfo(visible, kCGNullWindowID)?;
    // SAFETY: The list is documented to hold dictionaries.
    let list: CFRetained<CFArray<CFDictionary>> = unsafe { CFRetained::cast_unchecked(list) };
    let window = |facts: CFRetained<CFDictionary>| {
        let written = value::<CFDictionary>(&facts, "kCGWindowBounds")?;
        let mut bounds = CGRect::default();
        // SAFETY: The dictionary is one that this function is for, and the pointer is to a variable.
        let is_read = unsafe { CGRectMakeWithDictionaryRepresentation(Some(&written), &raw mut bounds) };
        let owner =
            value::<CFString>(&facts, "kCGWindowOwnerName").map(|it| ProgramName::of(&it.to_string()));
        is_read.then_some(Window { layer: number(&facts, "kCGWindowLayer")?, bounds, owner })
    };
    Some(list.iter().filter_map(window).collect())
}

fn displays() -> Option<Vec<CGRect>> {
    let mut ids = [0; MOST_DISPLAYS as usize];
    let mut count = 0;
    // SAFETY: The array has room for that many.
    unsafe { CGGetActiveDisplayList(MOST_DISPLAYS, ids.as_mut_ptr(), &raw mut count) };
    Some(ids.get(..count as usize)?.iter().map(|&id| CGDisplayBounds(id)).collect())
}

fn value<T: ConcreteType>(dictionary: &CFDictionary, key: &str) -> Option<CFRetained<T>> {
    // SAFETY: Each dictionary that is read here has text for its keys, and objects for its values.
    let dictionary = unsafe { dictionary.cast_unchecked::<CFString, CFType>() };
    dictionary.get(&CFString::from_str(key))?.downcast().ok()
}

fn number(dictionary: &CFDictionary, key: &str) -> Option<i64> {
    value::<CFNumber>(dictionary, key)?.as_i64()
}

/// macOS has no public way to tell which programs use a GPU.
pub struct GpuMeter;

impl GpuMeter {
    pub fn new(_: &[Gpu]) -> Self {
        Self
    }

    pub fn shares(&mut self) -> Option<Shares> {
        None
    }
}
