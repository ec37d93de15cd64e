//! The calling side: `status`, `pause`, `resume` and `stop`.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures_util::future::join_all;
use lendwatt_client::Order;
use lendwatt_client::native::tls;
use lendwatt_console as console;
use lendwatt_settings::{Problem, Shared};
use reqwest::{Method, StatusCode};
use serde::Deserialize;

use crate::{Listing, Request};

/// A run gives up on saving after 20 s.
const TIMEOUT: Duration = Duration::from_secs(30);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

impl Listing {
    pub async fn call(&self, method: Method, path: &str) -> Result<String> {
        let tls = tls::builder().with_root_certificates(tls::RootCertStore::empty()).with_no_client_auth();
        let client =
            reqwest::Client::builder().tls_backend_preconfigured(tls).no_proxy().timeout(TIMEOUT).build()?;
        let began = Instant::now();
        loop {
            let reply =
                client.request(method.clone(), self.root() + path).bearer_auth(&self.key).send().await;
            let reply =
                reply.with_context(|| format!("the run in process {} does not answer", self.process))?;
            ensure!(
                reply.status() != StatusCode::NOT_FOUND,
                "the run in process {} is of a release that cannot do that. Stop it, and start it with this one",
                self.process
            );
            // It has only just begun.
            if reply.status() != StatusCode::SERVICE_UNAVAILABLE || began.elapsed() > TIMEOUT {
                return Ok(reply.error_for_status()?.text().await?);
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    pub async fn post(&self, path: &str) -> Result<String> {
        self.call(Method::POST, path).await
    }

    /// After `Leave`, it returns once the run is no longer listed. `name` is the one that it is listed under in `data`.
    pub async fn give(&self, request: Request, data: &Path, name: &str) -> Result<()> {
        let route = match request {
            Request::Order(order) => serde_json::to_value(order)?.as_str().unwrap_or_default().to_owned(),
            Request::Pause(length) => format!("pause-for/{}", length.to_word()),
        };
        let reply = self.post(&format!("/run/{route}")).await;
        if request != Request::Order(Order::Leave) {
            return reply.map(drop);
        }
        // A run may end before its reply has left, so only its end counts.
        let began = Instant::now();
        while Listing::of(data, name).is_some_and(|listed| listed.key == self.key) {
            ensure!(began.elapsed() < TIMEOUT, "the run in process {} has not ended", self.process);
            tokio::time::sleep(POLL_INTERVAL).await;
        }
        Ok(())
    }
}

pub struct RunStatus {
    /// The run's latest `status` event.
    pub event: String,
    /// The same in words.
    pub lines: Vec<String>,
}

/// The parts of a `status` event that are put in words.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Summary {
    message: String,
    error: Option<String>,
    settings_problems: Vec<Problem>,
    figures: Vec<String>,
    credited: Option<String>,
    version: Option<String>,
}

impl Summary {
    fn details(self) -> Vec<String> {
        let mut details = Vec::from_iter(self.error);
        details.extend(self.settings_problems.iter().map(not_in_effect));
        if !self.figures.is_empty() {
            details.push(self.figures.join(" | "));
        }
        details.extend(self.credited.map(|name| format!("Credited: {name}")));
        details.extend(self.version.map(|version| format!("Version: {version}")));
        details
    }
}

/// For a reader who has no control to see it beside.
pub fn not_in_effect(Problem { key, line, message, .. }: &Problem) -> String {
    let place = Vec::from_iter(line.map(|line| format!("line {line}")).into_iter().chain(key.clone()));
    let place = if place.is_empty() { String::new() } else { format!(" ({})", place.join(", ")) };
    format!("A change of settings is not in effect{place}: {message}")
}

fn runs(data: &Path) -> Result<Vec<(String, Listing)>> {
    let runs = Listing::all(data);
    ensure!(!runs.is_empty(), "nothing is running for the data in {}", data.display());
    Ok(runs)
}

pub async fn statuses(shared: &Shared) -> Result<Vec<RunStatus>> {
    let mut statuses = Vec::new();
    for (name, run) in runs(&shared.data_folder()?)? {
        let event = run.call(Method::GET, "/run/status").await?;
        let summary: Summary = serde_json::from_str(&event)?;
        let mut lines = vec![format!("{}: {}", title(&name, &run), summary.message)];
        lines.extend(summary.details().iter().map(|detail| format!("  {detail}")));
        statuses.push(RunStatus { event, lines });
    }
    Ok(statuses)
}

/// Every run is told at once, so that one which is slow holds up no other.
pub async fn give(request: Request, done: &str, shared: &Shared) -> Result<()> {
    let data = shared.data_folder()?;
    let runs = runs(&data)?;
    let tell = async |(name, run): &(String, Listing)| {
        run.give(request, &data, name).await?;
        if !shared.json {
            console::print(format!("{}: {done}.", title(name, run)));
        }
        Ok(())
    };
    join_all(runs.iter().map(tell)).await.into_iter().collect()
}

fn title(name: &str, run: &Listing) -> String {
    let command = name.split('-').next().unwrap_or(name);
    format!("{command}, process {}", run.process)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_run_that_lacks_the_route_is_named_with_the_cure() {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        tokio::spawn(async { axum::serve(listener, axum::Router::new()).await });
        let run = Listing { port, key: "key".into(), process: 7, program: None };
        assert_eq!(
            run.post("/run/pause-for/3000ms").await.unwrap_err().to_string(),
            "the run in process 7 is of a release that cannot do that. Stop it, and start it with this one"
        );
    }
}
