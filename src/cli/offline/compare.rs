//! `bench` over every usable back end. Rounds are interleaved, so that a drifting clock favours none.

use std::time::Duration;

use anyhow::{Result, ensure};
use lendwatt::backend::NativeWork;
use lendwatt::backend::cards::Vitals;
use serde::Serialize;

use super::bench::{Subject, measure};
use super::paths::{Path, check, nice_only_parity, nice_parity, quantus_parity};
use super::{print, table};
use crate::arguments::Shared;

#[derive(Serialize)]
struct Row {
    workload: &'static str,
    #[serde(flatten)]
    path: Path,
    kernel: Option<&'static str>,
    rates: Vec<f64>,
    median: Option<f64>,
    /// The best rate less the worst, over the median.
    spread: Option<f64>,
    vitals: Option<Vitals>,
    /// Why the path has no figure.
    error: Option<String>,
}

pub async fn run(subjects: Vec<Subject>, time: Duration, rounds: u32, shared: &Shared) -> Result<()> {
    let (paths, mut rows) = (Path::all(&shared.choice())?, Vec::new());
    for subject in subjects {
        rows.extend(match subject {
            Subject::NiceDetailed(span) => compare(nice_parity(span), span, &paths, time, rounds).await,
            Subject::NiceOnly(field) => compare(nice_only_parity(&field), field, &paths, time, rounds).await,
            Subject::Quantus(span) => compare(quantus_parity()[0], span, &paths, time, rounds).await,
        });
    }
    let header = ["Workload", "Device", "Back end", "Kernel", "Median a second", "Spread", ""];
    print(shared, &serde_json::json!({ "results": rows }), &table(header, rows.iter().map(Row::cells)))?;
    ensure!(rows.iter().any(|row| row.median.is_some()), "nothing could be measured");
    Ok(())
}

async fn compare<W: NativeWork>(parity: W, work: W, paths: &[Path], time: Duration, rounds: u32) -> Vec<Row> {
    eprintln!("Checking {} against the reference.", W::NAME);
    let mut rows = Vec::new();
    for path in paths.iter().cloned() {
        let error = check(&parity, &path.choice).await.err().map(|error| error.to_string());
        rows.push(Row {
            workload: W::NAME,
            path,
            kernel: None,
            rates: vec![],
            median: None,
            spread: None,
            vitals: None,
            error,
        });
    }
    for round in 1..=rounds {
        eprintln!("Measuring {}: round {round} of {rounds}.", W::NAME);
        for row in rows.iter_mut().filter(|row| row.error.is_none()) {
            match measure(work.clone(), time, &row.path.choice).await {
                Ok(measured) => {
                    // Later rounds keep to the kernel that the first one chose.
                    row.path.choice.kernel = Some(measured.report.device.kernel.into());
                    row.kernel = Some(measured.report.device.kernel);
                    row.path.device = measured.report.device.identity.name;
                    row.vitals = measured.vitals.first().copied();
                    row.rates.push(measured.report.rate);
                }
                Err(error) => row.error = Some(error.to_string()),
            }
        }
    }
    rows.iter_mut().filter(|row| row.error.is_none()).for_each(Row::sum_up);
    rows
}

impl Row {
    fn sum_up(&mut self) {
        let mut rates = self.rates.clone();
        rates.sort_by(f64::total_cmp);
        let last = rates.len() - 1;
        let median = rates[last / 2].midpoint(rates[last.div_ceil(2)]);
        (self.median, self.spread) = (Some(median), Some((rates[last] - rates[0]) / median));
    }

    fn cells(&self) -> [String; 7] {
        [
            self.workload.into(),
            self.path.label(),
            self.path.backend.into(),
            self.kernel.unwrap_or_default().into(),
            self.median.map(|median| format!("{median:.3e}")).unwrap_or_default(),
            self.spread.map(|spread| format!("{:.1}%", spread * 100.0)).unwrap_or_default(),
            self.error.clone().or(self.vitals.map(|vitals| vitals.to_string())).unwrap_or_default(),
        ]
    }
}
