//! `scan` in a browser. It searches a nice-only field, so that the wasm needs no engine for mid-out alone.

use lendwatt_browser::{Controls, Failure, Host, JsValue, to_js};
use lendwatt_input::whole_number;
use serde::Serialize;

use super::{Field, Scheme, Shape};
use crate::Base;
use crate::cut::NiceOnlyField;
use crate::report::NearMiss;

/// Its other half is `MidoutScanResult` in `www/nice/types.ts`.
#[derive(Serialize)]
struct Report {
    backend: &'static str,
    shape: Shape,
    survivors: u64,
    checked: u64,
    checksum: u32,
    numbers: Vec<NearMiss>,
}

pub async fn scan(host: &Host, controls: &Controls) -> Result<JsValue, Failure> {
    let base: Base = host.required("base", str::parse)?;
    let slice: u64 = host.required("slice", whole_number)?;
    let count: u64 = host.optional("count", whole_number)?.unwrap_or(1);
    let scheme = match host.optional("shape", str::parse::<Shape>)? {
        Some(shape) => Scheme::new(base, shape),
        None => Scheme::usual(base),
    };
    let field =
        scheme.and_then(|scheme| Field::of_slices(scheme, slice, count)).map_err(Failure::bad_options)?;
    let shape = field.shape();

    let range = [("base", base.to_string()), ("slice", slice.to_string()), ("count", count.to_string())];
    let (backend, findings, ()) =
        host.scan(controls, NiceOnlyField::MidOut(field), &range, |(), _| {}).await?;
    let findings = findings.midout();
    let total = findings.total();
    Ok(to_js(&Report {
        backend,
        shape,
        survivors: total.survivors,
        checked: total.checked,
        checksum: total.checksum,
        numbers: findings.listed.iter().map(NearMiss::from).collect(),
    }))
}
