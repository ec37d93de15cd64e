//! `bench` and `selftest`, over workloads of any type.

use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use lendwatt_devices::NativeWork;
use lendwatt_input::{bench_duration, whole_number, whole_number_within};

use crate::paths::Path;
use crate::{Measurable, compare, measure, selftest};
use lendwatt_console::refusal;
use lendwatt_settings::Shared;

/// A workload, or one of its modes, as `bench` and `selftest` know it.
pub struct Benchmark {
    /// The first is the one that help shows.
    pub names: &'static [&'static str],
    pub work: fn(&Place) -> Result<Box<dyn AnyMeasurable>>,
}

/// Where to measure, for a workload whose rate depends on that.
#[derive(Default, PartialEq, clap::Args)]
pub struct Place {
    /// For nice numbers [default: 50; 58 for nice-only; 64 for mid-out]
    #[arg(long, value_parser = whole_number::<u32>)]
    pub base: Option<u32>,
    /// For nice numbers [default: a usual place in the base's range]
    #[arg(long, value_parser = whole_number::<u128>)]
    pub start: Option<u128>,
}

#[derive(clap::Args)]
pub struct BenchOptions {
    #[command(flatten)]
    place: Place,
    /// How long to measure, after warming up [default: 3, and 1 for each round of a comparison]
    #[arg(long, value_parser = bench_duration)]
    seconds: Option<Duration>,
    /// Compare every back end over this many rounds [default: 3, with no workload]
    #[arg(long, value_parser = |text: &str| whole_number_within(text, 1..=100u32))]
    rounds: Option<u32>,
}

/// A [`Measurable`] with its type forgotten, so that one list can hold them all.
#[async_trait(?Send)]
pub trait AnyMeasurable {
    async fn report(&self, time: Duration, shared: &Shared) -> Result<()>;
    async fn compare(&self, paths: &[Path], time: Duration, rounds: u32) -> Result<Vec<compare::Row>>;
    async fn test(&self, paths: &[Path]) -> Result<Vec<selftest::Row>>;
}

#[async_trait(?Send)]
impl<W: NativeWork> AnyMeasurable for Measurable<W> {
    async fn report(&self, time: Duration, shared: &Shared) -> Result<()> {
        measure::report(self, time, shared.choice()).await
    }

    async fn compare(&self, paths: &[Path], time: Duration, rounds: u32) -> Result<Vec<compare::Row>> {
        compare::rows(self, paths, time, rounds).await
    }

    async fn test(&self, paths: &[Path]) -> Result<Vec<selftest::Row>> {
        selftest::rows(self, paths).await
    }
}

/// A workload that the place does not suit is left out, unless that leaves none.
fn works<'a>(
    benchmarks: impl Iterator<Item = &'a Benchmark>,
    place: &Place,
) -> Result<Vec<Box<dyn AnyMeasurable>>> {
    let (mut works, mut reasons) = (Vec::new(), Vec::new());
    for Benchmark { names, work } in benchmarks {
        match work(place) {
            Ok(work) => works.push(work),
            Err(why) => reasons.push(format!("{} is not measured: {why}.", names[0])),
        }
    }
    if works.is_empty() {
        return Err(refusal(reasons.join("\n")));
    }
    reasons.iter().for_each(|reason| tracing::warn!("{reason}"));
    Ok(works)
}

/// A workload that was named gets one figure, unless rounds are asked for.
pub async fn bench(
    all: &[&Benchmark],
    named: Option<&str>,
    options: BenchOptions,
    shared: &Shared,
) -> Result<()> {
    let BenchOptions { place, seconds, rounds } = options;
    let is_wanted = |it: &&Benchmark| named.is_none_or(|name| it.names.contains(&&*name.to_lowercase()));
    let works = works(all.iter().copied().filter(is_wanted), &place)?;
    if let ([work], Some(_), None) = (&works[..], named, rounds) {
        return work.report(seconds.unwrap_or(Duration::from_secs(3)), shared).await;
    }
    let (paths, mut rows) = (Path::all(&shared.choice())?, Vec::new());
    for work in works {
        rows.extend(
            work.compare(&paths, seconds.unwrap_or(Duration::from_secs(1)), rounds.unwrap_or(3)).await?,
        );
    }
    compare::conclude(&rows)
}

pub async fn selftest(all: &[&Benchmark], shared: &Shared) -> Result<()> {
    let (paths, mut rows) = (Path::all(&shared.choice())?, Vec::new());
    for work in works(all.iter().copied(), &Place::default())? {
        rows.extend(work.test(&paths).await?);
    }
    selftest::conclude(&rows)
}
