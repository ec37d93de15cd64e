//! The tasks of the nice numbers search. `www/package/workloads/nice.ts` names their options.

use lendwatt::engine::{Run, Work};
use lendwatt::input::whole_number;
use lendwatt::nice::{Api, ScanReport, Session, Span};

use crate::controls::Controls;
use crate::host::Host;
use crate::task::Failure;
use crate::to_json;

pub const NAME: &str = Span::NAME;

pub async fn contribute(host: &Host, controls: &Controls) -> Result<(), Failure> {
    let api = Api {
        client: host.client(),
        username: host.option("username").unwrap_or_default(),
        client_version: concat!("lendwatt-", env!("CARGO_PKG_VERSION"), "-wasm").into(),
    };
    let (engine, tiers) = host.prepare()?;
    let (store, emit) = (host.store(), |event| host.report(event));
    let run = Run::new(&engine, controls.commands()).keeping_totals(&store, "nice");
    controls.pace(&engine, <Session>::new(&run, api, &store, &emit).search(tiers)).await;
    Ok(())
}

pub async fn scan(host: &Host) -> Result<String, Failure> {
    let (start, size) = (host.required("start", whole_number)?, host.required("size", whole_number)?);
    let span = Span::new(host.required("base", str::parse)?, start, size).map_err(Failure::BadOptions)?;
    let (backend, tally) = host.scan(span).await?;
    Ok(to_json(&ScanReport::new(backend, span.base(), &tally)))
}

pub async fn bench(host: &Host) -> Result<String, Failure> {
    let span = Span::for_bench(host.optional("base", str::parse)?, host.optional("start", whole_number)?);
    host.bench(span.map_err(Failure::BadOptions)?).await
}
