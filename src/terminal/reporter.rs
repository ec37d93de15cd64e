//! Tells a session's events to the user: on a live line, as plain lines, or as JSON.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use lendwatt_client::{Event, Overview, Phase, Totals};
use lendwatt_console::output::OUT;
use prometheus_client::registry::Registry;
use serde::Serialize;
use serde_json::json;
use tokio::sync::watch;
use tracing::Level;
use tracing::level_filters::LevelFilter;

use lendwatt_console::figures::{amount, counted};
use lendwatt_console::{self as console, log_file};
use lendwatt_control::LatestStatus;
use lendwatt_engine::DeviceRate;

const JSON_INTERVAL: Duration = Duration::from_secs(1);
/// A log says how things stand this often. Between times it says only what is new.
const LOG_INTERVAL: Duration = Duration::from_secs(30);
/// A fast GPU finishes dozens of fields a second.
const RESULTS_PER_LOG_INTERVAL: u32 = 30;
const UNHEALTHY: &str = "UNHEALTHY: every GPU has failed, and only the CPU works.";

/// How a workload's status is put to the user.
pub trait Progress: 'static {
    type Status: Serialize + Send + Sync + 'static;
    type Accepted: Serialize;
    /// Its command.
    const WORKLOAD: &str;
    /// What is searched, in the plural.
    const CANDIDATES: &str;
    /// What is accepted, in the singular.
    const RESULT: &str;
    /// Where upstream's client serves metrics unasked.
    const USUAL_METRICS_PORT: Option<u16>;

    fn overview(status: &Self::Status) -> &Overview;
    fn devices_mut(status: &mut Self::Status) -> &mut [DeviceRate];
    /// Who is credited or paid, once that is known.
    fn credited(status: &Self::Status) -> Option<&str>;
    /// The rate first, then what has been done.
    fn figures(status: &Self::Status) -> Vec<String>;
    /// What a terminal shows below the message, in 80 columns.
    fn panel(status: &Self::Status) -> Vec<String> {
        let lines = [Self::figures(status).join(" | ")].into_iter().chain(device_of(Self::overview(status)));
        lines.filter(|_| Self::overview(status).rate > 0.0).collect()
    }
    fn describe(status: &Self::Status, accepted: &Self::Accepted) -> String;
    /// All the news of this run that no one may miss.
    fn headlines(_status: &Self::Status) -> Vec<String> {
        Vec::new()
    }
    /// What this run has done.
    fn achievement(status: &Self::Status) -> String;
    fn add_metrics(status: &Self::Status, registry: &mut Registry);
}

fn device_of(overview: &Overview) -> Option<String> {
    overview
        .device
        .as_ref()
        .map(|it| format!("{} ({}, {})", it.identity.name, it.identity.backend, it.kernel))
}

/// With what a reader that knows no workload needs.
fn status_event<P: Progress>(status: &P::Status) -> String {
    #[derive(Serialize)]
    struct Labelled<'a, P> {
        workload: &'a str,
        #[serde(flatten)]
        status: &'a P,
        credited: Option<&'a str>,
        figures: Vec<String>,
    }
    console::event_line(
        "status",
        Labelled {
            workload: P::WORKLOAD,
            status,
            credited: P::credited(status),
            figures: P::figures(status),
        },
    )
}

pub(super) struct Reporter<P: Progress> {
    status: watch::Sender<Option<P::Status>>,
    last_json: Cell<Option<(Instant, Phase)>>,
    said: RefCell<Said>,
    announced: RefCell<HashSet<String>>,
    has_failed: Cell<bool>,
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

impl<P: Progress> Reporter<P> {
    pub fn new() -> Self {
        Self {
            status: watch::Sender::new(None),
            last_json: Cell::default(),
            said: RefCell::new(Said::nothing()),
            announced: RefCell::default(),
            has_failed: Cell::default(),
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
                let is_new = |headline: &String| self.announced.borrow_mut().insert(headline.clone());
                P::headlines(&status)
                    .into_iter()
                    .filter(is_new)
                    .for_each(|headline| console::shout(&headline));
                if console::is_json() {
                    self.print_status(&status);
                }
                self.put_in_words(&status);
                self.status.send_replace(Some(status));
            }
            Event::Accepted(accepted) => self.show_result(&accepted),
            Event::Failed(why) => self.fail(&why.message),
        }
    }

    pub fn fail(&self, why: &str) {
        self.has_failed.set(true);
        tracing::error!("{why}");
        console::print_event("error", json!({ "message": why }));
    }

    pub fn close(&self) -> ExitCode {
        console::clear_status_line();
        if let Some(status) = &*self.status.borrow() {
            if console::is_json() {
                console::print(status_event::<P>(status));
            }
            let lifetime = P::overview(status).lifetime.iter().map(|Totals { searched, accepted }| {
                format!(
                    " All runs: {}, {}.",
                    amount(*searched as f64, P::CANDIDATES),
                    counted(*accepted, P::RESULT)
                )
            });
            tracing::info!("This run: {}.{}", P::achievement(status), String::from_iter(lifetime));
        }
        // Again, since it may have scrolled away days ago.
        self.announced.borrow().iter().for_each(|headline| console::shout(headline));
        if self.has_failed.get() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }

    fn print_status(&self, status: &P::Status) {
        let phase = P::overview(status).state;
        let is_too_soon =
            self.last_json.get().is_some_and(|(at, last)| last == phase && at.elapsed() < JSON_INTERVAL);
        if is_too_soon && !console::is_supervised() || OUT.is_behind() {
            return;
        }
        self.last_json.set(Some((Instant::now(), phase)));
        console::print(status_event::<P>(status));
    }

    fn put_in_words(&self, status: &P::Status) {
        let Overview { state, message, summary, is_retrying, rate, healthy, .. } = P::overview(status);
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
            let line = if *rate > 0.0 { format!("{message} {}", parts.join(" | ")) } else { message.clone() };
            match *is_retrying || !healthy {
                _ if console::has_status_line() || console::is_json() => log_file::write(&line),
                true => tracing::warn!("{line}"),
                false => tracing::info!("{line}"),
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
            log_file::write(&line);
            if !console::is_json() {
                // Scripts read these lines, and expect them bare.
                console::print(if io::stdout().is_terminal() { console::with_time(&line) } else { line });
            }
        }
    }
}
