//! `bench` over every usable back end. Rounds are interleaved, so that a drifting clock favours none.

use std::time::Duration;

use anyhow::{Result, ensure};
use lendwatt_engine::SensorReadings;
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::Measurable;
use crate::measure::{measure, redone_in_words};
use crate::parity::Parity;
use crate::paths::Path;
use lendwatt_console::{print_report, table};
use lendwatt_devices::NativeWork;

#[derive(Serialize)]
pub struct Row {
    workload: &'static str,
    #[serde(flatten)]
    path: Path,
    kernel: Option<&'static str>,
    #[serde(flatten)]
    rates: Rates,
    vitals: Option<SensorReadings>,
    /// Batches, in all the rounds.
    redone: u64,
    /// Why the path has no rates.
    error: Option<String>,
}

/// One for each round.
#[derive(Default)]
struct Rates(Vec<f64>);

impl Rates {
    /// The median, and the spread: the best rate less the worst, over the median.
    fn summary(&self) -> Option<(f64, f64)> {
        let (mut rates, last) = (self.0.clone(), self.0.len().checked_sub(1)?);
        rates.sort_by(f64::total_cmp);
        let median = rates[last / 2].midpoint(rates[last.div_ceil(2)]);
        Some((median, (rates[last] - rates[0]) / median))
    }
}

impl Serialize for Rates {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (median, spread) = self.summary().unzip();
        json!({ "rates": self.0, "median": median, "spread": spread }).serialize(serializer)
    }
}

pub async fn rows<W: NativeWork>(
    measurable: &Measurable<W>,
    paths: &[Path],
    time: Duration,
    rounds: u32,
) -> Result<Vec<Row>> {
    tracing::info!("Checking {} against the reference.", W::NAME);
    let Measurable { work, parity_cases, .. } = measurable;
    let parity = Parity::new(parity_cases(work)?.remove(0));
    let mut rows = Vec::new();
    for path in paths.iter().cloned() {
        let error = parity.check(path.choice.groups()).await.err().map(|error| error.to_string());
        rows.push(Row {
            workload: W::NAME,
            path,
            kernel: None,
            rates: Rates::default(),
            vitals: None,
            redone: 0,
            error,
        });
    }
    for round in 1..=rounds {
        tracing::info!("Measuring {}: round {round} of {rounds}.", W::NAME);
        for row in rows.iter_mut().filter(|row| row.error.is_none()) {
            match measure(work.clone(), time, &row.path.choice).await {
                Ok(measured) => {
                    // Later rounds keep to the kernel that the first one chose.
                    row.path.choice.kernel = Some(measured.report.device.kernel.into());
                    row.kernel = Some(measured.report.device.kernel);
                    row.path.device = measured.report.device.identity.name;
                    row.vitals = measured.vitals.first().copied();
                    row.redone += measured.redone;
                    row.rates.0.push(measured.report.rate);
                }
                Err(error) => (row.rates, row.error) = (Rates::default(), Some(error.to_string())),
            }
        }
    }
    Ok(rows)
}

pub fn conclude(rows: &[Row]) -> Result<()> {
    let header = ["Workload", "Device", "Back end", "Kernel", "Median a second", "Spread", ""];
    print_report(&json!({ "results": rows }), &table(header, rows.iter().map(Row::cells)))?;
    ensure!(rows.iter().any(|row| row.error.is_none()), "nothing could be measured");
    Ok(())
}

impl Row {
    fn cells(&self) -> [String; 7] {
        let (median, spread) = self.rates.summary().unzip();
        let notes = self.vitals.iter().map(SensorReadings::to_string).chain(redone_in_words(self.redone));
        [
            self.workload.into(),
            self.path.label(),
            self.path.backend.into(),
            self.kernel.unwrap_or_default().into(),
            median.map(|median| format!("{median:.3e}")).unwrap_or_default(),
            spread.map(|spread| format!("{:.1}%", spread * 100.0)).unwrap_or_default(),
            self.error.clone().unwrap_or_else(|| Vec::from_iter(notes).join(". ")),
        ]
    }
}
