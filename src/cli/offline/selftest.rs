//! `selftest`: every kernel of every path, against the reference.

use anyhow::{Error, Result, ensure};
use lendwatt::backend::{Backend, Choice, NativeWork, cpu, kernels_named};
use lendwatt::engine::Slot;
use lendwatt::nice;
use serde::Serialize;

use super::paths::{Path, check, nice_only_parity, nice_parity, quantus_parity};
use super::{print, table};
use crate::arguments::Shared;

#[derive(Serialize)]
struct Row {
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

pub async fn run(shared: &Shared) -> Result<()> {
    let near = |base: u32| nice::Span::for_bench(Some(base.try_into()?), None).map(nice_parity);
    let spans = [50, 10].into_iter().map(near).collect::<Result<Vec<_>, String>>().map_err(Error::msg)?;
    let joined = nice_only_parity(&nice::only::Field::for_bench(None, None).map_err(Error::msg)?);
    let base_ten = nice::only::Field::for_bench(Some(spans[1].base()), None).map_err(Error::msg)?;
    let (fields, mut rows) = ([joined, base_ten], Vec::new());
    for path in Path::all(&shared.choice())? {
        eprintln!("Testing {} ({}).", path.label(), path.backend);
        rows.extend(test(&path, &spans).await);
        rows.extend(test(&path, &fields).await);
        rows.extend(test(&path, &quantus_parity()).await);
    }

    let has = |verdict| rows.iter().any(|row| row.result == verdict);
    let passed = has(Verdict::Passed) && !has(Verdict::Failed);
    let cells = rows.iter().map(|Row { workload, path, kernel, result, reason }| {
        let (kernel, reason) = (kernel.unwrap_or_default().into(), reason.clone().unwrap_or_default());
        [path.label(), path.backend.into(), workload.to_string(), kernel, format!("{result:?}"), reason]
    });
    let text = table(["Device", "Back end", "Workload", "Kernel", "Result", ""], cells);
    print(shared, &serde_json::json!({ "passed": passed, "results": rows }), &text)?;
    ensure!(passed, "the self-test did not pass");
    Ok(())
}

/// Each kernel does every case that it can be used for.
async fn test<W: NativeWork>(path: &Path, cases: &[W]) -> Vec<Row> {
    let row = |kernel, result, reason| Row { workload: W::NAME, path: path.clone(), kernel, result, reason };
    let kernels = match kernels(&path.choice, cases).await {
        Ok(kernels) => kernels,
        Err(why) => return vec![row(None, Verdict::Skipped, Some(why))],
    };
    let mut rows: Vec<Row> = Vec::new();
    for &kernel in kernels.iter().flatten() {
        if rows.iter().any(|row| row.kernel == Some(kernel)) {
            continue;
        }
        let choice = Choice { kernel: Some(kernel.into()), ..path.choice.clone() };
        let mut failure = None;
        for (case, _) in cases.iter().zip(&kernels).filter(|(_, offered)| offered.contains(&kernel)) {
            failure = failure.or(check(case, &choice).await.err().map(|error| error.to_string()));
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
async fn kernels<W: NativeWork>(choice: &Choice, cases: &[W]) -> Result<Vec<Vec<&'static str>>, String> {
    let names = match choice.tiers::<W>().iter().flatten().next() {
        Some(Slot::Gpu(ways)) => {
            let device = (ways[0].open)().await?;
            let offers = Vec::from_iter(cases.iter().map(|case| device.kernels(case.kind())));
            return match &offers[0] {
                Err(fault) if offers.iter().all(Result::is_err) => Err(fault.to_string()),
                _ => Ok(offers.into_iter().map(Result::unwrap_or_default).collect()),
            };
        }
        _ if choice.backend == Backend::Reference => vec!["reference"],
        _ => cpu::simd_levels().into_iter().map(|(name, _)| name).collect(),
    };
    Ok(vec![kernels_named(names, choice.kernel.as_deref())?; cases.len()])
}
