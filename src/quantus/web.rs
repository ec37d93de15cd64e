//! The tasks of Quantus mining. `www/quantus/rules.ts` names their options.

use lendwatt_client::Run;
use lendwatt_input::whole_number;
use crate::{Destination, Difficulty, Header, Hits, Nonce, ScanReport, Session, Span};

use lendwatt_browser::Controls;
use lendwatt_browser::Host;
use lendwatt_browser::Failure;
use lendwatt_browser::{from_json, to_json};

pub async fn run(host: &Host, controls: &Controls) -> Result<String, Failure> {
    match host.task().as_str() {
        "scan" => scan(host, controls).await,
        "bench" => host.bench(controls, Span::for_bench()).await,
        _ => contribute(host, controls).await,
    }
}

async fn contribute(host: &Host, controls: &Controls) -> Result<String, Failure> {
    let destination = match host.option("destination").as_deref() {
        Some("pool") => Destination::Captcha(host.client()),
        _ => Destination::Relay(host.client(), host.optional("terms", from_json)?),
    };
    let (engine, tiers) = host.prepare()?;
    let (store, emit) = (host.store(), |event| host.report(event));
    let run = Run::new(&engine, controls.commands()).keeping_totals(&store, "quantus");
    controls.pace(&engine, Session::new(&run, &emit).mine(destination, tiers)).await;
    Ok(to_json(&()))
}

async fn scan(host: &Host, controls: &Controls) -> Result<String, Failure> {
    let header: Header = host.required("header", str::parse)?;
    let difficulty: Difficulty = host.required("difficulty", str::parse)?;
    let (nonce, count) = (host.required("nonce", Nonce::from_number)?, host.required("count", whole_number)?);
    let span = Span::for_scan(header, difficulty, nonce, count).map_err(Failure::BadOptions)?;
    let range = [
        ("header", header.to_string()),
        ("nonce", nonce.to_string()),
        ("count", count.to_string()),
        ("difficulty", difficulty.into()),
    ];
    // Left to the end, a million hashes by the reference would keep the worker silent until it was taken for dead.
    let (backend, _, hits) =
        host.scan(controls, span, &range, |hits: &mut Hits, haul| hits.catch_up(&span, haul)).await?;
    Ok(to_json(&ScanReport { backend, hits: hits.ascending() }))
}
