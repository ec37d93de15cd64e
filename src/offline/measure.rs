//! The rate of one workload, on whatever a run would use.

use std::time::Duration;

use anyhow::Result;
use lendwatt_devices::cards::Inventory;
use lendwatt_devices::{Choice, NativeWork};
use lendwatt_engine::{BenchReport, DeviceInUse, SensorReadings};
use serde::Serialize;

use crate::{Measurable, alone, new_engine};
use lendwatt_console::print_report;

const SENSOR_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Serialize)]
pub struct Measurement {
    #[serde(flatten)]
    pub report: BenchReport,
    /// Of each card that tells, as the measuring ended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub vitals: Vec<SensorReadings>,
    /// Batches that an exact kernel did again, with those of the warm-up.
    pub redone: u64,
}

pub async fn report<W: NativeWork>(measurable: &Measurable<W>, time: Duration, choice: Choice) -> Result<()> {
    let Measurable { work, unit, .. } = measurable;
    let measurement = measure(work.clone(), time, &alone(choice)).await?;
    let BenchReport { device: DeviceInUse { identity, kernel }, rate } = &measurement.report;
    let mut lines = vec![format!("{rate:.3e} {unit} on {} ({}, {kernel})", identity.name, identity.backend)];
    lines.extend(measurement.vitals.iter().map(SensorReadings::to_string));
    lines.extend(redone_in_words(measurement.redone));
    print_report(&measurement, &lines.join("\n"))
}

pub(crate) fn redone_in_words(batches: u64) -> Option<String> {
    (batches > 0).then(|| format!("Batches redone by the exact kernel: {batches}"))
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
    let engine = new_engine();
    let report = tokio::select! {
        report = engine.bench(choice.groups(), work, time) => report?,
        never = watch => never,
    };
    let redone = engine.read(|state| state.devices.redone_batches());
    Ok(Measurement { report, vitals, redone })
}
