//! The two output streams. Results go to standard output, and all else to standard error, above the status
//! line if there is one.

pub mod figures;
pub mod log_file;
pub mod output;
mod report;
pub mod signals;
mod usage;

use std::fmt::Debug;
use std::io::{self, IsTerminal, Write, stderr, stdout};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use tracing::field::Field;
use tracing::{Event, Subscriber};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::util::SubscriberInitExt;

use output::{ERR, OUT, plain_line, unless_flooding};
pub use report::{print_report, table};
pub use usage::{Usage, refusal};

#[derive(Clone, Copy, ValueEnum)]
pub enum Level {
    #[value(alias = "off")]
    Error,
    Warn,
    Info,
    #[value(alias = "trace")]
    Debug,
}

impl Level {
    /// From `RUST_LOG`, as in upstream's clients: a bare level, or one for this program by any of its names.
    pub fn from_environment() -> Option<Self> {
        let filter = std::env::var("RUST_LOG").ok()?;
        filter.rsplit(',').find_map(|directive| {
            let (target, level) = directive.trim().split_once('=').unwrap_or(("lendwatt", directive.trim()));
            let is_ours = ["lendwatt", "nice_client", "quantus_miner"].contains(&target);
            Self::from_str(level, true).ok().filter(|_| is_ours)
        })
    }
}

/// Who reads the output.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// A command that is soon over.
    Brief,
    /// Each line has its time.
    Log,
    /// A log, with a live status below it if this is a terminal.
    Live,
    /// The app, which reads standard output as its own, and adds the time to each line of the log.
    Worker,
}

struct Console {
    is_json: bool,
    style: Style,
    /// Drawing on it may block, so only the writers' threads do.
    status_line: Option<ProgressBar>,
}

static CONSOLE: OnceLock<Console> = OnceLock::new();
static HAS_LOST_READER: AtomicBool = AtomicBool::new(false);

/// Sends this program's `tracing` events to standard error. Only the first call counts.
pub fn open(level: Level, style: Style, is_json: bool, log_file: Option<&Path>) -> Result<()> {
    let is_json = is_json && style != Style::Worker;
    let is_live = style == Style::Live && !is_json && stderr().is_terminal();
    let template = ProgressStyle::with_template("{msg}").expect("the template is valid");
    let status_line = is_live.then(|| ProgressBar::no_length().with_style(template));
    CONSOLE.get_or_init(|| Console { is_json, style, status_line });
    if let Some(path) = log_file {
        log_file::open(path)
            .map_err(|why| refusal(format!("{} cannot be written: {why}", path.display())))?;
    }
    let level = match level {
        Level::Error => LevelFilter::ERROR,
        Level::Warn => LevelFilter::WARN,
        Level::Info => LevelFilter::INFO,
        Level::Debug => LevelFilter::DEBUG,
    };
    let _ = tracing_subscriber::registry()
        .with(Targets::new().with_target("lendwatt", level))
        .with(Log)
        .try_init();
    Ok(())
}

struct Log;

impl<S: Subscriber> Layer<S> for Log {
    fn on_event(&self, event: &Event, _: Context<S>) {
        let mut line = String::new();
        event.record(&mut |_: &Field, message: &dyn Debug| line = format!("{message:?}"));
        let line = match *event.metadata().level() {
            tracing::Level::ERROR => Some(format!("error: {line}")),
            _ if LevelFilter::current() == LevelFilter::DEBUG => Some(line),
            _ => unless_flooding(&line),
        };
        if let Some(line) = line {
            log(line);
        }
    }
}

/// At every level, and however many such lines come. Work goes on if standard error is closed.
pub fn log(line: String) {
    log_file::write(&line);
    let line = match console().style {
        Style::Brief | Style::Worker => line,
        Style::Log | Style::Live => with_time(&line),
    };
    ERR.send(move || drop(write_line(stderr(), &line)));
}

pub fn with_time(line: &str) -> String {
    format!("{} {line}", jiff::ZonedDateTime::now().strftime("%T"))
}

pub fn is_worker() -> bool {
    console().style == Style::Worker
}

fn console() -> &'static Console {
    CONSOLE.get().expect("a command opens the console first")
}

pub fn is_json() -> bool {
    console().is_json
}

pub fn has_status_line() -> bool {
    console().status_line.is_some()
}

pub fn set_status_lines(lines: Vec<String>) {
    if let Some(status_line) = console().status_line.as_ref().filter(|_| !ERR.is_behind()) {
        ERR.send(move || {
            let width = usize::from(::console::Term::stderr().size().1);
            let fit = |line: &String| {
                ::console::truncate_str(&line.replace(char::is_control, " "), width, "…").into_owned()
            };
            status_line.set_message(Vec::from_iter(lines.iter().map(fit)).join("\n"));
        });
    }
}

pub fn clear_status_line() {
    if let Some(status_line) = &console().status_line {
        ERR.send(|| status_line.finish_and_clear());
    }
}

/// As when the output is piped to `head`.
pub fn has_lost_reader() -> bool {
    HAS_LOST_READER.load(Ordering::Relaxed)
}

/// In a frame, at every level, and with a terminal's bell.
pub fn shout(line: &str) {
    let rule = "*".repeat(line.chars().count() + 8);
    for line in [&rule, &format!("*** {line} ***"), &rule] {
        log(line.clone());
    }
    if stderr().is_terminal() {
        ERR.send(|| drop(stderr().write_all(b"\x07")));
    }
}

pub fn print(line: String) {
    OUT.send(move || {
        // A log on a full disk is no reason to stop.
        if write_line(stdout(), &line).is_err_and(|why| why.kind() == io::ErrorKind::BrokenPipe) {
            HAS_LOST_READER.store(true, Ordering::Relaxed);
        }
    });
}

/// An object with these fields, after `event`.
pub fn event<Fields: Serialize>(event: &'static str, fields: Fields) -> impl Serialize {
    #[derive(Serialize)]
    struct Labelled<Fields> {
        event: &'static str,
        #[serde(flatten)]
        fields: Fields,
    }
    Labelled { event, fields }
}

pub fn event_line(name: &'static str, fields: impl Serialize) -> String {
    serde_json::to_string(&event(name, fields)).expect("events are plain records")
}

/// Only with `--json`.
pub fn print_event(event: &'static str, fields: impl Serialize) {
    if is_json() {
        print(event_line(event, fields));
    }
}

fn write_line(mut stream: impl Write + IsTerminal, line: &str) -> io::Result<()> {
    let status_line =
        CONSOLE.get().and_then(|console| console.status_line.as_ref()).filter(|_| stream.is_terminal());
    let mut write = || stream.write_all(plain_line(line).as_bytes());
    match status_line {
        Some(status_line) => status_line.suspend(write),
        None => write(),
    }
}
