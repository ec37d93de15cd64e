//! The two output streams. Results go to standard output, and all else to standard error, above the status
//! line if there is one. There is one for the process, since the engine's listeners are plain functions.

use std::io::{self, IsTerminal, Write, stderr, stdout};
use std::sync::OnceLock;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, PartialOrd, clap::ValueEnum)]
pub enum Level {
    #[value(alias = "off")]
    Error,
    Warn,
    Info,
    #[value(alias = "trace")]
    Debug,
}

struct Console {
    level: Level,
    is_json: bool,
    status_line: ProgressBar,
}

static CONSOLE: OnceLock<Console> = OnceLock::new();

pub fn open(level: Level, is_json: bool, may_redraw: bool) {
    let is_live = may_redraw && !is_json && stderr().is_terminal();
    let status_line = if is_live { ProgressBar::no_length() } else { ProgressBar::hidden() };
    status_line.set_style(ProgressStyle::with_template("{wide_msg}").expect("the template is valid"));
    CONSOLE.get_or_init(|| Console { level, is_json, status_line });
}

fn console() -> &'static Console {
    CONSOLE.get().expect("a command opens the console first")
}

pub fn shows(level: Level) -> bool {
    level <= console().level
}

pub fn is_json() -> bool {
    console().is_json
}

pub fn status_line() -> Option<&'static ProgressBar> {
    Some(&console().status_line).filter(|line| !line.is_hidden())
}

pub fn error(line: &str) {
    log(Level::Error, &format!("error: {line}"));
}

/// In a frame, at every level, and with a terminal's bell.
pub fn shout(line: &str) {
    let rule = "*".repeat(line.chars().count() + 8);
    for line in [&rule, &format!("*** {line} ***"), &rule] {
        log(Level::Error, line);
    }
    if stderr().is_terminal() {
        let _ = stderr().write_all(b"\x07");
    }
}

pub fn warn(line: &str) {
    log(Level::Warn, line);
}

pub fn info(line: &str) {
    log(Level::Info, line);
}

pub fn debug(line: &str) {
    log(Level::Debug, line);
}

/// Work goes on if standard error is closed.
pub fn log(level: Level, line: &str) {
    if shows(level) {
        let _ = write_line(stderr(), line);
    }
}

pub fn print(line: &str) -> io::Result<()> {
    write_line(stdout(), line)
}

/// With `--json`, prints these fields as one line, after `event`.
pub fn print_event(event: &str, fields: impl Serialize) -> io::Result<()> {
    #[derive(Serialize)]
    struct Line<'a, Fields> {
        event: &'a str,
        #[serde(flatten)]
        fields: Fields,
    }
    if is_json() { print(&serde_json::to_string(&Line { event, fields })?) } else { Ok(()) }
}

/// Lines quote servers, drivers and users, none of whom may steer the terminal.
fn write_line(mut stream: impl Write, line: &str) -> io::Result<()> {
    let line = line.replace(char::is_control, " ") + "\n";
    console().status_line.suspend(|| stream.write_all(line.as_bytes()))
}
