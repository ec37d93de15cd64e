//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use lendwatt::backend::{Backend, Choice};
use lendwatt::input::{bench_duration, thread_count, whole_number};
use lendwatt::nice::Base;
use lendwatt::quantus::{Difficulty, Header, Nonce};

/// Lends spare compute to a search that you choose.
#[derive(Parser)]
#[command(name = "lendwatt", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub task: Task,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Subcommand)]
pub enum Task {
    /// Serve the page, and hand out fields to search
    #[cfg(feature = "server")]
    Serve(crate::serve::Options),
    /// Search a range of your own, and print what it holds
    #[command(subcommand)]
    Scan(Search),
    /// Measure how fast this machine searches
    Bench(BenchOptions),
}

#[derive(Subcommand)]
pub enum Search {
    /// Count the distinct digits of each number's square and cube
    Nice {
        #[arg(value_enum, ignore_case = true, default_value_t = Mode::Detailed)]
        mode: Mode,
        /// From 10 to 97
        #[arg(long)]
        base: Base,
        /// The first number, which must lie in the base's range
        #[arg(long, value_parser = whole_number::<u128>)]
        start: u128,
        /// How many numbers, such as 1e9
        #[arg(long, value_parser = whole_number::<u128>)]
        size: u128,
    },
    /// List the nonces whose hash meets a difficulty
    Quantus {
        /// 64 hex digits
        #[arg(long)]
        header: Header,
        /// The first nonce, as up to 128 hex digits
        #[arg(long, value_parser = Nonce::from_number)]
        nonce: Nonce,
        /// How many consecutive nonces, such as 1e8
        #[arg(long, value_parser = whole_number::<u64>)]
        count: u64,
        /// A hit takes this many hashes on average
        #[arg(long)]
        difficulty: Difficulty,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Mode {
    Detailed,
}

#[derive(Args)]
pub struct BenchOptions {
    #[arg(value_enum, ignore_case = true)]
    pub workload: BenchWorkload,
    /// How long to measure, after warming up
    #[arg(long, value_parser = bench_duration, default_value = "3")]
    pub seconds: Duration,
    /// For nice-detailed [default: 50]
    #[arg(long)]
    pub base: Option<Base>,
    /// For nice-detailed [default: 62e15 in base 50, and the start of any other base's range]
    #[arg(long, value_parser = whole_number::<u128>)]
    pub start: Option<u128>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum BenchWorkload {
    NiceDetailed,
    Quantus,
}

#[derive(Args)]
#[command(next_help_heading = "Shared options")]
pub struct Shared {
    /// Print only JSON on standard output
    #[arg(long, global = true)]
    pub json: bool,
    /// Where data is kept [default: your system's folder for application data]
    #[arg(long, global = true, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// A named back end that cannot start is an error
    #[arg(long, global = true, value_enum, ignore_case = true, default_value_t = Backend::Auto)]
    backend: Backend,
    /// A kernel such as u32-shifts or simd-avx2, or a family: u32 or simd
    #[arg(long, global = true, default_value = "auto")]
    kernel: String,
    /// A GPU, by its index or part of its name
    #[arg(long, global = true)]
    device: Option<String>,
    /// CPU threads [default: all cores but one]
    #[arg(long, global = true, value_parser = thread_count)]
    threads: Option<usize>,
    /// Accept a GPU adapter that is only a software renderer
    #[arg(long, global = true)]
    allow_software: bool,
}

impl Shared {
    pub fn choice(&self) -> Choice {
        Choice {
            backend: self.backend,
            kernel: Some(self.kernel.trim().to_lowercase()).filter(|kernel| kernel != "auto"),
            device: self.device.clone(),
            threads: self.threads,
            allow_software: self.allow_software,
        }
    }
}

/// For arguments that are each fine but do not fit together. Exits with 2, as other bad arguments do.
pub fn refuse(why: impl std::fmt::Display) -> ! {
    Arguments::command().error(ErrorKind::ValueValidation, why).exit()
}
