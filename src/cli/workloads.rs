//! The list of the workloads that the commands offer. Each has a `cli` crate of the same shape.

use anyhow::Result;
use clap::Subcommand;
use lendwatt_offline::trials::Benchmark;
use lendwatt_settings::Shared;
#[cfg(feature = "server")]
use lendwatt_settings::{Layers, Rules};

macro_rules! workloads {
    ($($name:ident($command:literal): $workload:ident),* $(,)?) => {
        #[cfg(feature = "server")]
        #[derive(Subcommand)]
        pub enum Contribute { $($name(Box<$workload::contribute::Options>)),* }

        #[cfg(feature = "server")]
        impl Contribute {
            pub fn tables() -> Vec<(&'static str, &'static dyn Rules)> {
                vec![$(($command, &$workload::contribute::RULES)),*]
            }

            pub fn fill_in(&mut self, layers: &Layers) -> Result<(), clap::Error> {
                match self { $(Self::$name(options) => layers.fill_in(options)),* }
            }

            #[cfg(feature = "app")]
            pub fn for_app() -> Vec<lendwatt_app::Workload> {
                vec![$(lendwatt_app::Workload::of::<$workload::Presenter>()),*]
            }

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
    Nice("nice"): lendwatt_nice_cli,
    Quantus("quantus"): lendwatt_quantus_cli,
}
