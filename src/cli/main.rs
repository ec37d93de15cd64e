//! The native program.

#[cfg(feature = "server")]
mod admin;
mod double_click;
#[cfg(feature = "server")]
mod embedded;
mod environment;
mod failure;
#[cfg(feature = "server")]
mod serve;
#[cfg(feature = "server")]
mod status;
mod workloads;

use std::io::{Write, stdout};
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
#[cfg(feature = "server")]
use lendwatt_client::Order;
use lendwatt_console::output;
#[cfg(feature = "server")]
use lendwatt_console::refusal;
use lendwatt_console::{Level, Style};
#[cfg(feature = "server")]
use lendwatt_control::{Request, commands::give, timed_pause::PauseLength};
use lendwatt_offline::{self as offline, trials};
#[cfg(feature = "server")]
use lendwatt_settings::{Layers, Settings};
use lendwatt_settings::{Schema, Shared, command_line};
#[cfg(feature = "server")]
use lendwatt_terminal::worker;
use workloads::benchmarks;

/// Lends spare compute to a search that you choose.
#[derive(Parser)]
#[command(name = "lendwatt", version, propagate_version = true)]
struct Arguments {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Subcommand)]
enum Task {
    /// Run the desktop app, and open its page
    #[cfg(feature = "app")]
    App(lendwatt_app::Options),
    #[cfg(feature = "server")]
    #[command(flatten)]
    Contribute(workloads::Contribute),
    /// Say what each run of this data folder is doing, and what has been done
    #[cfg(feature = "server")]
    Status,
    /// Pause each run of this data folder
    #[cfg(feature = "server")]
    Pause {
        /// Go on after this long, such as 90s, 20m or 2h. `tomorrow` goes on at 06:00
        #[arg(long = "for", value_name = "DURATION")]
        length: Option<PauseLength>,
    },
    /// Go on after a pause
    #[cfg(feature = "server")]
    Resume,
    /// Have each run of this data folder save its work and end
    #[cfg(feature = "server")]
    Stop,
    /// Say or set whether the app starts when you log in
    #[cfg(feature = "app")]
    Autostart {
        #[arg(value_name = "on|off", value_parser = lendwatt_input::switch)]
        wanted: Option<bool>,
    },
    /// Serve the page, and hand out work
    #[cfg(feature = "server")]
    Serve(serve::Options),
    /// Look after this data folder's coordinator, whether or not it is running
    #[cfg(feature = "server")]
    #[command(subcommand)]
    Admin(admin::Task),
    /// Settle a whole base, in parts that anyone can check
    #[cfg(feature = "server")]
    #[command(subcommand)]
    Base(lendwatt_bases::commands::Task),
    /// Search a range of your own, and print what it holds
    #[command(subcommand)]
    Scan(workloads::Scan),
    /// Measure how fast this machine searches. With no workload, compare every back end
    Bench {
        #[arg(ignore_case = true, value_parser = benchmark_names())]
        workload: Option<String>,
        #[command(flatten)]
        options: trials::BenchOptions,
    },
    /// List the GPUs and the CPU
    Devices,
    /// Check every kernel on every device against the reference
    Selftest,
    /// Measure each GPU's integer and dot4 throughput
    #[cfg(feature = "wgpu")]
    Probe(offline::probe::Options),
    /// List the near misses and nice numbers that `nice` has found, as CSV
    Finds,
    /// Print a script that completes this program's arguments
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

fn benchmark_names() -> PossibleValuesParser {
    PossibleValuesParser::new(
        benchmarks().into_iter().map(|it| PossibleValue::new(it.names[0]).aliases(&it.names[1..])),
    )
}

fn main() -> ExitCode {
    #[expect(unsafe_code, reason = "it changes the environment")]
    // SAFETY: This is the only thread so far.
    unsafe {
        environment::prepare();
    }
    let schema = schema();
    let code = match command_line::parse(schema.program(), double_click::arguments()) {
        Ok(matches) => run_to_end(&matches, schema).unwrap_or_else(|error| failure::report(&error, &matches)),
        Err(error) => failure::report_arguments(&error),
    };
    output::flush();
    code
}

/// The program's options, and the commands that have a table in the settings.
fn schema() -> Schema {
    #[cfg(feature = "server")]
    let tables = [workloads::Contribute::tables(), vec![("serve", &serve::RULES)]].concat();
    #[cfg(not(feature = "server"))]
    let tables = Vec::new();
    Schema::new(Arguments::command(), tables)
}

#[cfg(feature = "server")]
fn read_settings(shared: &Shared, matches: &ArgMatches, schema: &Schema) -> Result<Settings> {
    let file = shared.settings_file().unwrap_or_default();
    if worker::is_worker(matches) {
        return Settings::parse(&file, worker::read_settings()?, schema).map_err(refusal);
    }
    if shared.config.is_some() && !file.exists() {
        return Err(refusal(format!("there is no file {}", file.display())));
    }
    Settings::read(&file, schema).map_err(refusal)
}

/// Adds the variables and the file, if the command has a table there.
#[cfg(feature = "server")]
fn add_settings(arguments: &mut Arguments, matches: &ArgMatches, schema: &Schema) -> Result<()> {
    let Some((command, flags)) = matches.subcommand().filter(|(name, _)| schema.has_table(name)) else {
        return Ok(());
    };
    let settings = read_settings(&arguments.shared, matches, schema)?;
    let variable = |name: &str| Some(std::env::var_os(name)?.to_string_lossy().into_owned());
    let layers = Layers::new(command, flags, variable, &settings)?;
    match &mut arguments.task {
        Task::Contribute(workload) => workload.fill_in(&layers)?,
        Task::Serve(options) => layers.fill_in(options)?,
        _ => unreachable!("no other command has a table"),
    }
    layers.fill_in(&mut arguments.shared)?;
    arguments.shared.layers = layers;
    arguments.shared.make_data_folder_private();
    Ok(())
}

fn run_to_end(
    matches: &ArgMatches,
    #[cfg_attr(not(feature = "server"), expect(unused_variables, reason = "no command has settings"))] schema: Schema,
) -> Result<ExitCode> {
    #[cfg_attr(not(feature = "server"), expect(unused_mut, reason = "no command has settings"))]
    let mut arguments = Arguments::from_arg_matches(matches)?;
    #[cfg(feature = "server")]
    add_settings(&mut arguments, matches, &schema)?;
    // Its tray needs the main thread.
    #[cfg(feature = "app")]
    if let Task::App(options) = arguments.task {
        let ending = run_app(options, arguments.shared, schema, matches);
        return ending.inspect_err(lendwatt_app::tell_of_failed_start);
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let ending = runtime.block_on(run(arguments));
    // Dropping it would wait for any name that is still being looked up.
    runtime.shutdown_background();
    ending
}

#[cfg(feature = "app")]
fn run_app(
    options: lendwatt_app::Options,
    shared: Shared,
    schema: Schema,
    matches: &ArgMatches,
) -> Result<ExitCode> {
    shared.open_console(Level::from_environment().unwrap_or(Level::Info), Style::Log)?;
    shared.make_data_folder_private();
    lendwatt_app::run(options, shared, workloads::Contribute::for_app(), schema, matches)?;
    Ok(ExitCode::SUCCESS)
}

async fn run(Arguments { task, shared }: Arguments) -> Result<ExitCode> {
    let style = match task {
        // These have options of their own for the log.
        #[cfg(feature = "server")]
        Task::Contribute(workload) => return workload.run(shared).await,
        #[cfg(feature = "server")]
        Task::Base(task) => return lendwatt_bases::commands::run(task, shared).await,
        #[cfg(feature = "server")]
        Task::Serve(_) => Style::Log,
        _ => Style::Brief,
    };
    shared.open_console(Level::from_environment().unwrap_or(Level::Info), style)?;
    match task {
        #[cfg(feature = "app")]
        Task::App(_) => unreachable!("it has been run above"),
        #[cfg(feature = "server")]
        Task::Contribute(_) | Task::Base(_) => unreachable!("it has been run above"),
        #[cfg(feature = "server")]
        Task::Status => status::run(&shared).await?,
        #[cfg(feature = "server")]
        Task::Pause { length: None } => give(Request::Order(Order::Pause), "told to pause", &shared).await?,
        #[cfg(feature = "server")]
        Task::Pause { length: Some(length) } => {
            give(Request::Pause(length), &format!("told to pause {length}"), &shared).await?;
        }
        #[cfg(feature = "server")]
        Task::Resume => give(Request::Order(Order::Resume), "told to resume", &shared).await?,
        #[cfg(feature = "server")]
        Task::Stop => give(Request::Order(Order::Leave), "stopped", &shared).await?,
        #[cfg(feature = "app")]
        Task::Autostart { wanted } => lendwatt_app::autostart::run(wanted, &shared)?,
        #[cfg(feature = "server")]
        Task::Serve(options) => serve::run(options, &shared).await?,
        #[cfg(feature = "server")]
        Task::Admin(task) => admin::run(task, &shared)?,
        Task::Scan(workload) => workload.run(&shared).await?,
        Task::Bench { workload, options } => {
            trials::bench(&benchmarks(), workload.as_deref(), options, &shared).await?;
        }
        Task::Devices => offline::devices::run()?,
        Task::Selftest => trials::selftest(&benchmarks(), &shared).await?,
        #[cfg(feature = "wgpu")]
        Task::Probe(options) => offline::probe::run(options, &shared).await?,
        Task::Finds => lendwatt_nice_cli::finds::run(&shared).await?,
        Task::Completions { shell } => {
            // Written straight to a closed pipe, it would panic.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "lendwatt", &mut script);
            stdout().write_all(&script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
