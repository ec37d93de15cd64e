//! Tells a session's events to the user: on a live line, as plain lines, or as JSON.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use lendwatt_client::{Event, Failure, Overview, Phase, Totals};
use lendwatt_console::output::OUT;
use serde::Serialize;
use serde_json::json;
use tokio::sync::watch;
use tracing::Level;
use tracing::level_filters::LevelFilter;

use lendwatt_console::figures::{amount, counted};
use lendwatt_console::{self as console, log_file};
use lendwatt_control::{LatestStatus, VERSION};

use crate::alerts::{Alert, Notifier};
use crate::presenter::{Presenter, device_of};

const JSON_INTERVAL: Duration = Duration::from_secs(1);
/// A log says how things stand this often. Between times it says only what is new.
const LOG_INTERVAL: Duration = Duration::from_secs(30);
/// A fast GPU finishes dozens of fields a second.
const RESULTS_PER_LOG_INTERVAL: u32 = 30;
const UNHEALTHY: &str = "UNHEALTHY: every GPU has failed, and only the CPU works.";

/// With what a reader that knows no workload needs.
fn status_event<P: Presenter>(status: &P::Status) -> String {
    #[derive(Serialize)]
    struct Labelled<'a, P> {
        version: &'a str,
        workload: &'a str,
        #[serde(flatten)]
        status: &'a P,
        credited: Option<&'a str>,
        figures: Vec<String>,
    }
    console::event_line(
        "status",
        Labelled {
            version: VERSION,
            workload: P::WORKLOAD,
            status,
            credited: P::credited(status),
            figures: P::figures(status),
        },
    )
}

/// A run's messages leave the status out, since pages show them too.
fn with_status(message: &str, http_status: Option<u16>) -> String {
    match http_status {
        Some(status) => format!("{message} (The last reply had HTTP status {status}.)"),
        None => message.into(),
    }
}

pub(super) struct Reporter<P: Presenter> {
    status: watch::Sender<Option<P::Status>>,
    last_json: Cell<Option<(Instant, Phase)>>,
    said: RefCell<Said>,
    announced: RefCell<HashSet<String>>,
    has_failed: Cell<bool>,
    pub notifier: Notifier,
}

/// In this interval of the log.
struct Said {
    since: Instant,
    messages: HashSet<(String, bool)>,
    results: u32,
}

impl Said {
    fn nothing() -> Self {
        Self { since: Instant::now(), messages: HashSet::new(), results: 0 }
    }
}

impl<P: Presenter> Reporter<P> {
    pub fn new(notifier: Notifier) -> Self {
        Self {
            status: watch::Sender::new(None),
            last_json: Cell::default(),
            said: RefCell::new(Said::nothing()),
            announced: RefCell::default(),
            has_failed: Cell::default(),
            notifier,
        }
    }

    pub fn statuses(&self) -> watch::Receiver<Option<P::Status>> {
        self.status.subscribe()
    }

    pub fn latest(&self) -> LatestStatus {
        let statuses = self.statuses();
        Arc::new(move || statuses.borrow().as_ref().map(status_event::<P>))
    }

    pub fn report(&self, event: Event<P::Status, P::Accepted>) {
        match event {
            Event::Status(status) => {
                for headline in P::headlines(&status) {
                    if self.announced.borrow_mut().insert(headline.clone()) {
                        console::shout(&headline);
                        self.notifier.tell(Alert::Found(headline));
                    }
                }
                if console::is_json() {
                    self.print_status(&status);
                }
                self.put_in_words(&status);
                self.status.send_replace(Some(status));
            }
            Event::Accepted(accepted) => self.show_result(&accepted),
            Event::Failed(why) => self.fail(&why),
        }
    }

    fn fail(&self, Failure { message, http_status, .. }: &Failure) {
        if !self.has_failed.replace(true) {
            self.notifier.tell(Alert::Stopped(message.clone()));
        }
        tracing::error!("{}", with_status(message, *http_status));
        console::print_event("error", json!({ "message": message }));
    }

    pub fn close(&self) -> ExitCode {
        console::clear_status_line();
        if let Some(status) = &*self.status.borrow() {
            if console::is_json() {
                console::print(status_event::<P>(status));
            }
            let lifetime = P::overview(status).lifetime.map(|Totals { searched, accepted }| {
                format!(
                    " All runs: {}, {}.",
                    amount(searched as f64, P::CANDIDATES),
                    counted(accepted, P::RESULT)
                )
            });
            tracing::info!("This run: {}.{}", P::achievement(status), lifetime.unwrap_or_default());
        }
        // Again, since it may have scrolled away days ago.
        for headline in self.announced.borrow().iter() {
            console::shout(headline);
        }
        if self.has_failed.get() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }

    fn print_status(&self, status: &P::Status) {
        let phase = P::overview(status).state;
        let is_too_soon =
            self.last_json.get().is_some_and(|(at, last)| last == phase && at.elapsed() < JSON_INTERVAL);
        if is_too_soon || OUT.is_behind() {
            return;
        }
        self.last_json.set(Some((Instant::now(), phase)));
        console::print(status_event::<P>(status));
    }

    fn put_in_words(&self, status: &P::Status) {
        let Overview { state, message, summary, is_retrying, http_status, rate, healthy, .. } =
            P::overview(status);
        let message = with_status(message, *http_status);
        let mut said = self.said.borrow_mut();
        if said.since.elapsed() >= LOG_INTERVAL {
            *said = Said::nothing();
        }
        let warning = (!healthy).then(|| UNHEALTHY.to_owned());
        if console::has_status_line() {
            console::set_status_lines(
                [message.clone()].into_iter().chain(warning.clone()).chain(P::panel(status)).collect(),
            );
        }
        if (*is_retrying || *state != Phase::Stopped) && said.messages.insert((summary.clone(), *rate > 0.0))
        {
            let parts = Vec::from_iter(
                P::figures(status).into_iter().chain(device_of(P::overview(status))).chain(warning),
            );
            let line = if *rate > 0.0 { format!("{message} {}", parts.join(" | ")) } else { message };
            if console::has_status_line() || console::is_json() {
                log_file::write(&line);
            } else if *is_retrying || !healthy {
                tracing::warn!("{line}");
            } else {
                tracing::info!("{line}");
            }
        }
    }

    fn show_result(&self, accepted: &P::Accepted) {
        console::print_event("result", accepted);
        let mut said = self.said.borrow_mut();
        said.results += 1;
        let level = if said.results <= RESULTS_PER_LOG_INTERVAL { Level::INFO } else { Level::DEBUG };
        if let Some(status) = self.status.borrow().as_ref().filter(|_| level <= LevelFilter::current()) {
            let line = P::describe(status, accepted);
            if console::is_worker() {
                return console::log(line);
            }
            log_file::write(&line);
            if !console::is_json() {
                // Scripts read these lines, and expect them bare.
                console::print(if io::stdout().is_terminal() { console::with_time(&line) } else { line });
            }
        }
    }
}
