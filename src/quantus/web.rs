//! The tasks of Quantus mining. `www/quantus/rules.ts` names their options.

use crate::{Destination, Difficulty, Header, Hits, Nonce, ScanReport, Session, Span};
use lendwatt_client::Run;
use lendwatt_input::whole_number;

use lendwatt_browser::{Controls, Failure, Host, JsValue, Task, search_here, to_js};
use lendwatt_engine::Work;

pub async fn run(host: &Host, controls: &Controls) -> Result<JsValue, Failure> {
    match host.task {
        Task::Scan => scan(host, controls).await,
        Task::Bench => host.bench(controls, Span::for_bench()).await,
        _ => contribute(host, controls).await,
    }
}

async fn contribute(host: &Host, controls: &Controls) -> Result<JsValue, Failure> {
    let destination = match host.option("destination").as_deref() {
        Some("pool") => Destination::Captcha(host.client()),
        _ => Destination::Relay(host.client(), host.optional("terms", |json| serde_json::from_str(json))?),
    };
    let (engine, groups) = host.prepare()?;
    let (store, emit) = (&host.store, |event| host.report(event));
    let run = Run::new(&engine, controls.commands()).keeping_totals(store, "quantus");
    controls.steer(&run, Session::new(&run, &emit).mine(destination, groups)).await;
    Ok(JsValue::NULL)
}

async fn scan(host: &Host, controls: &Controls) -> Result<JsValue, Failure> {
    let header: Header = host.required("header", str::parse)?;
    let difficulty: Difficulty = host.required("difficulty", str::parse)?;
    let (nonce, count) = (host.required("nonce", Nonce::from_number)?, host.required("count", whole_number)?);
    let span = Span::for_scan(header, difficulty, nonce, count).map_err(Failure::bad_options)?;
    let range = [
        ("header", header.to_string()),
        ("nonce", nonce.to_string()),
        ("count", count.to_string()),
        ("difficulty", difficulty.into()),
    ];
    // Left to the end, a million hashes by the reference would keep the worker silent until it was taken for dead.
    let (backend, _, hits) =
        host.scan(controls, span, &range, |hits: &mut Hits, found| hits.catch_up(&span, found)).await?;
    Ok(to_js(&ScanReport { backend, hits: hits.ascending() }))
}

/// A CPU worker's whole job. `None` if the work is another workload's.
pub fn search_on_cpu(name: &str, work: &JsValue) -> Option<Result<JsValue, JsValue>> {
    (name == Span::NAME).then(|| search_here::<Span>(work.clone()))
}
