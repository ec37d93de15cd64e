//! `selftest`: every kernel of every path, against the reference.

use anyhow::{Result, ensure};
use lendwatt_devices::{Backend, Choice, NativeWork, cpu, kernels_named};
use lendwatt_engine::{DeviceSlot, Fault};
use serde::Serialize;

use crate::Measurable;
use crate::parity::Parity;
use crate::paths::Path;
use lendwatt_console::{print_report, table};

#[derive(Serialize)]
pub struct Row {
    workload: &'static str,
    #[serde(flatten)]
    path: Path,
    /// `None` if the path could not be opened.
    kernel: Option<&'static str>,
    result: Verdict,
    reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Passed,
    Failed,
    Skipped,
}

pub async fn rows<W: NativeWork>(measurable: &Measurable<W>, paths: &[Path]) -> Result<Vec<Row>> {
    let cases = Vec::from_iter((measurable.parity_cases)(&measurable.work)?.into_iter().map(Parity::new));
    let mut rows = Vec::new();
    for path in paths {
        tracing::info!("Testing {} on {} ({}).", W::NAME, path.label(), path.backend);
        rows.extend(test(path, &cases).await);
    }
    Ok(rows)
}

pub fn conclude(rows: &[Row]) -> Result<()> {
    let has = |verdict| rows.iter().any(|row| row.result == verdict);
    let passed = has(Verdict::Passed) && !has(Verdict::Failed);
    let cells = rows.iter().map(|Row { workload, path, kernel, result, reason }| {
        let (kernel, reason) = (kernel.unwrap_or_default().into(), reason.clone().unwrap_or_default());
        [workload.to_string(), path.label(), path.backend.into(), kernel, format!("{result:?}"), reason]
    });
    let text = table(["Workload", "Device", "Back end", "Kernel", "Result", ""], cells);
    print_report(&serde_json::json!({ "passed": passed, "results": rows }), &text)?;
    ensure!(passed, "the self-test did not pass");
    Ok(())
}

/// Each kernel does every case that it can be used for.
async fn test<W: NativeWork>(path: &Path, cases: &[Parity<W>]) -> Vec<Row> {
    let row = |kernel, result, reason| Row { workload: W::NAME, path: path.clone(), kernel, result, reason };
    let kernels = match kernels(&path.choice, cases).await {
        Ok(kernels) => kernels,
        Err(why) => return vec![row(None, Verdict::Skipped, Some(why.to_string()))],
    };
    let mut rows: Vec<Row> = Vec::new();
    for &kernel in kernels.iter().flatten() {
        if rows.iter().any(|row| row.kernel == Some(kernel)) {
            continue;
        }
        let choice = Choice { kernel: Some(kernel.into()), ..path.choice.clone() };
        let mut failure = None;
        for (case, _) in cases.iter().zip(&kernels).filter(|(_, offered)| offered.contains(&kernel)) {
            failure = failure.or(case.check(choice.groups()).await.err().map(|error| error.to_string()));
        }
        rows.push(row(
            Some(kernel),
            if failure.is_some() { Verdict::Failed } else { Verdict::Passed },
            failure,
        ));
    }
    rows
}

/// What the path offers for each case.
async fn kernels<W: NativeWork>(
    choice: &Choice,
    cases: &[Parity<W>],
) -> Result<Vec<Vec<&'static str>>, Fault> {
    let names = match choice.groups::<W>().iter().flatten().next() {
        Some(DeviceSlot::Gpu(openers)) => {
            let device = (openers[0].open)().await?;
            let offers = Vec::from_iter(cases.iter().map(|case| device.kernels(case.work.kind())));
            return match &offers[0] {
                Err(fault) if offers.iter().all(Result::is_err) => Err(fault.clone()),
                _ => Ok(offers.into_iter().map(Result::unwrap_or_default).collect()),
            };
        }
        _ if choice.backend == Backend::Reference => vec!["reference"],
        _ => cpu::simd_levels().into_iter().map(|(name, _)| name).collect(),
    };
    Ok(vec![kernels_named(names, choice.kernel.as_deref())?; cases.len()])
}
