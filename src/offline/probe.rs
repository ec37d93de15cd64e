//! `probe`: each GPU's integer and dot4 throughput.

use anyhow::{Result, ensure};
use lendwatt_devices::Choice;
use lendwatt_devices::probe::{self, Report, Settings};
use lendwatt_engine::SystemClock;
use lendwatt_input::whole_number_within as within;

use crate::paths::Path;
use lendwatt_console::refusal;
use lendwatt_console::{print_report, table};
use lendwatt_settings::Shared;

#[derive(clap::Args)]
pub struct Options {
    /// Threads, each with a chain of its own
    #[arg(long, default_value_t = Settings::default().lanes, value_parser = |text: &str| within(text, Settings::LANES))]
    lanes: u32,
    /// Dependent steps in a chain
    #[arg(long, default_value_t = Settings::default().steps, value_parser = |text: &str| within(text, Settings::STEPS))]
    steps: u32,
    /// The best of this many timings counts
    #[arg(long, default_value_t = Settings::default().reps, value_parser = |text: &str| within(text, Settings::REPS))]
    reps: u32,
}

pub async fn run(Options { lanes, steps, reps }: Options, shared: &Shared) -> Result<()> {
    let choice = Choice { needs_gpu: true, ..shared.choice() };
    if !choice.wants_gpus() {
        return Err(refusal("the probe is for GPUs"));
    }
    let mut reports = Vec::new();
    for path in Path::all(&choice)? {
        let Some(api) = &path.api else { continue };
        match probe::of_api(api, Settings { lanes, steps, reps }, &SystemClock::default()).await {
            Ok(report) => reports.push(report),
            Err(why) => tracing::warn!("{} ({}) was not probed: {why}.", path.label(), path.backend),
        }
    }
    ensure!(!reports.is_empty(), "no GPU could be probed");
    let text = Vec::from_iter(reports.iter().map(describe)).join("\n\n");
    print_report(&serde_json::json!({ "results": reports }), &text)?;
    ensure!(reports.iter().flat_map(|it| &it.chains).all(|it| it.is_correct), "a GPU disagreed with the CPU");
    Ok(())
}

fn describe(Report { identity, settings, chains, skipped }: &Report) -> String {
    let rows = chains.iter().map(|chain| {
        [
            chain.name.clone(),
            format!("{:.3} ms", chain.seconds * 1e3),
            format!("{:.1}", chain.steps_per_second / 1e9),
            format!("{:.1}", chain.nanoseconds_per_step),
            if chain.is_correct { "yes" } else { "NO" }.into(),
        ]
    });
    let Settings { lanes, steps, reps } = settings;
    let mut lines = vec![
        format!("{} ({}): {lanes} lanes of {steps} steps, best of {reps}", identity.name, identity.backend),
        table(["Chain", "Best time", "G steps/s", "ns a step", "Same as CPU"], rows),
    ];
    lines.extend(skipped.iter().map(|why| format!("Skipped {why}")));
    lines.join("\n")
}
