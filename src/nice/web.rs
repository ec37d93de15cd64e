//! The tasks of the nice numbers search. `www/nice/rules.ts` names their options.

use lendwatt_devices::gpu::GpuWork;
use lendwatt_client::Run;
use lendwatt_input::whole_number;
use crate::{Api, Base, Plan, ScanReport, Search, Session, Span, only};

use lendwatt_browser::Controls;
use lendwatt_browser::Host;
use lendwatt_browser::Failure;
use lendwatt_browser::to_json;

/// Browsers speak only HTTP/1 to an `http://` server, over six connections. Hanging results must not take all.
const MAX_SENDING_OVER_HTTP_1: usize = 4;

pub async fn run(host: &Host, controls: &Controls) -> Result<String, Failure> {
    let is_nice_only = host.option("mode").as_deref() == Some("niceonly");
    match host.task().as_str() {
        "scan" => scan(host, controls, is_nice_only).await,
        "bench" => bench(host, controls, is_nice_only).await,
        _ if is_nice_only => contribute::<only::Field>(host, controls).await,
        _ => contribute::<Span>(host, controls).await,
    }
}

async fn contribute<W: Search + GpuWork>(host: &Host, controls: &Controls) -> Result<String, Failure> {
    let api = Api {
        client: host.client(),
        username: host.option("username").unwrap_or_default(),
        client_version: concat!("lendwatt-", env!("CARGO_PKG_VERSION"), "-wasm").into(),
    };
    let max_sending = api.client.root.starts_with("http:").then_some(MAX_SENDING_OVER_HTTP_1);
    let (engine, tiers) = host.prepare::<W>()?;
    let (store, emit) = (host.store(), |event| host.report(event));
    let run = Run::new(&engine, controls.commands());
    let session = Session::new(&run, api, &store, &emit).with_plan(Plan { max_sending, ..Plan::default() });
    controls.pace(&engine, session.search(tiers)).await;
    Ok(to_json(&()))
}

async fn scan(host: &Host, controls: &Controls, is_nice_only: bool) -> Result<String, Failure> {
    let base: Base = host.required("base", str::parse)?;
    let (start, size): (u128, u128) =
        (host.required("start", whole_number)?, host.required("size", whole_number)?);
    let range = [("base", base.to_string()), ("start", start.to_string()), ("size", size.to_string())];
    let report = if is_nice_only {
        let field = only::Field::new(base, start, size).map_err(Failure::BadOptions)?;
        let (backend, finds, ()) = host.scan(controls, field, &range, |(), _| {}).await?;
        ScanReport::nice_only(backend, &finds.listed)
    } else {
        let span = Span::new(base, start, size).map_err(Failure::BadOptions)?;
        let (backend, tally, ()) = host.scan(controls, span, &range, |(), _| {}).await?;
        ScanReport::new(backend, base, &tally)
    };
    Ok(to_json(&report))
}

async fn bench(host: &Host, controls: &Controls, is_nice_only: bool) -> Result<String, Failure> {
    let (base, start) = (host.optional("base", str::parse)?, host.optional("start", whole_number)?);
    if is_nice_only {
        host.bench(controls, only::Field::for_bench(base, start).map_err(Failure::BadOptions)?).await
    } else {
        host.bench(controls, Span::for_bench(base, start).map_err(Failure::BadOptions)?).await
    }
}
