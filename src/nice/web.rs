//! The tasks of the nice numbers search. `www/nice/rules.ts` names their options.

use crate::cut::{Cut, NiceOnlyField};
use crate::{Api, Base, Plan, ScanReport, Search, Session, Span, midout, only};
use lendwatt_client::Run;
use lendwatt_devices::gpu::GpuWork;
use lendwatt_input::whole_number;

use lendwatt_browser::{Controls, Failure, Host, JsValue, Task, search_here, to_js};
use lendwatt_engine::Work;

/// Browsers speak only HTTP/1 to an `http://` server, over six connections. Hanging results must not take all.
const MAX_SENDING_OVER_HTTP_1: usize = 4;

pub async fn run(host: &Host, controls: &Controls) -> Result<JsValue, Failure> {
    let is_nice_only = host.option("mode").as_deref() == Some("niceonly");
    match host.task {
        Task::Scan if host.option("mode").as_deref() == Some("midout") => {
            midout::web::scan(host, controls).await
        }
        Task::Scan => scan(host, controls, is_nice_only).await,
        Task::Bench => bench(host, controls).await,
        _ if is_nice_only => contribute::<NiceOnlyField>(host, controls).await,
        _ => contribute::<Span>(host, controls).await,
    }
}

async fn contribute<W: Search + GpuWork>(host: &Host, controls: &Controls) -> Result<JsValue, Failure> {
    let api = Api {
        client: host.client(),
        username: host.option("username").unwrap_or_default(),
        client_version: concat!("lendwatt-", env!("CARGO_PKG_VERSION"), "-wasm").into(),
    };
    let max_sending = api.client.root.starts_with("http:").then_some(MAX_SENDING_OVER_HTTP_1);
    let (engine, groups) = host.prepare::<W>()?;
    let (store, emit) = (&host.store, |event| host.report(event));
    let run = Run::new(&engine, controls.commands());
    let session = Session::new(&run, api, store, &emit).with_plan(Plan { max_sending, ..Plan::default() });
    controls.steer(&run, session.search(groups)).await;
    Ok(JsValue::NULL)
}

async fn scan(host: &Host, controls: &Controls, is_nice_only: bool) -> Result<JsValue, Failure> {
    let base: Base = host.required("base", str::parse)?;
    let (start, size): (u128, u128) =
        (host.required("start", whole_number)?, host.required("size", whole_number)?);
    let range = [("base", base.to_string()), ("start", start.to_string()), ("size", size.to_string())];
    let report = if is_nice_only {
        let field = NiceOnlyField::field(base, start, size).map_err(Failure::bad_options)?;
        let (backend, finds, ()) = host.scan(controls, field, &range, |(), _| {}).await?;
        ScanReport::nice_only(backend, NiceOnlyField::listed(&finds))
    } else {
        let span = Span::new(base, start, size).map_err(Failure::bad_options)?;
        let (backend, tally, ()) = host.scan(controls, span, &range, |(), _| {}).await?;
        ScanReport::new(backend, base, &tally)
    };
    Ok(to_js(&report))
}

async fn bench(host: &Host, controls: &Controls) -> Result<JsValue, Failure> {
    let (base, start) = (host.optional("base", str::parse)?, host.optional("start", whole_number)?);
    let field = match host.option("mode").as_deref() {
        Some("niceonly") => {
            Cut::Consecutive(only::Field::for_bench(base, start).map_err(Failure::bad_options)?)
        }
        Some("midout") => {
            let seed = Host::new_seed()?;
            Cut::MidOut(midout::Field::for_bench(base, start, seed).map_err(Failure::bad_options)?)
        }
        _ => return host.bench(controls, Span::for_bench(base, start).map_err(Failure::bad_options)?).await,
    };
    host.bench::<NiceOnlyField>(controls, field).await
}

/// A CPU worker's whole job. `None` if the work is another workload's.
pub fn search_on_cpu(name: &str, work: &JsValue) -> Option<Result<JsValue, JsValue>> {
    match name {
        Span::NAME => Some(search_here::<Span>(work.clone())),
        NiceOnlyField::NAME => Some(search_here::<NiceOnlyField>(work.clone())),
        _ => None,
    }
}
