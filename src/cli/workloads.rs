//! The list of the workloads that the commands offer. Each has a `cli` crate of the same shape.

use anyhow::Result;
use clap::Subcommand;
use lendwatt_offline::trials::Benchmark;
use lendwatt_settings::Shared;

macro_rules! workloads {
    ($($name:ident: $workload:ident),* $(,)?) => {
        #[cfg(feature = "server")]
        #[derive(Subcommand)]
        pub enum Contribute { $($name(Box<$workload::contribute::Options>)),* }

        #[cfg(feature = "server")]
        impl Contribute {
            pub async fn run(self, shared: Shared) -> Result<std::process::ExitCode> {
                let embed = |data| Box::pin(crate::embedded::start(data)) as _;
                match self { $(Self::$name(options) => $workload::contribute::run(*options, shared, embed).await),* }
            }
        }

        #[derive(Subcommand)]
        pub enum Scan { $($name($workload::scan::Options)),* }

        impl Scan {
            pub async fn run(self, shared: &Shared) -> Result<()> {
                match self { $(Self::$name(options) => $workload::scan::run(options, shared).await),* }
            }
        }

        pub fn benchmarks() -> Vec<&'static Benchmark> {
            [$($workload::BENCHMARKS),*].into_iter().flatten().collect()
        }
    };
}

workloads! {
    Nice: lendwatt_nice_cli,
    Quantus: lendwatt_quantus_cli,
}
