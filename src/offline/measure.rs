//! The rate of one workload, on whatever a run would use.

use std::time::Duration;

use anyhow::Result;
use lendwatt_devices::cards::Inventory;
use lendwatt_devices::{Choice, NativeWork};
use lendwatt_engine::{BenchReport, DeviceInUse, SensorReadings};
use serde::Serialize;

use crate::{Measurable, alone, with_engine};
use lendwatt_console::print_report;

const SENSOR_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Serialize)]
pub struct Measurement {
    #[serde(flatten)]
    pub report: BenchReport,
    /// Of each card that tells, as the measuring ended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub vitals: Vec<SensorReadings>,
}

pub async fn report<W: NativeWork>(measurable: &Measurable<W>, time: Duration, choice: Choice) -> Result<()> {
    let Measurable { work, unit, .. } = measurable;
    let measurement = measure(work.clone(), time, &alone(choice)).await?;
    let BenchReport { device: DeviceInUse { identity, kernel }, rate } = &measurement.report;
    let mut lines = vec![format!("{rate:.3e} {unit} on {} ({}, {kernel})", identity.name, identity.backend)];
    lines.extend(measurement.vitals.iter().map(SensorReadings::to_string));
    print_report(&measurement, &lines.join("\n"))
}

pub async fn measure(work: impl NativeWork, time: Duration, choice: &Choice) -> Result<Measurement> {
    let groups = choice.wants_gpus().then(|| choice.cards(Inventory::of_this_machine()).ok()).flatten();
    let cards = groups.into_iter().flatten().next().unwrap_or_default();
    let mut vitals = Vec::new();
    let watch = async {
        loop {
            vitals = cards.iter().filter_map(|card| card.vitals()).collect();
            tokio::time::sleep(SENSOR_INTERVAL).await;
        }
    };
    let report = tokio::select! {
        report = with_engine(choice, async |engine, groups| engine.bench(groups, work, time).await) => report?,
        never = watch => never,
    };
    Ok(Measurement { report, vitals })
}
