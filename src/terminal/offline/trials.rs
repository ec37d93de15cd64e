//! `bench` and `selftest`, over workloads of any type.

use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use lendwatt_input::{bench_duration, whole_number_within};

use super::paths::Path;
use super::{Subject, compare, measure, selftest};
use crate::shared::Shared;

#[derive(clap::Args)]
pub struct BenchOptions {
    /// How long to measure, after warming up [default: 3, and 1 for each round of a comparison]
    #[arg(long, value_parser = bench_duration)]
    seconds: Option<Duration>,
    /// Compare every back end over this many rounds [default: 3, with no workload]
    #[arg(long, value_parser = |text: &str| whole_number_within(text, 1..=100u32))]
    rounds: Option<u32>,
}

/// A [`Subject`] with its type forgotten, so that one list can hold them all.
#[async_trait(?Send)]
pub trait AnySubject {
    async fn report(&self, time: Duration, shared: &Shared) -> Result<()>;
    async fn compare(&self, paths: &[Path], time: Duration, rounds: u32) -> Result<Vec<compare::Row>>;
    async fn test(&self, paths: &[Path]) -> Result<Vec<selftest::Row>>;
}

#[async_trait(?Send)]
impl<W: Subject> AnySubject for W {
    async fn report(&self, time: Duration, shared: &Shared) -> Result<()> {
        measure::report(self.clone(), time, shared.choice(), shared).await
    }

    async fn compare(&self, paths: &[Path], time: Duration, rounds: u32) -> Result<Vec<compare::Row>> {
        compare::rows(self, paths, time, rounds).await
    }

    async fn test(&self, paths: &[Path]) -> Result<Vec<selftest::Row>> {
        selftest::rows(self, paths).await
    }
}

/// A workload that was named gets one figure, unless rounds are asked for.
pub async fn bench(
    subjects: &[Box<dyn AnySubject>],
    is_named: bool,
    BenchOptions { seconds, rounds }: BenchOptions,
    shared: &Shared,
) -> Result<()> {
    if let ([subject], true, None) = (subjects, is_named, rounds) {
        return subject.report(seconds.unwrap_or(Duration::from_secs(3)), shared).await;
    }
    let (paths, mut rows) = (Path::all(&shared.choice())?, Vec::new());
    for subject in subjects {
        rows.extend(
            subject.compare(&paths, seconds.unwrap_or(Duration::from_secs(1)), rounds.unwrap_or(3)).await?,
        );
    }
    compare::conclude(&rows, shared)
}

pub async fn selftest(subjects: &[Box<dyn AnySubject>], shared: &Shared) -> Result<()> {
    let (paths, mut rows) = (Path::all(&shared.choice())?, Vec::new());
    for subject in subjects {
        rows.extend(subject.test(&paths).await?);
    }
    selftest::conclude(&rows, shared)
}
