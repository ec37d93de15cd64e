//! The tasks of the nice numbers search. `www/package/workloads/nice.ts` names their options.

use lendwatt::backend::gpu::GpuWork;
use lendwatt::engine::Run;
use lendwatt::input::whole_number;
use lendwatt::nice::{Api, ScanReport, Search, Session, Span, only};

use crate::controls::Controls;
use crate::host::Host;
use crate::task::Failure;
use crate::to_json;

fn is_nice_only(host: &Host) -> bool {
    host.option("mode").as_deref() == Some("niceonly")
}

pub async fn contribute(host: &Host, controls: &Controls) -> Result<(), Failure> {
    if is_nice_only(host) {
        search::<only::Field>(host, controls, "nice-only").await
    } else {
        search::<Span>(host, controls, "nice").await
    }
}

async fn search<W: Search + GpuWork>(host: &Host, controls: &Controls, totals: &str) -> Result<(), Failure> {
    let api = Api {
        client: host.client(),
        username: host.option("username").unwrap_or_default(),
        client_version: concat!("lendwatt-", env!("CARGO_PKG_VERSION"), "-wasm").into(),
    };
    let (engine, tiers) = host.prepare::<W>()?;
    let (store, emit) = (host.store(), |event| host.report(event));
    let run = Run::new(&engine, controls.commands()).keeping_totals(&store, totals);
    controls.pace(&engine, Session::new(&run, api, &store, &emit).search(tiers)).await;
    Ok(())
}

pub async fn scan(host: &Host) -> Result<String, Failure> {
    let base = host.required("base", str::parse)?;
    let (start, size) = (host.required("start", whole_number)?, host.required("size", whole_number)?);
    let report = if is_nice_only(host) {
        let (backend, finds) =
            host.scan(only::Field::new(base, start, size).map_err(Failure::BadOptions)?).await?;
        ScanReport::nice_only(backend, &finds.listed)
    } else {
        let (backend, tally) = host.scan(Span::new(base, start, size).map_err(Failure::BadOptions)?).await?;
        ScanReport::new(backend, base, &tally)
    };
    Ok(to_json(&report))
}

pub async fn bench(host: &Host) -> Result<String, Failure> {
    let (base, start) = (host.optional("base", str::parse)?, host.optional("start", whole_number)?);
    if is_nice_only(host) {
        host.bench(only::Field::for_bench(base, start).map_err(Failure::BadOptions)?).await
    } else {
        host.bench(Span::for_bench(base, start).map_err(Failure::BadOptions)?).await
    }
}
