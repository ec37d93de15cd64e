//! The calling side: `status`, `pause`, `resume` and `stop`.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use lendwatt_client::native::tls;
use reqwest::{Method, StatusCode};
use serde_json::Value;

use crate::{Listing, Order};
use lendwatt_console as console;
use lendwatt_settings::Shared;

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
}

fn runs(data: &Path) -> Result<Vec<(String, Listing)>> {
    let runs = Listing::all(data);
    ensure!(!runs.is_empty(), "nothing is running for the data in {}", data.display());
    Ok(runs)
}

/// Each run's latest event, and the same in words.
pub async fn statuses(shared: &Shared) -> Result<Vec<(String, Vec<String>)>> {
    let mut statuses = Vec::new();
    for (name, run) in runs(&shared.data_folder()?)? {
        let line = run.call(Method::GET, "/run/status").await?;
        let status: Value = line.parse()?;
        let text = |key: &str| status[key].as_str().unwrap_or_default();
        let figures =
            Vec::from_iter(status["figures"].as_array().into_iter().flatten().filter_map(Value::as_str));
        let credit = status["credited"].as_str().map(|name| format!("Credited: {name}"));
        let details = [figures.join(" | ")].into_iter().chain(credit).filter(|it| !it.is_empty());
        let heading = format!("{}, process {}: {}", command_of(&name), run.process, text("message"));
        statuses.push((line, [heading].into_iter().chain(details.map(|it| format!("  {it}"))).collect()));
    }
    Ok(statuses)
}

/// Every run is told, even if one does not answer. After `Leave`, it returns once they have ended.
pub async fn give(order: Order, done: &str, shared: &Shared) -> Result<()> {
    let (data, mut outcome) = (shared.data_folder()?, Ok(()));
    let path = format!("/run/{}", serde_json::to_value(order)?.as_str().unwrap_or_default());
    for (name, run) in runs(&data)? {
        let tell = async {
            let (told, began) = (run.post(&path).await, Instant::now());
            while order == Order::Leave && Listing::of(&data, &name).is_some() {
                ensure!(began.elapsed() < TIMEOUT, "the run in process {} has not ended", run.process);
                tokio::time::sleep(POLL_INTERVAL).await;
            }
            // A run may end before its reply has left.
            if order == Order::Leave { Ok(()) } else { told.map(drop) }
        };
        match tell.await {
            Ok(()) if shared.json => {}
            Ok(()) => console::print(format!("{}, process {}: {done}.", command_of(&name), run.process)),
            Err(why) => outcome = Err(why),
        }
    }
    outcome
}

fn command_of(name: &str) -> &str {
    name.split('-').next().unwrap_or(name)
}
