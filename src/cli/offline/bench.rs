//! `bench` for one workload, on whatever a run would use.

use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use lendwatt::backend::cards::{Inventory, Vitals};
use lendwatt::backend::{Choice, NativeWork};
use lendwatt::engine::{BenchReport, DeviceInUse};
use lendwatt::input::{bench_duration, whole_number};
use lendwatt::nice::Base;
use lendwatt::{nice, quantus};
use serde::Serialize;

use super::{alone, compare, print, with_engine};
use crate::arguments::{Shared, refuse};

const SENSOR_INTERVAL: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub struct Options {
    #[arg(value_enum, ignore_case = true)]
    workload: Option<BenchWorkload>,
    /// How long to measure, after warming up [default: 3, and 1 for each round of a comparison]
    #[arg(long, value_parser = bench_duration)]
    seconds: Option<Duration>,
    /// Compare every back end over this many rounds [default: 3, with no workload]
    #[arg(long, value_parser = |text: &str| super::within(text, 1..=100))]
    rounds: Option<u32>,
    /// For nice numbers [default: 50, and 58 for nice-only]
    #[arg(long)]
    base: Option<Base>,
    /// For nice numbers [default: a usual place in the base's range]
    #[arg(long, value_parser = whole_number::<u128>)]
    start: Option<u128>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum BenchWorkload {
    NiceDetailed,
    #[value(alias = "niceonly")]
    NiceOnly,
    Quantus,
}

/// What is searched over and over.
pub enum Subject {
    NiceDetailed(nice::Span),
    NiceOnly(nice::only::Field),
    Quantus(quantus::Span),
}

impl BenchWorkload {
    fn subject(self, base: Option<Base>, start: Option<u128>) -> Result<Subject, String> {
        Ok(match self {
            Self::NiceDetailed => Subject::NiceDetailed(nice::Span::for_bench(base, start)?),
            Self::NiceOnly => Subject::NiceOnly(nice::only::Field::for_bench(base, start)?),
            Self::Quantus => Subject::Quantus(quantus::Span::for_bench()),
        })
    }
}

#[derive(Serialize)]
pub struct Measurement {
    #[serde(flatten)]
    pub report: BenchReport,
    /// Of each card that tells, as the measuring ended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub vitals: Vec<Vitals>,
}

pub async fn run(Options { workload, seconds, rounds, base, start }: Options, shared: &Shared) -> Result<()> {
    if workload == Some(BenchWorkload::Quantus) && (base.is_some() || start.is_some()) {
        refuse("quantus takes no --base or --start");
    }
    let subject = |workload: BenchWorkload| workload.subject(base, start).unwrap_or_else(|why| refuse(why));
    if let (Some(workload), None) = (workload, rounds) {
        return report(subject(workload), seconds.unwrap_or(Duration::from_secs(3)), shared.choice(), shared)
            .await;
    }
    let wanted = BenchWorkload::value_variants().iter().filter(|&&it| workload.is_none_or(|only| only == it));
    let time = seconds.unwrap_or(Duration::from_secs(1));
    compare::run(wanted.copied().map(subject).collect(), time, rounds.unwrap_or(3), shared).await
}

/// What upstream's benchmark flags run.
#[cfg(feature = "server")]
pub async fn bench_one(
    workload: BenchWorkload,
    time: Duration,
    choice: Choice,
    shared: &Shared,
) -> Result<()> {
    report(workload.subject(None, None).map_err(anyhow::Error::msg)?, time, choice, shared).await
}

async fn report(subject: Subject, time: Duration, choice: Choice, shared: &Shared) -> Result<()> {
    let (choice, in_base) = (alone(choice), |base| format!("numbers a second in base {base}"));
    let (unit, measurement) = match subject {
        Subject::NiceDetailed(span) => (in_base(span.base()), measure(span, time, &choice).await?),
        Subject::NiceOnly(field) => (in_base(field.base()), measure(field, time, &choice).await?),
        Subject::Quantus(span) => ("hashes a second".into(), measure(span, time, &choice).await?),
    };
    let BenchReport { device: DeviceInUse { identity, kernel }, rate } = &measurement.report;
    let mut lines = vec![format!("{rate:.3e} {unit} on {} ({}, {kernel})", identity.name, identity.backend)];
    lines.extend(measurement.vitals.iter().map(Vitals::to_string));
    print(shared, &measurement, &lines.join("\n"))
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
        report = with_engine(choice, async |engine, tiers| engine.bench(tiers, work, time).await) => report?,
        never = watch => never,
    };
    Ok(Measurement { report, vitals })
}
