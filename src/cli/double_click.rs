//! Linux's file managers all run a program that is double-clicked, but GNOME's opens a script or a desktop entry in an
//! editor. So the archive's launcher is a link to this program, under another name.

use std::ffi::OsString;
use std::path::Path;

const LAUNCHER: &str = "Lendwatt App";

/// The command line, which for a double-click is that of the app.
pub fn arguments() -> Vec<OsString> {
    let words = Vec::from_iter(std::env::args_os());
    match &words[..] {
        [program] if Path::new(program).ends_with(LAUNCHER) => vec!["lendwatt".into(), "app".into()],
        _ => words,
    }
}
