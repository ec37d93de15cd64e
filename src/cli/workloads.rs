//! The one list of the workloads that the commands offer.

pub mod nice;
pub mod quantus;

use anyhow::Result;
use clap::{Args, Subcommand, ValueEnum};
use lendwatt_input::whole_number;
use lendwatt_nice::Base;

use lendwatt_terminal::offline::trials::AnySubject;
use lendwatt_terminal::shared::{Shared, refuse};

#[cfg(feature = "server")]
#[derive(Subcommand)]
pub enum Contribute {
    /// Search for nice numbers
    Nice(Box<nice::contribute::Options>),
    /// Mine Quantus
    Quantus(Box<quantus::contribute::Options>),
}

#[cfg(feature = "server")]
impl Contribute {
    pub async fn run(self, shared: Shared) -> Result<std::process::ExitCode> {
        match self {
            Self::Nice(options) => nice::contribute::run(*options, shared).await,
            Self::Quantus(options) => quantus::contribute::run(*options, &shared).await,
        }
    }
}

#[derive(Subcommand)]
pub enum Scan {
    /// Look for nice numbers
    Nice(nice::scan::Options),
    /// List the nonces whose hash meets a difficulty
    Quantus(quantus::scan::Options),
}

impl Scan {
    pub async fn run(self, shared: &Shared) -> Result<()> {
        match self {
            Self::Nice(options) => nice::scan::run(options, shared).await,
            Self::Quantus(options) => quantus::scan::run(options, shared).await,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Bench {
    NiceDetailed,
    #[value(alias = "niceonly")]
    NiceOnly,
    Quantus,
}

/// What `bench` measures. By default it is all that `selftest` checks.
#[derive(Args, Default)]
pub struct Selection {
    #[arg(value_enum, ignore_case = true)]
    workload: Option<Bench>,
    /// For nice numbers [default: 50, and 58 for nice-only]
    #[arg(long)]
    base: Option<Base>,
    /// For nice numbers [default: a usual place in the base's range]
    #[arg(long, value_parser = whole_number::<u128>)]
    start: Option<u128>,
}

impl Selection {
    fn subject(&self, workload: Bench) -> Result<Box<dyn AnySubject>, String> {
        let Self { base, start, .. } = *self;
        Ok(match workload {
            Bench::NiceDetailed => Box::new(lendwatt_nice::Span::for_bench(base, start)?),
            Bench::NiceOnly => Box::new(lendwatt_nice::only::Field::for_bench(base, start)?),
            _ if base.is_some() || start.is_some() => return Err("it takes no --base or --start".into()),
            Bench::Quantus => Box::new(lendwatt_quantus::Span::for_bench()),
        })
    }

    pub fn names_one(&self) -> bool {
        self.workload.is_some()
    }

    /// A workload that the options do not suit is left out, unless that leaves none.
    pub fn subjects(&self) -> Vec<Box<dyn AnySubject>> {
        let (mut subjects, mut reasons) = (Vec::new(), Vec::new());
        for &workload in self.workload.as_ref().map_or(Bench::value_variants(), std::slice::from_ref) {
            let name = workload.to_possible_value().unwrap_or_default();
            match self.subject(workload) {
                Ok(subject) => subjects.push(subject),
                Err(why) => reasons.push(format!("{} is not measured: {why}.", name.get_name())),
            }
        }
        if subjects.is_empty() {
            refuse(reasons.join("\n"));
        }
        reasons.iter().for_each(|reason| eprintln!("{reason}"));
        subjects
    }
}
